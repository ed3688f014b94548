#pragma once

#include "graph/build.hpp"

#include <string_view>

namespace clave::detail {

/// A comparison that rounds no integer and no scalar on the way. Null where the common type rounds neither.
NodePtr exact_comparison(std::string_view name, const NodePtr& a, const NodePtr& b);

}  // namespace clave::detail
