#pragma once

#include "graph/node.hpp"

#include <string_view>
#include <vector>

namespace clave::detail {

/// As `store_nodes`, for pending arrays. Other held values come along if computing them later would repeat
/// much of this work.
void store_with_companions(std::vector<NodePtr> nodes, std::string_view operation);

}  // namespace clave::detail
