#include "expr/graph.hpp"

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/structs.hpp"
#include "core/types.hpp"
#include "expr/user_function.hpp"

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
        if (!operand) break;
        node.nodes += operand->nodes;
        node.leaves += operand->leaves;
        node.costly = node.costly || operand->costly;
        node.has_deferred = node.has_deferred || operand->has_deferred;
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
    if (operation.rule == TypeRule::choice && operands[0]->dtype == operands[1]->dtype &&
        !operands[0]->dtype.is_number()) {
        require_same_layout(operation.name, operands[1]->dtype, operands[0]->dtype);
        return operands[0]->dtype;
    }
    // A float takes in any integers, also two that have no common type.
    const auto is_float = [](const NodePtr& operand) {
        return !operand->is_plain_number && operand->dtype.is_float();
    };
    const bool has_float =
        operation.rule != TypeRule::logical && std::any_of(operands.begin(), operands.end(), is_float);
    DType common =
        has_float ? ScalarType::float32 : (operation.rule == TypeRule::real ? real : ScalarType::boolean);
    for (const NodePtr& operand : operands) {
        if (!operand->dtype.is_number()) {
            fail("{}: items of {} are not numbers; view them as numbers with as<T>()", operation.name,
                 operand->dtype);
        }
        if (operand->is_plain_number || operation.rule == TypeRule::logical) continue;
        const ScalarType met = promote(common, operand->dtype);
        if (met == no_common_type)
            fail("{}: no type holds both {} and {}; cast one", operation.name, common, operand->dtype);
        common = met;
    }
    if (operation.rule == TypeRule::logical) return common;
    for (const NodePtr& operand : operands) {
        if (operand->is_plain_number) common = promote_with_number(common, operand->dtype, real);
    }
    return operation.rule == TypeRule::comparison ? common : apply_rule(operation.rule, common, real);
}

NodePtr truth_of(const NodePtr& node, std::string_view operation) {
    return node->is_plain_number ? number_node(node->value.to_double() != 0)
                                 : cast_node(node, ScalarType::boolean, operation);
}

/// Gives a node its next operand, and with that its shape and device.
void attach(Node& node, std::size_t index, NodePtr operand, std::string_view name) {
    const std::optional<Shape> shape = broadcast_shapes(node.shape(), operand->shape());
    if (!shape) fail("{}: shapes {} and {} do not broadcast", name, node.shape(), operand->shape());
    node.layout.shape = *shape;
    if (!node.device) node.device = operand->device;
    node.operands.at(index) = std::move(operand);
}

void require_some_array(std::span<const NodePtr> operands, std::string_view name) {
    if (std::all_of(operands.begin(), operands.end(),
                    [](const NodePtr& operand) { return operand->is_plain_number; })) {
        fail("{}: every operand is a plain number; one must be an array", name);
    }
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

NodePtr position_node(const Device& device, const Shape& shape, std::optional<DType> dtype) {
    auto node = std::make_shared<Node>();
    node->kind = NodeKind::position;
    // Converting from 32 bits is several times faster than from 64.
    node->dtype = dtype.value_or(shape.size() <= INT32_MAX ? ScalarType::int32 : ScalarType::int64);
    node->layout = dense_layout(shape);
    node->device = device;
    return node;
}

NodePtr iota_node(const Device& device, DType dtype, const Shape& shape) {
    if (!dtype.is_integer() && !dtype.is_float()) fail("iota: cannot count in {}", dtype);
    return cast_node(position_node(device, shape), dtype, "iota");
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
    attach(*cast, 0, node, operation);
    count_reachable(*cast);
    return cast;
}

NodePtr call_node(const Operation& operation, std::span<const NodePtr> operands, ScalarType real) {
    require_some_array(operands, operation.name);
    const std::size_t conditions = operation.rule == TypeRule::choice ? 1 : 0;
    const DType dtype = common_type(operation, operands.subspan(conditions), real);
    if (dtype.is_number() && operation.code(dtype).empty()) {
        fail("{}: not defined for {}; cast to an integer type first", operation.name, dtype);
    }
    auto node = std::make_shared<Node>();
    node->kind = NodeKind::call;
    node->operation = &operation;
    node->dtype = operation.rule == TypeRule::comparison ? ScalarType::boolean : dtype;
    node->costly = operation.is_costly();
    for (std::size_t i = 0; i < operands.size(); ++i) {
        const bool is_truth = i < conditions || operation.rule == TypeRule::logical;
        attach(
            *node, i,
            is_truth ? truth_of(operands[i], operation.name) : cast_node(operands[i], dtype, operation.name),
            operation.name);
    }
    count_reachable(*node);
    return node;
}

NodePtr function_node(const std::shared_ptr<const UserFunction>& function,
                      std::span<const NodePtr> operands) {
    require_some_array(operands, function->name);
    auto node = std::make_shared<Node>();
    node->kind = NodeKind::function;
    node->function = function;
    node->dtype = function->result;
    node->costly = true;
    for (std::size_t i = 0; i < operands.size(); ++i) {
        const DType given = operands[i]->dtype;
        const DType wanted = function->parameters[i];
        const bool widens =
            wanted.is_number() && (operands[i]->is_plain_number || promote(given, wanted) == wanted.scalar());
        if (given != wanted && !widens) {
            fail("{}: argument {} is {} but got items of {}; cast them first", function->name, i + 1, wanted,
                 given);
        }
        require_same_layout(function->name, given, wanted);
        attach(*node, i, cast_node(operands[i], wanted, function->name), function->name);
    }
    count_reachable(*node);
    return node;
}

bool fits_one_kernel(const Node& node, int rank, std::uint32_t other_bytes) {
    // A leaf takes a pointer, an offset and a stride an axis, and so do the output and the extents.
    const auto each = static_cast<std::uint32_t>(8 * (2 + std::max(rank, 1)));
    return node.nodes <= most_nodes && (node.leaves + 2) * each + other_bytes <= 1024;
}

}  // namespace clave::detail
