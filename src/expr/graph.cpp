#include "expr/graph.hpp"

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/types.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

namespace clave::detail {
namespace {

constexpr std::uint32_t most_nodes = 128;

/// Adding up the operands' bounds counts a shared node many times, so count for real before giving up.
void count_reachable(Node& node) {
    node.leaves = 0;
    for (const NodePtr& operand : node.operands) {
        node.nodes += operand ? operand->nodes : 0;
        node.leaves += operand ? operand->leaves : 0;
    }
    if (fits_one_kernel(node, node.shape().rank())) return;

    std::vector<const Node*> seen{&node};
    node.leaves = 0;
    for (std::size_t i = 0; i < seen.size(); ++i) {
        if (!seen[i]->operands[0]) ++node.leaves;
        for (const NodePtr& operand : seen[i]->operands) {
            if (operand && std::find(seen.begin(), seen.end(), operand.get()) == seen.end()) {
                seen.push_back(operand.get());
            }
        }
    }
    node.nodes = static_cast<std::uint32_t>(seen.size());
}

DType common_type(const Operation& operation, std::span<const NodePtr> operands, ScalarType real) {
    std::optional<DType> common;
    for (const NodePtr& operand : operands) {
        if (!operand->dtype.is_number()) {
            fail("{}: items of {} are not numbers; view them as numbers with as<T>()", operation.name,
                 operand->dtype);
        }
        if (operand->is_plain_number) continue;
        const ScalarType met = promote(common.value_or(operand->dtype), operand->dtype);
        if (met == no_common_type) {
            fail("{}: no type holds both {} and {}; cast one", operation.name, *common, operand->dtype);
        }
        common = met;
    }
    if (!common) fail("{}: every operand is a plain number; one must be an array", operation.name);
    for (const NodePtr& operand : operands) {
        if (operand->is_plain_number) common = promote_with_number(*common, operand->dtype, real);
    }
    return *common;
}

}  // namespace

NodePtr input_node(const Device& device, DType dtype, const Layout& layout, std::shared_ptr<Storage> storage,
                   std::shared_ptr<const std::atomic<bool>> stale) {
    auto node = std::make_shared<Node>();
    node->kind = NodeKind::input;
    node->dtype = dtype;
    node->layout = layout;
    node->device = device;
    node->storage = std::move(storage);
    node->stale = std::move(stale);
    return node;
}

NodePtr number_node(const Number& value) {
    auto node = std::make_shared<Node>();
    node->dtype = value.dtype();
    node->value = value;
    node->is_plain_number = true;
    return node;
}

NodePtr full_node(const Device& device, const Shape& shape, const Number& value) {
    auto node = std::make_shared<Node>();
    node->dtype = value.dtype();
    node->layout.shape = shape;
    node->device = device;
    node->value = value;
    return node;
}

NodePtr iota_node(const Device& device, DType dtype, const Shape& shape) {
    if (!dtype.is_integer() && !dtype.is_float()) fail("iota: cannot count in {}", dtype);
    auto node = std::make_shared<Node>();
    node->kind = NodeKind::position;
    // Converting from 32 bits is several times faster than from 64.
    node->dtype = shape.size() <= INT32_MAX ? ScalarType::int32 : ScalarType::int64;
    node->layout = dense_layout(shape);
    node->device = device;
    return cast_node(node, dtype, "iota");
}

NodePtr cast_node(const NodePtr& node, DType dtype, std::string_view operation) {
    if (node->dtype == dtype) return node;
    if (!node->dtype.is_number() || !dtype.is_number()) {
        fail("{}: cannot convert {} to {}; as<T>() reinterprets the bytes", operation, node->dtype, dtype);
    }
    if (node->is_plain_number) {
        if (dtype.is_float()) return number_node(round_to(node->value, dtype.scalar()));
        const std::optional<Number> exact = convert_exactly(node->value, dtype.scalar());
        if (!exact)
            fail("{}: the number {} does not fit the array's type, {}", operation, node->value, dtype);
        return number_node(*exact);
    }
    auto cast = std::make_shared<Node>();
    cast->kind = NodeKind::cast;
    cast->dtype = dtype;
    cast->layout.shape = node->shape();
    cast->device = node->device;
    cast->operands[0] = node;
    count_reachable(*cast);
    return cast;
}

NodePtr call_node(const Operation& operation, std::span<const NodePtr> operands, ScalarType real) {
    auto node = std::make_shared<Node>();
    node->kind = NodeKind::call;
    node->operation = &operation;
    node->dtype = apply_rule(operation.rule, common_type(operation, operands, real), real);
    if (operation.code(node->dtype).empty()) {
        fail("{}: not defined for {}; cast to an integer type first", operation.name, node->dtype);
    }
    for (std::size_t i = 0; i < operands.size(); ++i) {
        const std::optional<Shape> shape = broadcast_shapes(node->shape(), operands[i]->shape());
        if (!shape) {
            fail("{}: shapes {} and {} do not broadcast", operation.name, node->shape(),
                 operands[i]->shape());
        }
        node->layout.shape = *shape;
        if (!node->device) node->device = operands[i]->device;
        node->operands.at(i) = cast_node(operands[i], node->dtype, operation.name);
    }
    count_reachable(*node);
    return node;
}

bool fits_one_kernel(const Node& node, int rank) {
    // A leaf takes a pointer, an offset and a stride an axis, and so do the output and the extents.
    const auto most_leaves = static_cast<std::uint32_t>(1024 / (8 * (2 + std::max(rank, 1))) - 2);
    return node.nodes <= most_nodes && node.leaves <= most_leaves;
}

}  // namespace clave::detail
