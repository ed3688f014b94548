#pragma once

#include "graph/node.hpp"

#include <cstdint>
#include <functional>

namespace clave::detail {

/// The graph with each costly part that broadcasting would repeat many times over `count` items replaced by
/// what `evaluate` gives for it: in `matrix * sin(row)`, each sine is then computed once.
NodePtr hoist_repeated(const NodePtr& root, std::uint64_t count,
                       const std::function<NodePtr(const NodePtr&)>& evaluate);

/// Whether that could be worth another launch.
inline bool may_hoist(const Node& root, std::uint64_t count) { return root.costly && count >= 1 << 16; }

}  // namespace clave::detail
