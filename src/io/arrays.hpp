#pragma once

#include <string>

namespace clave::detail {

/// Refuses a name whose ending `save` has no format for.
void require_array_name(const std::string& path);

}  // namespace clave::detail
