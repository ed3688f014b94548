#pragma once

// Building nodes. Each function infers a type and a shape, and refuses what has none. None needs a device.

#include "graph/attributes.hpp"
#include "graph/node.hpp"

#include <optional>
#include <span>
#include <string_view>

namespace clave::detail {

/// An expression's graph; refuses a default-constructed one.
const NodePtr& node_of(const AnyExpr& expr, std::string_view operation);
AnyExpr make_expr(NodePtr node);

NodePtr input_node(const Device& device, DType dtype, const Layout& layout,
                   std::shared_ptr<GraphStorage> storage);
NodePtr number_node(const Number& value, Strength strength = Strength::weak);
NodePtr full_node(const Device& device, const Shape& shape, const Number& value);
/// Each item's place in a layout.
NodePtr position_node(const Device& device, const Layout& layout, DType dtype);
/// Each item's row-major position, in the narrower of int32 and int64 that holds it.
NodePtr position_node(const Device& device, const Shape& shape);
NodePtr iota_node(const Device& device, DType dtype, const Shape& shape);

/// The items that `rule` picks among the operand's row-major positions.
NodePtr reindex_node(const NodePtr& operand, const Layout& rule, std::string_view operation);
/// The same, and each position moves along the lookup's axes by its indices, which broadcast to the rule's
/// shape.
NodePtr lookup_node(const NodePtr& table, const Layout& rule, const Lookup& lookup,
                    std::span<const NodePtr> indices);
/// Two or more parts of one type, none of them empty, that follow each other along an axis. A
/// `choice` has the same items as element-wise work, for where that fuses, and then is the first operand.
NodePtr concat_node(std::span<const NodePtr> parts, int axis, const NodePtr& choice = nullptr);
inline bool has_choice(const Node& node) {
    return node.kind == NodeKind::concat && !node.operands.empty() &&
           node.operands[0].node->shape() == node.shape();
}
/// Another node for the same items.
NodePtr alias_node(const NodePtr& node, Strength strength);
NodePtr with_strength(const NodePtr& node, Strength strength);

NodePtr reduce_node(Reducer reducer, std::span<const NodePtr> parts);
/// The results of a call. The operands are arrays of one device, at least one and at most `most_operands`.
std::vector<AnyExpr> call_results(Call call, std::span<const AnyExpr> operands);

/// A plain number is rounded to a float or complex type, and must keep its value in any other.
/// Refuses to drop an imaginary part.
NodePtr cast_node(const NodePtr& node, DType dtype, std::string_view operation);

/// Whether it can go into items of this type without a cast.
bool widens(const Node& node, DType dtype);

/// `real`, or the `float32` that stands in for it on a device without doubles.
ScalarType real_on(const Device& device, ScalarType real = ScalarType::float64);
/// Likewise `float32` or `complex64` for a type of doubles. Any other type stays as it is.
ScalarType stand_in(const Device& device, ScalarType type);

/// The type that an operation converts these operands to. Refuses vectors and structs.
OperandType common_type(std::string_view operation, TypeRule rule, std::span<const NodePtr> operands,
                        Promotion promotion);

/// Promotes and broadcasts the operands, which must be on one device.
NodePtr map_node(const MapFunction& function, std::span<const NodePtr> operands, Promotion promotion = {});
inline NodePtr call_by_name(std::string_view name, std::initializer_list<NodePtr> operands,
                            Promotion promotion = {}) {
    return map_node(internal_function(name), {operands.begin(), operands.size()}, promotion);
}
NodePtr function_node(const std::shared_ptr<const UserFunction>& function, std::span<const NodePtr> operands);
/// The work of a map or a cast, on other operands of the same types.
NodePtr remapped(const Node& model, std::span<const NodePtr> operands);

}  // namespace clave::detail
