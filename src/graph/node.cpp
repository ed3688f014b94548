#include "graph/node.hpp"

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "graph/user_function.hpp"
#include "types/structs.hpp"
#include "types/types.hpp"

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

NodePtr number_node(const Number& value, Strength strength) {
    auto node = std::make_shared<Node>();
    node->dtype = value.dtype();
    node->value = value;
    node->is_plain_number = true;
    node->strength = strength;
    return node;
}

NodePtr with_strength(const NodePtr& node, Strength strength) {
    if (node->strength == strength) return node;
    auto copy = std::make_shared<Node>(*node);
    copy->strength = strength;
    return copy;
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
        if (dtype.is_float()) return number_node(round_to(node->value, dtype.scalar()), node->strength);
        const std::optional<Number> exact = convert_exactly(node->value, dtype.scalar());
        if (!exact)
            fail("{}: the number {} does not fit the array's type, {}", operation, node->value, dtype);
        return number_node(*exact, node->strength);
    }
    auto cast = std::make_shared<Node>();
    cast->kind = NodeKind::cast;
    cast->dtype = dtype;
    attach(*cast, 0, node, operation);
    count_reachable(*cast);
    return cast;
}

bool widens(const Node& node, DType dtype) {
    return widens(node.dtype, dtype) || (node.strength == Strength::promoted && dtype.is_float());
}

ScalarType real_on(const Device& device, ScalarType real) {
    return !device || device.info().has_double ? real : ScalarType::float32;
}

OperandType common_type(std::string_view operation, TypeRule rule, std::span<const NodePtr> operands,
                        Promotion promotion) {
    const auto placed = std::ranges::find_if(operands, [](const NodePtr& each) { return !!each->device; });
    const Device none;
    const Device& device = placed != operands.end() ? (*placed)->device : none;
    const std::size_t conditions = rule == TypeRule::choice ? 1 : 0;
    std::array<OperandType, most_operands> types;
    std::size_t count = 0;
    for (const NodePtr& operand : operands.subspan(conditions)) {
        if (!operand->dtype.is_number()) {
            fail("{}: items of {} are not numbers; view them as numbers with as<T>()", operation,
                 operand->dtype);
        }
        // NumPy hands out float64 scalars unasked.
        const bool is_scalar = operand->is_plain_number && operand->strength == Strength::strong;
        const ScalarType type = operand->dtype.scalar();
        types.at(count++) = {is_scalar && type == ScalarType::float64 ? real_on(device) : type,
                             operand->strength};
    }
    promotion.real = real_on(device, promotion.real);
    return common_type(rule, std::span(types).first(count), promotion);
}

NodePtr call_node(const MapFunction& operation, std::span<const NodePtr> operands, Promotion promotion) {
    require_some_array(operands, operation.name);
    const std::size_t conditions = operation.rule == TypeRule::choice ? 1 : 0;
    DType dtype = operands.back()->dtype;
    Strength strength = Strength::strong;
    if (conditions != 0 && !dtype.is_number() && operands[1]->dtype == dtype) {
        require_same_layout(operation.name, dtype, operands[1]->dtype);
        dtype = operands[1]->dtype;
    } else {
        const OperandType common = common_type(operation.name, operation.rule, operands, promotion);
        dtype = common.scalar;
        if (operation.rule != TypeRule::comparison) strength = common.strength;
    }
    if (dtype.is_number() && operation.code(dtype).empty()) {
        if (dtype.is_float() && !operands.front()->dtype.is_float() && !operands.back()->dtype.is_float()) {
            fail("{}: no integer type holds both {} and {}; cast one", operation.name,
                 operands.front()->dtype, operands.back()->dtype);
        }
        fail("{}: not defined for {}; cast to an integer type first", operation.name, dtype);
    }
    auto node = std::make_shared<Node>();
    node->kind = NodeKind::call;
    node->operation = &operation;
    node->strength = strength;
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
        if (!widens(*operands[i], wanted) && !(operands[i]->is_plain_number && wanted.is_number())) {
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
