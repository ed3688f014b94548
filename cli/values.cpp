#include "values.hpp"

#include "table_options.hpp"

#include <clave/error.hpp>
#include <clave/io.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

namespace clave::cli {
namespace {

std::string trimmed(const std::string& text) {
    const std::size_t first = std::min(text.find_first_not_of(' '), text.size());
    return text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

std::string lower_extension(const std::string& path) {
    std::string extension = std::filesystem::path(path).extension().string();
    for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return extension;
}

/// Loads a file, or else calls `evaluate`.
auto read(const std::string& label, const std::string& text, const EvalOptions& options, auto evaluate)
    -> decltype(evaluate()) {
    const auto load_file = [&] { return load(options.device, text, load_options(label, options.real)); };
    if (names_a_file(text)) return load_file();
    try {
        return evaluate();
    } catch (const UsageError& error) {
        std::error_code missing;
        if (std::filesystem::exists(text, missing)) return load_file();
        throw UsageError(fmt::format("in the value of {}, {}", label, error.what()));
    }
}

}  // namespace

// No expression ends in a dot and several letters, or has a colon outside brackets, so a missing file is
// still told apart from a mistyped expression.
bool names_a_file(const std::string& text) {
    const auto is_file = [](const std::string& name) {
        const std::string extension = lower_extension(name);
        const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
        return name == "-" ||
               (extension.size() > 2 && std::all_of(extension.begin() + 1, extension.end(), is_letter));
    };
    for (std::size_t colon = text.find(':'); colon != std::string::npos; colon = text.find(':', colon + 1)) {
        const std::string name = text.substr(0, colon);
        const bool in_brackets =
            std::count(name.begin(), name.end(), '[') > std::count(name.begin(), name.end(), ']');
        if (!in_brackets && (is_file(name) || name.starts_with("/dev/"))) return true;
    }
    return is_file(text);
}

bool names_a_npy_file(const std::string& text) { return lower_extension(text) == ".npy"; }

bool names_a_typed_file(const std::string& text) {
    std::string lower = text + ':';
    for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return lower.ends_with(".npy:") || lower.ends_with(".npy.gz:") ||
           lower.find(".npz:") != std::string::npos;
}

AnyArray read_array(const std::string& label, const std::string& text, const std::vector<Binding>& bindings,
                    const EvalOptions& options) {
    return read(label, text, options, [&] { return eval(text, bindings, options); });
}

AnyExpr read_value(const std::string& label, const std::string& text, const EvalOptions& options,
                   bool is_lazy) {
    return read(label, text, options, [&]() -> AnyExpr {
        AnyExpr value = eval_lazily(text, {}, options);
        if (!value.device()) return value;
        // The product of two lists counts as a plain number too.
        if (value.shape().rank() > 0 || text.find('@') == std::string::npos)
            return is_lazy ? value : AnyExpr(AnyArray(value));
        const AnyArray wide = eval(text, {}, {options.device, ScalarType::float64, options.seed});
        return number_at(wide.view().map_read(), wide.dtype(), 0);
    });
}

ScalarType real_for(const Device& device, DType wanted) {
    return wanted.scalar() == ScalarType::float32 && !device.info().has_double ? ScalarType::float32
                                                                               : ScalarType::float64;
}

Number number_at(const AnyMapping& items, DType dtype, std::uint64_t position) {
    return {dtype, static_cast<const std::byte*>(items.data()) + position * dtype.size()};
}

std::pair<std::string, std::string> name_and_value(const std::string& word) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos || equals == 0 || equals + 1 == word.size()) {
        throw UsageError(fmt::format(
            "'{}' is not NAME=VALUE; write no spaces around =, and put quotes around the expression", word));
    }
    return {word.substr(0, equals), word.substr(equals + 1)};
}

std::vector<std::string> comma_separated(const std::string& text) {
    std::vector<std::string> pieces;
    for (std::size_t begin = 0; begin <= text.size();) {
        const std::size_t end = std::min(text.find(',', begin), text.size());
        pieces.push_back(trimmed(text.substr(begin, end - begin)));
        begin = end + 1;
    }
    return pieces;
}

std::optional<std::string> call_argument(const std::string& text, const std::string& function) {
    if (!trimmed(text).starts_with(function)) return std::nullopt;
    const std::string rest = trimmed(trimmed(text).substr(function.size()));
    int depth = 0;
    const auto closer = std::find_if(rest.begin(), rest.end(), [&depth](char c) {
        depth += c == '(' ? 1 : (c == ')' ? -1 : 0);
        return depth == 0;
    });
    if (!rest.starts_with('(') || rest.end() - closer != 1) return std::nullopt;
    return rest.substr(1, rest.size() - 2);
}

}  // namespace clave::cli
