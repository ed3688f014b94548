#pragma once

#include "schedule/body.hpp"

#include <string>

namespace clave::detail {

/// An expression that reads a lookup's table, for `lanes` items from `j`.
std::string lookup_code(const Body& body, const Step& lookup, int lanes);

}  // namespace clave::detail
