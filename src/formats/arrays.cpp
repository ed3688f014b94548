// Chooses an array file's format by its name.

#include "formats/arrays.hpp"

#include <clave/io.hpp>

#include "core/fail.hpp"
#include "core/file.hpp"
#include "evaluate/evaluate.hpp"
#include "formats/text_input.hpp"
#include "os/os.hpp"
#include "runtime/recording.hpp"

#include <filesystem>

namespace clave {
namespace detail {
namespace {

constexpr char array_names[] =
    "the name of an array's file ends in .npy, .mtx, .csv, .tsv, .txt, .dat or .xyz, which .gz may follow, "
    "or in .npz";

/// 0 if the name is not a table's.
char separator_for(const std::string& path) {
    const std::string format = format_of(path);
    if (format == ".csv") return ',';
    if (format == ".tsv") return '\t';
    return format == ".txt" || format == ".dat" || format == ".xyz" ? ' ' : '\0';
}

bool is_array_name(const std::string& path) {
    const std::string format = format_of(path);
    return format == ".npy" || format == ".mtx" || extension_of(path) == ".npz" || separator_for(path) != 0;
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
        return is_table(file) || is_array_name(file) ||
               std::filesystem::is_regular_file(os::path_of(file), error);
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
    if (extension != ".gz") refuse_foreign_format(path, file.peek(256));
    fail<FileError>("cannot load '{}': {}", path, array_names);
}

AnyView items_to_save(const AnyExpr& value) {
    if (!value.dtype().is_number() && !value.dtype().has_fields()) {
        fail(
            "save: items of {} are not numbers; view them as numbers with as<T>(), or name a struct's fields "
            "with CLAVE_STRUCT",
            value.dtype());
    }
    return view_of(value, "save");
}

}  // namespace

std::string format_of(const std::string& path) {
    if (extension_of(path) != ".gz") return extension_of(path);
    const std::string inner = extension_of(path.substr(0, path.size() - 3));
    return inner.empty() ? ".txt" : inner;
}

void require_array_name(const std::string& path) {
    if (!is_array_name(path)) fail<FileError>("cannot write '{}': {}", path, array_names);
}

}  // namespace detail

AnyArray load(const Device& device, const std::string& path) { return load(device, path, {}); }

AnyArray load(const Device& device, const std::string& path, const LoadOptions& options) {
    using namespace detail;
    Recording::forbid("loading a file");
    if (!DType(options.real).is_float())
        fail("load: the real type must be a float, not {}", DType(options.real));
    LoadOptions settled = options;
    const std::size_t colon = options.columns.empty() ? columns_colon(path) : std::string::npos;
    const std::string file = path.substr(0, colon);
    if (colon != std::string::npos) settled.columns = {path.substr(colon + 1)};
    if (colon != std::string::npos && settled.columns[0].empty())
        fail("load: '{}' names no column after its colon", path);

    if (is_table(file)) return load_table(device, file, settled, colon != std::string::npos);
    if (!is_array_name(file)) refuse_name(file);
    if (extension_of(file) == ".npz") return load_npz(device, file, settled);
    if (!settled.columns.empty())
        fail("load: only a table's columns can be picked, and '{}' is not a table", file);
    if (format_of(file) == ".mtx") return load_dense_mtx(device, file, settled);
    return load_npy(device, file, options.observer);
}

void save_text(const std::string& path, std::string_view text) {
    detail::OutputFile file(path);
    file.write(text);
    file.commit();
}

void save(const std::string& path, const AnyExpr& value) {
    using namespace detail;
    require_array_name(path);
    const AnyView items = items_to_save(value);
    if (const char separator = separator_for(path); separator != 0) return save_table(path, items, separator);
    if (extension_of(path) == ".npz") return save_npz(path, {"arr_0"}, {items});
    format_of(path) == ".mtx" ? save_dense_mtx(path, items) : save_npy(path, items);
}

void save_arrays(const std::string& path, const std::vector<NamedArray>& arrays) {
    using namespace detail;
    if (extension_of(path) != ".npz")
        fail<FileError>("cannot write '{}': the name of a file of several arrays ends in .npz", path);
    std::vector<std::string> names;
    std::vector<AnyView> views;
    for (const auto& [name, value] : arrays) {
        names.push_back(name);
        views.push_back(items_to_save(value));
    }
    save_npz(path, std::move(names), views);
}

}  // namespace clave
