#include "values.hpp"

#include <clave/error.hpp>
#include <clave/io.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

namespace clave::cli {
namespace {

/// No expression ends in a dot and letters, so a missing file is still told apart from a mistyped expression.
bool names_a_file(const std::string& text) {
    const std::string extension = std::filesystem::path(text).extension().string();
    const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
    return extension.size() > 2 && std::all_of(extension.begin() + 1, extension.end(), is_letter);
}

}  // namespace

AnyExpr read_value(const std::string& label, const std::string& text, const EvalOptions& options) {
    if (names_a_file(text)) return load(options.device, text);
    try {
        AnyArray value = eval(text, {}, options);
        if (value.shape().rank() > 0) return value;
        // A single number stays plain and wide, so that it takes the type of the array that it meets.
        if (options.real != ScalarType::float64) value = eval(text, {}, {options.device});
        return number_at(value.view().map_read(), value.dtype(), 0);
    } catch (const UsageError& error) {
        std::error_code missing;
        if (std::filesystem::exists(text, missing)) return load(options.device, text);
        throw UsageError(fmt::format("in the value of {}, {}", label, error.what()));
    }
}

Number number_at(const AnyMapping& items, DType dtype, std::uint64_t position) {
    return {dtype, static_cast<const std::byte*>(items.data()) + position * dtype.size()};
}

void print_array(const AnyArray& array) {
    const Shape& shape = array.shape();
    const std::uint64_t columns = shape.rank() == 0 ? 1 : shape[shape.rank() - 1];
    const AnyMapping items = array.view().map_read();
    for (std::uint64_t i = 0; i < array.size(); ++i) {
        fmt::print("{}{}", number_at(items, array.dtype(), i).to_string(),
                   (i + 1) % columns == 0 ? '\n' : ' ');
    }
    if (shape == Shape(0)) fmt::print("\n");
}

}  // namespace clave::cli
