// Every kind of node but maps.

#include "graph/build.hpp"

#include "core/access.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"

#include <cstdlib>

namespace clave::detail {
namespace {

/// The order of items of this shape, seen through a rule.
MemoryOrder reordered(const Shape& shape, const MemoryOrder& old, const Layout& rule) {
    const Layout dense = dense_layout(shape);
    MemoryOrder order{.bytes = old.bytes, .is_crossed = old.is_crossed};
    const int rank = rule.shape.rank();
    for (int axis = 0; axis < rank; ++axis) {
        const std::int64_t step = rule.shape[axis] > 1 ? std::abs(rule.strides[axis]) : 0;
        for (int along = dense.shape.rank() - 1; along >= 0 && dense.strides[along] <= step; --along) {
            order.distance[rank - 1 - axis] = old.distance[dense.shape.rank() - 1 - along] *
                                              static_cast<float>(step) /
                                              static_cast<float>(dense.strides[along]);
        }
    }
    return order;
}

NodePtr reindexed(const NodePtr& operand, const Layout& rule, Strength strength) {
    auto node = Node::make(NodeKind::reindex, operand->dtype, rule, operand->device);
    node->strength = strength;
    node->order = reordered(operand->shape(), operand->order, rule);
    node->attach({&operand, 1});
    return node;
}

/// For items that a kernel will write in row-major order.
std::shared_ptr<Node> dense_node(NodeKind kind, DType dtype, const Shape& shape, const Device& device) {
    auto node = Node::make(kind, dtype, dense_layout(shape), device);
    node->order = MemoryOrder::of(node->layout, dtype);
    return node;
}

}  // namespace

const NodePtr& node_of(const AnyExpr& expr, std::string_view operation) {
    if (!Access::node(expr)) fail("{}: the expression is default-constructed or moved from", operation);
    return Access::node(expr);
}

AnyExpr make_expr(NodePtr node) {
    AnyExpr expr;
    Access::node(expr) = std::move(node);
    return expr;
}

NodePtr input_node(const Device& device, DType dtype, const Layout& layout,
                   std::shared_ptr<GraphStorage> storage) {
    auto node = Node::make(NodeKind::input, dtype, layout, device);
    const auto& origin = storage->origin;
    node->order = origin && storage->writes == 0 ? reordered(origin->first, origin->second, layout)
                                                 : MemoryOrder::of(layout, dtype);
    node->reads_shared = storage->is_shared();
    const auto lock = lock_graph();
    node->store_at(std::move(storage), layout);
    return node;
}

NodePtr number_node(const Number& value, Strength strength) {
    auto node = Node::make(NodeKind::constant, value.dtype(), Layout(), Device());
    node->value = value;
    node->is_variable = value.is_variable();
    node->is_plain_number = true;
    node->strength = strength;
    return node;
}

NodePtr full_node(const Device& device, const Shape& shape, const Number& value) {
    auto node = Node::make(NodeKind::constant, value.dtype(), Layout{shape}, device);
    node->value = value;
    node->is_variable = value.is_variable();
    return node;
}

NodePtr position_node(const Device& device, const Layout& layout, DType dtype) {
    return Node::make(NodeKind::position, dtype, layout, device);
}

NodePtr position_node(const Device& device, const Shape& shape) {
    // Converting from 32 bits is several times faster than from 64.
    return position_node(device, dense_layout(shape),
                         shape.size() <= INT32_MAX ? ScalarType::int32 : ScalarType::int64);
}

NodePtr iota_node(const Device& device, DType dtype, const Shape& shape) {
    if (!dtype.is_integer() && !dtype.is_inexact()) fail("iota: cannot count in {}", dtype);
    return cast_node(position_node(device, shape), dtype, "iota");
}

NodePtr reindex_node(const NodePtr& operand, const Layout& rule, std::string_view operation) {
    if (operand->is_plain_number) fail("{}: {} is a plain number; give an array", operation, operand->value);
    if (rule.shape == operand->shape() && rule.offset == 0 && is_dense(rule)) return operand;
    const auto lock = lock_graph();
    // A view of a view is one view. A pending array's node must stay in the graph, to be found there.
    const bool is_view = operand->kind == (operand->storage ? NodeKind::input : NodeKind::reindex);
    const auto both = is_view && operand->home.expired() ? compose(rule, operand->layout) : std::nullopt;
    if (!both) return reindexed(operand, rule, operand->strength);
    if (!operand->storage) return reindexed(operand->operands[0].node, *both, operand->strength);
    return with_strength(input_node(operand->device, operand->dtype, *both, operand->storage),
                         operand->strength);
}

NodePtr lookup_node(const NodePtr& table, const Layout& rule, const Lookup& lookup,
                    std::span<const NodePtr> indices) {
    auto node = dense_node(NodeKind::lookup, table->dtype, rule.shape, table->device);
    node->layout = rule;
    node->strength = table->strength;
    node->attributes = std::make_shared<Lookup>(lookup);
    std::array<NodePtr, most_operands> operands{table};
    std::ranges::copy(indices, operands.begin() + 1);
    node->attach(std::span(operands).first(1 + indices.size()));
    return node;
}

NodePtr concat_node(std::span<const NodePtr> parts, int axis, const NodePtr& choice) {
    if (parts.size() > most_operands) {
        // The scheduler has the inner ones write where the outermost does.
        std::vector<NodePtr> groups;
        for (std::size_t i = 0; i < parts.size(); i += most_operands) {
            const auto group = parts.subspan(i, std::min(most_operands, parts.size() - i));
            groups.push_back(group.size() == 1 ? group[0] : concat_node(group, axis));
        }
        return concat_node(groups, axis);
    }
    std::uint64_t extent = 0;
    for (const NodePtr& part : parts) extent += part->shape()[axis];
    auto node = dense_node(NodeKind::concat, parts[0]->dtype, with_extent(parts[0]->shape(), axis, extent),
                           parts[0]->device);
    std::vector<NodePtr> operands(parts.begin(), parts.end());
    if (choice) operands.insert(operands.begin(), choice);
    node->attach(operands);
    return node;
}

NodePtr alias_node(const NodePtr& node, Strength strength) {
    if (node->is_plain_number) return number_node(node->value, strength);
    return reindexed(node, dense_layout(node->shape()), strength);
}

NodePtr with_strength(const NodePtr& node, Strength strength) {
    return node->strength == strength ? node : alias_node(node, strength);
}

NodePtr reduce_node(Reducer reducer, std::span<const NodePtr> parts) {
    std::array<std::uint64_t, Shape::max_rank> kept{};
    std::size_t rank = 0;
    for (int axis = 0; axis < reducer.shape.rank(); ++axis) {
        if (!reducer.axes.contains(axis)) kept.at(rank++) = reducer.shape[axis];
    }
    auto node =
        dense_node(NodeKind::reduce, reducer.result, Shape(std::span(kept).first(rank)), parts[0]->device);
    node->attributes = std::allocate_shared<Reducer>(Recycler<Reducer>(), std::move(reducer));
    node->attach(parts);
    return node;
}

std::vector<AnyExpr> call_results(Call call, std::span<const AnyExpr> operands) {
    std::array<NodePtr, most_operands> nodes;
    for (std::size_t i = 0; i < operands.size(); ++i) nodes.at(i) = node_of(operands[i], call.name);
    auto own = Node::make(NodeKind::call, DType(), Layout(), nodes[0]->device);
    own->attributes = std::make_shared<Call>(std::move(call));
    own->attach(std::span(nodes).first(operands.size()));

    const NodePtr source = std::move(own);
    std::vector<AnyExpr> results;
    for (const auto& [dtype, shape] : source->about<Call>().results) {
        auto node = dense_node(NodeKind::result, dtype, shape, source->device);
        node->result_index = static_cast<std::uint8_t>(results.size());
        node->attach({&source, 1});
        results.push_back(make_expr(std::move(node)));
    }
    return results;
}

}  // namespace clave::detail
