// Element-wise nodes: promotion and broadcasting.

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "graph/build.hpp"
#include "graph/user_function.hpp"
#include "types/structs.hpp"
#include "types/types.hpp"

#include <algorithm>
#include <utility>

namespace clave::detail {
namespace {

/// Whether an operand's items may lie other than in rows.
bool is_crossed(const Node& operand) {
    if (operand.order.is_crossed || is_map(operand.kind)) return operand.order.is_crossed;
    float earlier = 0;
    return std::ranges::any_of(
        std::span(operand.order.distance).first(operand.shape().rank()),
        [&](float distance) { return distance != 0 && distance < std::exchange(earlier, distance); });
}

/// Gives a map of several axes the order of its largest input, or else the row-major one.
void take_order(Node& node, std::span<const NodePtr> operands) {
    const Shape& shape = node.shape();
    for (int axis = 0; axis < shape.rank(); ++axis) {
        if ((shape.begin()[axis] > 1) == (node.order.distance[shape.rank() - 1 - axis] != 0)) continue;
        node.order.distance = MemoryOrder::of(dense_layout(shape), node.dtype).distance;
        break;
    }
    // The map itself may come to be stored in rows.
    node.order.is_crossed =
        std::ranges::any_of(operands, [](const NodePtr& each) { return is_crossed(*each); });
}

/// A map with the shape, the device and the order of its operands, which have yet to be attached.
std::shared_ptr<Node> broadcast_node(NodeKind kind, DType dtype, std::span<const NodePtr> operands,
                                     std::string_view name) {
    const Node* first = operands[0].get();
    const Node* largest = first;
    for (const NodePtr& operand : operands.subspan(1)) {
        if (first->is_plain_number) first = operand.get();
        if (operand->order.bytes > largest->order.bytes) largest = operand.get();
    }
    auto node = Node::make(kind, dtype, Layout{first->shape()}, first->device);
    if (largest->order.bytes > 0) node->order = largest->order;
    for (const NodePtr& operand : operands) {
        const Shape& given = operand->shape();
        if (operand.get() == first || given.rank() == 0 || std::ranges::equal(given, node->shape())) continue;
        const std::optional<Shape> shape = broadcast_shapes(node->shape(), given);
        if (!shape) fail("{}: shapes {} and {} do not broadcast", name, node->shape(), given);
        node->layout.shape = *shape;
    }
    if (node->shape().rank() > 1) take_order(*node, operands);
    return node;
}

/// The type of most operands: arrays of one float type, and plain numbers, which take theirs. Else nothing.
std::optional<ScalarType> only_float(std::span<const NodePtr> operands) {
    std::optional<ScalarType> type;
    for (const NodePtr& operand : operands) {
        if (operand->strength == Strength::weak && !operand->dtype.is_complex()) continue;
        if (operand->strength != Strength::strong || operand->is_plain_number || !operand->dtype.is_float() ||
            type.value_or(operand->dtype.scalar()) != operand->dtype.scalar())
            return std::nullopt;
        type = operand->dtype.scalar();
    }
    return type;
}

NodePtr truth_of(const NodePtr& node, std::string_view operation) {
    return node->is_plain_number ? number_node(node->value.to_double() != 0)
                                 : cast_node(node, ScalarType::boolean, operation);
}

void require_some_array(std::span<const NodePtr> operands, std::string_view name) {
    if (std::all_of(operands.begin(), operands.end(),
                    [](const NodePtr& operand) { return operand->is_plain_number; })) {
        fail("{}: every operand is a plain number; one must be an array", name);
    }
}

}  // namespace

NodePtr cast_node(const NodePtr& node, DType dtype, std::string_view operation) {
    if (node->dtype == dtype) return node;
    if (!node->dtype.is_number() || !dtype.is_number()) {
        fail("{}: cannot convert {} to {}; as<T>() reinterprets the bytes", operation, node->dtype, dtype);
    }
    if (node->dtype.is_complex() && !dtype.is_complex() && dtype != ScalarType::boolean) {
        fail("{}: converting {} to {} would drop the imaginary part; take real, imag or abs first", operation,
             node->is_plain_number ? node->value.to_string() : node->dtype.name(), dtype);
    }
    if (node->is_plain_number) {
        if (dtype.is_inexact()) return number_node(round_to(node->value, dtype.scalar()), node->strength);
        const std::optional<Number> exact = convert_exactly(node->value, dtype.scalar());
        if (!exact)
            fail("{}: the number {} does not fit the array's type, {}", operation, node->value, dtype);
        return number_node(*exact, node->strength);
    }
    auto cast = broadcast_node(NodeKind::cast, dtype, {&node, 1}, operation);
    cast->attach({&node, 1});
    return cast;
}

bool widens(const Node& node, DType dtype) {
    return widens(node.strength == Strength::promoted ? ScalarType::float32 : node.dtype, dtype);
}

ScalarType real_on(const Device& device, ScalarType real) {
    return !device || device.info().has_double ? real : ScalarType::float32;
}

ScalarType stand_in(const Device& device, ScalarType type) {
    if (part_type(type) != ScalarType::float64) return type;
    return DType(type).is_complex() ? complex_type(real_on(device)) : real_on(device);
}

OperandType common_type(std::string_view operation, TypeRule rule, std::span<const NodePtr> operands,
                        Promotion promotion) {
    const std::size_t conditions = rule == TypeRule::choice ? 1 : 0;
    if (const auto type = only_float(operands.subspan(conditions)); type && rule != TypeRule::logical)
        return {*type};
    const auto placed = std::ranges::find_if(operands, [](const NodePtr& each) { return !!each->device; });
    const Device none;
    const Device& device = placed != operands.end() ? (*placed)->device : none;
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
        types.at(count++) = {is_scalar ? stand_in(device, type) : type, operand->strength};
    }
    promotion.real = real_on(device, promotion.real);
    return common_type(rule, std::span(types).first(count), promotion);
}

NodePtr map_node(const MapFunction& function, std::span<const NodePtr> operands, Promotion promotion) {
    require_some_array(operands, function.name);
    const std::size_t conditions = function.rule == TypeRule::choice ? 1 : 0;
    DType dtype = operands.back()->dtype;
    OperandType result;
    if (conditions != 0 && !dtype.is_number() && operands[1]->dtype == dtype) {
        require_same_layout(function.name, dtype, operands[1]->dtype);
        dtype = operands[1]->dtype;
    } else {
        const OperandType common = common_type(function.name, function.rule, operands, promotion);
        dtype = common.scalar;
        result = result_type(function.rule, common);
    }
    if (dtype.is_number() && function.code(dtype).empty()) {
        if (dtype.is_complex())
            fail("{}: not defined for {}; take real, imag or abs first", function.name, dtype);
        if (dtype.is_float() && !operands.front()->dtype.is_float() && !operands.back()->dtype.is_float()) {
            fail("{}: no integer type holds both {} and {}; cast one", function.name, operands.front()->dtype,
                 operands.back()->dtype);
        }
        fail("{}: not defined for {}; cast to an integer type first", function.name, dtype);
    }
    std::array<NodePtr, 3> copies;  // most calls convert nothing
    for (std::size_t i = 0; i < operands.size(); ++i) {
        const bool is_truth = i < conditions || function.rule == TypeRule::logical;
        if (operands[i]->dtype == (is_truth ? ScalarType::boolean : dtype)) continue;
        if (!copies[0]) std::ranges::copy(operands, copies.begin());
        copies.at(i) =
            is_truth ? truth_of(operands[i], function.name) : cast_node(operands[i], dtype, function.name);
    }
    const std::span<const NodePtr> converted(copies[0] ? copies.data() : operands.data(), operands.size());
    auto node =
        broadcast_node(NodeKind::map, dtype.is_number() ? result.scalar : dtype, converted, function.name);
    node->map = &function;
    node->strength = result.strength;
    node->attach(converted);
    return node;
}

NodePtr function_node(const std::shared_ptr<const UserFunction>& function,
                      std::span<const NodePtr> operands) {
    require_some_array(operands, function->name);
    std::vector<NodePtr> converted;
    for (std::size_t i = 0; i < operands.size(); ++i) {
        const DType given = operands[i]->dtype;
        const DType wanted = function->parameters[i];
        if (!widens(*operands[i], wanted) && !(operands[i]->is_plain_number && wanted.is_number())) {
            fail("{}: argument {} is {} but got items of {}; cast them first", function->name, i + 1, wanted,
                 given);
        }
        require_same_layout(function->name, given, wanted);
        converted.push_back(cast_node(operands[i], wanted, function->name));
    }
    auto node = broadcast_node(NodeKind::function, function->result, converted, function->name);
    node->attributes = function;
    node->attach(converted);
    return node;
}

NodePtr remapped(const Node& model, std::span<const NodePtr> operands) {
    auto node = broadcast_node(model.kind, model.dtype, operands, "a map");
    node->map = model.map;
    node->attributes = model.attributes;
    node->strength = model.strength;
    node->attach(operands);
    return node;
}

}  // namespace clave::detail
