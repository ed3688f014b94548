#include "table_options.hpp"

#include "terminal.hpp"

#include <clave/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace clave::cli {
namespace {

void set_option(LoadOptions& options, const std::string& option, const std::string& value) {
    if (option == "separator") options.separator = value;
    if (option == "decimal") options.decimal = value;
    if (option == "comment") options.comment = value;
    if (option == "encoding") options.encoding = value;
    if (option != "header") return;
    const auto [end, error] =
        std::from_chars(value.data(), value.data() + value.size(), options.header.emplace());
    if (error != std::errc() || *end != '\0')
        throw UsageError(fmt::format("--header takes the number of lines above the data, not '{}'", value));
}

}  // namespace

std::vector<TableOption>& table_options() {
    static std::vector<TableOption> given;
    return given;
}

void require_table_names(const std::vector<std::string>& words) {
    for (const auto& [option, word] : table_options()) {
        const std::string prefix = word.substr(0, word.find('=', 1) + 1);
        const auto gives = [&](const std::string& each) { return each.starts_with(prefix); };
        if (prefix.empty() || prefix == "expect=" || prefix == "matrix=" || std::ranges::any_of(words, gives))
            continue;
        throw UsageError(
            fmt::format("--{} {}: nothing is named '{}'", option, word, prefix.substr(0, prefix.size() - 1)));
    }
}

LoadOptions load_options(const std::string& label, ScalarType real) {
    const std::size_t begin = label.find_first_not_of('-');
    const std::string prefix = label.substr(begin, label.find(' ') - begin) + '=';
    LoadOptions options{.real = real, .observer = &terminal()};
    for (const auto& [option, word] : table_options()) {
        if (word.find('=', 1) == std::string::npos) set_option(options, option, word);
    }
    for (const auto& [option, word] : table_options()) {
        if (word.starts_with(prefix)) set_option(options, option, word.substr(prefix.size()));
    }
    // Advice names the file, since it may be wrong for the others.
    options.spell_option = [prefix](std::string_view name, std::string_view value) {
        if (name == "real") return std::string("--type f32 in clave eval");
        const bool is_plain = value.find_first_of(";|#") == std::string_view::npos;
        return fmt::format("--{0} {3}{1}{2}{3}", name, prefix, value, is_plain ? "" : "'");
    };
    return options;
}

}  // namespace clave::cli
