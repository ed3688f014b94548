#pragma once

#include "graph/build.hpp"

#include <span>

namespace clave::detail {

/// `map_node`, after replacing a call with a plain number by a better one of the same meaning, where there
/// is one.
NodePtr rewritten_call(const MapFunction& operation, std::span<const NodePtr> operands, Promotion promotion);

}  // namespace clave::detail
