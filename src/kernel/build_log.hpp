#pragma once

#include "kernel/source.hpp"

#include <string>
#include <string_view>

namespace clave::detail {

/// What NVIDIA's logs call the main source. They count its lines as they stand, whatever `#line` says.
inline constexpr const char* nvidia_source = "<kernel>";

/// Rewrites a driver's log so that each message stands at the user's own file and line, with that line shown.
std::string translate_log(std::string_view log, const Source& source);

}  // namespace clave::detail
