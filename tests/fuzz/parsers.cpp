// A libFuzzer target for each of Clave's parsers; CLAVE_FUZZ names the one to run. Input may be refused with
// one of Clave's errors. What is accepted must also survive being written and read again.

#include <clave/clave.hpp>

#include "core/environment.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "kernel/signature.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/process.hpp"
#include "text/syntax.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

namespace clave::detail {
namespace {

const Device& fuzzed_device() {
    static const Device device = Device::best();
    return device;
}

std::string written(const std::string& name, std::string_view bytes) {
    std::ofstream(name, std::ios::binary) << bytes;
    return name;
}

std::string contents(const std::string& name) {
    InputFile file(name);
    return file.read(file.size());
}

void require(bool holds) {
    if (!holds) std::abort();
}

/// Saving what was loaded from a saved file gives the same file.
void check_saving(const AnyArray& array, const std::string& extension) {
    std::filesystem::remove("once" + extension);
    std::filesystem::remove("twice" + extension);
    save("once" + extension, array);
    try {
        const AnyArray back = load(fuzzed_device(), "once" + extension);
        require(back.size() == array.size() && back.dtype() == array.dtype());
        save("twice" + extension, back);
    } catch (const Error&) {
        std::abort();
    }
    require(contents("once" + extension) == contents("twice" + extension));
}

void fuzz_npy(std::string_view bytes) {
    check_saving(load(fuzzed_device(), written("in.npy", bytes)), ".npy");
}

void fuzz_npz(std::string_view bytes) {
    check_saving(load(fuzzed_device(), written("in.npz", bytes)), ".npz");
}

void fuzz_gz(std::string_view bytes) {
    check_saving(load(fuzzed_device(), written("in.npy.gz", bytes)), ".npy.gz");
}

/// The first line, if it starts with a colon, picks columns. The length picks an option.
void fuzz_table(std::string_view bytes) {
    const std::string columns(bytes.starts_with(':') ? trim(take_line(bytes)) : "");
    static const LoadOptions options[] = {{},
                                          {},
                                          {},
                                          {.separator = "none"},
                                          {.decimal = ","},
                                          {.header = 0},
                                          {.header = 2},
                                          {.comment = "none"},
                                          {.comment = "!"},
                                          {.encoding = "shift_jis"}};
    const LoadOptions& chosen = options[bytes.size() % std::size(options)];
    check_saving(load(fuzzed_device(), written("in.csv", bytes) + columns, chosen), ".csv");
}

void fuzz_mesh(std::string_view bytes, const std::string& extension) {
    const Mat4d matrix = Mat4d::scale({bytes.size() % 2 == 0 ? -2.0 : 3.0, 1, 0.5});
    std::filesystem::remove("out" + extension);
    transform_file(fuzzed_device(), matrix, written("in" + extension, bytes), "out" + extension);
}

void fuzz_mtx(std::string_view bytes) {
    const std::string path = written("in.mtx", bytes);
    if (!is_sparse_file(path)) return check_saving(load(fuzzed_device(), path), ".mtx");
    const auto matrix = AnySparseMatrix::load(fuzzed_device(), path, ScalarType::float64);
    require(matrix.nonzeros() <= bytes.size());
}

/// Only text that needs no kernel is evaluated, since each kernel takes a third of a second to compile.
void fuzz_expression(std::string_view text) {
    static const std::vector<std::string_view> lazy = AnyExpr::functions();
    static const Array<float> x = Array<float>::uninitialized(fuzzed_device(), {3, 4});
    static const Array<std::int8_t> n = Array<std::int8_t>::uninitialized(fuzzed_device(), 4);
    bool calls = false;
    bool indexes = false;
    for (const Instruction& step : parse_expression(text)) {
        const bool is_call = step.kind == Instruction::Kind::call;
        if (is_call && std::find(lazy.begin(), lazy.end(), step.name) == lazy.end()) return;
        calls = calls || is_call;
        indexes = indexes || step.kind == Instruction::Kind::subscript;
    }
    if (!calls || !indexes) eval_lazily(text, {{"x", x}, {"n", n}});
}

/// The facts are decoded apart too, since no mutation would get past the checksum.
void fuzz_cache(std::string_view bytes) {
    const std::string key(32, '0');
    require(cache_accepts_entries());
    written(cache_info().folder + '/' + key + ".clave", bytes);
    if (const auto entry = load_entry(key)) require(bytes.ends_with(entry->facts + entry->binary));
    if (const auto facts = decode_facts(bytes)) require(decode_facts(encode_facts(*facts)).has_value());
}

const std::map<std::string_view, void (*)(std::string_view)> targets{
    {"npy", fuzz_npy},
    {"npz", fuzz_npz},
    {"gz", fuzz_gz},
    {"mtx", fuzz_mtx},
    {"table", fuzz_table},
    {"obj", [](std::string_view bytes) { fuzz_mesh(bytes, ".obj"); }},
    {"ply", [](std::string_view bytes) { fuzz_mesh(bytes, ".ply"); }},
    {"stl", [](std::string_view bytes) { fuzz_mesh(bytes, ".stl"); }},
    {"expression", fuzz_expression},
    {"cache", fuzz_cache},
};

}  // namespace
}  // namespace clave::detail

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer gives the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const auto target = clave::detail::targets.at(clave::detail::environment("CLAVE_FUZZ"));
    try {
        target({reinterpret_cast<const char*>(data), size});
    } catch (const clave::DeviceError&) {
        throw;
    } catch (const clave::Error&) {
        return 0;
    }
    return 0;
}
