#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace clave::detail {

/// Code without comments or conditions, with the macros that it defines expanded and its directives dropped.
/// Quoting with `#` gives an empty string. Nothing if the expansion is too long or too deep to follow.
std::optional<std::string> expand_macros(std::string_view code);

}  // namespace clave::detail
