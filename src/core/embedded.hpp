#pragma once

#include <string_view>

namespace clave::detail {

/// The text of a .cl or .json file under src/, which the build compiles into the library.
std::string_view embedded(std::string_view path);

}  // namespace clave::detail
