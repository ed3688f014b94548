#include "io/advice.hpp"

#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clave::detail {

std::string spell_option(const LoadOptions& options, std::string_view name, std::string_view value) {
    if (options.spell_option) return options.spell_option(name, value);
    if (name == "real") return fmt::format("LoadOptions{{.real = ScalarType::{}}}", value);
    return fmt::format("LoadOptions{{.{0} = {2}{1}{2}}}", name, value, name == "header" ? "" : "\"");
}

std::string listed(std::span<const std::string> names) {
    constexpr std::size_t most = 12;
    std::string text;
    for (const std::string& name : names.first(std::min(names.size(), most)))
        text += (text.empty() ? "" : ", ") + excerpt(name);
    return names.size() > most ? text + " ..." : text;
}

}  // namespace clave::detail
