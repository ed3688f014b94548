// Chooses an array file's format by its name.

#include "io/arrays.hpp"

#include <clave/io.hpp>

#include "core/fail.hpp"
#include "fusion/evaluate.hpp"
#include "io/mtx.hpp"
#include "io/npy.hpp"
#include "io/table/table.hpp"
#include "io/text_input.hpp"
#include "os/os.hpp"

#include <filesystem>

namespace clave {
namespace detail {
namespace {

/// 0 if the name is not a table's.
char separator_for(const std::string& path) {
    const std::string extension = extension_of(path);
    if (extension == ".csv") return ',';
    return extension == ".tsv" ? '\t' : (extension == ".txt" ? ' ' : '\0');
}

bool is_table(const std::string& path) {
    std::error_code error;
    return path == "-" || separator_for(path) != 0 ||
           (extension_of(path).empty() && std::filesystem::is_fifo(os::path_of(path), error));
}

/// Where the names of columns start in `data.csv:a,b`; npos if the whole text names a file.
std::size_t columns_colon(const std::string& path) {
    std::error_code error;
    if (std::filesystem::exists(os::path_of(path), error)) return std::string::npos;
    std::size_t colon = path.find(':');
    const auto is_array_file = [&error](const std::string& file) {
        return is_table(file) || std::filesystem::is_regular_file(file, error) ||
               extension_of(file) == ".npy" || extension_of(file) == ".mtx";
    };
    while (colon != std::string::npos && !is_array_file(path.substr(0, colon)))
        colon = path.find(':', colon + 1);
    return colon;
}

[[noreturn]] void refuse_name(const std::string& path) {
    const InputFile file(path);
    const std::string extension = extension_of(path);
    for (const std::string_view sheet : {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers"}) {
        if (extension == sheet)
            fail<FileError>("cannot load '{}': it is in a spreadsheet's own format; save the sheet as CSV",
                            path);
    }
    refuse_foreign_format(path, file.peek(256));
    fail<FileError>("cannot load '{}': the name of an array's file ends in .npy, .mtx, .csv, .tsv or .txt",
                    path);
}

}  // namespace

void require_array_name(const std::string& path) {
    const std::string extension = extension_of(path);
    if (extension != ".npy" && extension != ".mtx" && separator_for(path) == 0)
        fail<FileError>(
            "cannot write '{}': the name of an array's file ends in .npy, .mtx, .csv, .tsv or .txt", path);
}

}  // namespace detail

AnyArray load(const Device& device, const std::string& path) { return load(device, path, {}); }

AnyArray load(const Device& device, const std::string& path, const LoadOptions& options) {
    using namespace detail;
    if (!DType(options.real).is_float())
        fail("load: the real type must be a float, not {}", DType(options.real));
    LoadOptions settled = options;
    if (!device.info().has_double) settled.real = ScalarType::float32;
    const std::size_t colon = options.columns.empty() ? columns_colon(path) : std::string::npos;
    const std::string file = path.substr(0, colon);
    if (colon != std::string::npos) settled.columns = {path.substr(colon + 1)};
    if (colon != std::string::npos && settled.columns[0].empty())
        fail("load: '{}' names no column after its colon", path);

    if (is_table(file)) return load_table(device, file, settled, colon != std::string::npos);
    if (extension_of(file) != ".mtx" && extension_of(file) != ".npy") refuse_name(file);
    if (!settled.columns.empty())
        fail("load: only a table's columns can be picked, and '{}' is not a table", file);
    if (extension_of(file) == ".mtx") return load_dense_mtx(device, file, settled);
    return load_npy(device, file, options.observer);
}

void save_text(const std::string& path, std::string_view text) {
    detail::OutputFile file(path);
    file.write(text);
    file.commit();
}

void save(const std::string& path, const AnyExpr& value) {
    using namespace detail;
    const std::string extension = extension_of(path);
    const char separator = separator_for(path);
    require_array_name(path);
    if (!value.dtype().is_number() && !value.dtype().has_fields()) {
        fail(
            "save: items of {} are not numbers; view them as numbers with as<T>(), or name a struct's fields "
            "with CLAVE_STRUCT",
            value.dtype());
    }
    const AnyView items = view_of(value, "save");
    if (separator != 0) return save_table(path, items, separator);
    extension == ".mtx" ? save_dense_mtx(path, items) : save_npy(path, items);
}

}  // namespace clave
