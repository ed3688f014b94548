#pragma once

#include <clave/any_expr.hpp>

#include "graph/node.hpp"

#include <string_view>

namespace clave::detail {

/// An expression's graph; refuses a default-constructed one.
const NodePtr& node_of(const AnyExpr& expr, std::string_view operation);

AnyExpr make_expr(NodePtr node);

/// An operation or a user's function over operands. A graph that grows too large is run in parts.
AnyExpr apply(const MapFunction& operation, std::span<const AnyExpr> operands, Promotion promotion = {});
AnyExpr apply(const std::shared_ptr<const UserFunction>& function, std::span<const AnyExpr> operands);

/// The graph with the costly parts that `count` items would repeat run now, once.
NodePtr hoisted(const NodePtr& root, std::uint64_t count, std::string_view operation);

/// Runs a graph into a view of its type and device, to whose shape it broadcasts.
void evaluate_into(const AnyView& target, const NodePtr& root, std::string_view operation);

/// Runs a graph into a new array.
AnyArray evaluate(const NodePtr& root, std::string_view operation);

/// The items of an operand for an operation to read: its own view if it is one, or else a new array.
CLAVE_API AnyView view_of(const AnyExpr& operand, std::string_view operation);

}  // namespace clave::detail
