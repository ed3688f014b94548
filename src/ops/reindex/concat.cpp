// concat and stack. Each part is computed straight into its place. A few light parts are also a choice among
// lookups, which fuses with whatever reads it.

#include "core/fail.hpp"
#include "ops/reindex/positions.hpp"
#include "runtime/context.hpp"
#include "schedule/costs.hpp"
#include "types/structs.hpp"

#include <algorithm>

namespace clave {
namespace detail {
namespace {

/// A choice computes every part for each item.
constexpr std::size_t most_choices = 4;
/// Parts that are written in shorter runs would share lines of memory, which each would then have to fetch.
constexpr std::uint64_t least_run_bytes = 32;

std::vector<NodePtr> nodes_of_parts(std::string_view operation, std::span<const AnyExpr> parts) {
    if (parts.empty()) fail("{}: there are no arrays to join", operation);
    std::vector<NodePtr> nodes;
    for (const AnyExpr& part : parts) {
        nodes.push_back(array_node(part, operation));
        require_same_device(operation, nodes[0]->device, nodes.back()->device);
    }
    return nodes;
}

void promote_parts(std::string_view operation, std::vector<NodePtr>& parts, Promotion promotion) {
    std::vector<NodePtr> kinds;  // a part of each type
    for (const NodePtr& part : parts) {
        require_same_layout(operation, parts[0]->dtype, part->dtype);
        if (std::ranges::count(kinds, part->dtype, &Node::dtype) != 0) continue;
        if (kinds.size() == most_operands)
            kinds = {cast_node(kinds[0], common_type(operation, TypeRule::common, kinds, promotion).scalar,
                               operation)};
        kinds.push_back(part);
    }
    if (kinds.size() == 1) return;
    const DType dtype = common_type(operation, TypeRule::common, kinds, promotion).scalar;
    for (NodePtr& part : parts) part = cast_node(part, dtype, operation);
}

/// For each item of a part, as far as a short walk can tell. Whatever has a kernel of its own counts as much.
std::uint32_t pending_work(const Node& part) {
    constexpr std::size_t most_nodes = 32;
    const auto lock = lock_graph();
    std::uint32_t work = 0;
    std::vector<const Node*> seen{&part};
    // NOLINTNEXTLINE(modernize-loop-convert): it grows meanwhile
    for (std::size_t i = 0; i < seen.size(); ++i) {
        const Node& node = *seen[i];
        if (node.operands.empty()) continue;
        if (seen.size() > most_nodes ||
            !(is_itemwise(node.kind) || node.kind == NodeKind::reindex || has_choice(node)))
            return most_kernel_work;
        work += work_of(node.kind, &node);
        for (const Node::Link& link : node.operands) {
            if (std::ranges::count(seen, link.node.get()) == 0) seen.push_back(link.node.get());
        }
    }
    return work;
}

NodePtr chosen_among(std::span<const NodePtr> parts, int axis, const Shape& shape) {
    NodePtr result;
    auto start = static_cast<std::int64_t>(shape[axis]);
    for (std::size_t i = parts.size(); i-- > 0;) {
        const NodePtr& part = parts[i];
        const std::uint64_t length = part->shape()[axis];
        start -= static_cast<std::int64_t>(length);
        const Positions positions(part->device, shape.rank() - 1 - axis, shape[axis], -start, shape[axis]);
        const AxisSource source{axis, positions.within("_clamp", length)};
        const NodePtr items = length == 1 ? part : looked_up(part, {&source, 1});
        result =
            result ? call_by_name("where", {positions.within("_is_inside", length), items, result}) : items;
    }
    return result;
}

NodePtr with_axes_swapped(const NodePtr& node, int axis) {
    return reindex_node(node, transposed(dense_layout(node->shape()), Axis{0}, Axis{axis}), "concat");
}

/// The parts have one type, and differ only along the axis.
NodePtr joined_along(std::string_view operation, std::vector<NodePtr> parts, int axis) {
    std::uint64_t extent = 0;
    for (const NodePtr& part : parts) extent = extent_sum(operation, extent, part->shape()[axis]);
    const Shape shape = with_extent(parts[0]->shape(), axis, extent);
    if (shape.size() == 0) return zeros_like(*parts[0], shape);
    std::erase_if(parts, [](const NodePtr& part) { return part->shape().size() == 0; });
    if (parts.size() == 1) return parts[0];

    const auto run = static_cast<std::uint64_t>(dense_layout(shape).strides[axis]) * extent;
    const bool interleaves =
        run != shape.size() && run / parts.size() < least_run_bytes / parts[0]->dtype.size();
    const auto repeats_at_most = [&](std::uint32_t work) {
        return std::ranges::all_of(
            parts, [&](const NodePtr& part) { return (parts.size() - 1) * pending_work(*part) <= work; });
    };
    if (!interleaves) {
        const bool fuses = parts.size() <= most_choices && repeats_at_most(most_window_work / 2);
        return concat_node(parts, axis, fuses ? chosen_among(parts, axis, shape) : nullptr);
    }
    // The other way takes a pass to store the parts, and one to interleave them.
    if (parts.size() <= 2 * most_choices && repeats_at_most(most_shared_work(parts[0]->dtype.size())))
        return chosen_among(parts, axis, shape);
    for (NodePtr& part : parts) part = with_axes_swapped(part, axis);
    return with_axes_swapped(concat_node(parts, 0), axis);
}

}  // namespace
}  // namespace detail

AnyExpr concat(std::span<const AnyExpr> parts, Axis axis, Promotion promotion) {
    using namespace detail;
    constexpr std::string_view name = "concat";
    std::vector<NodePtr> nodes = nodes_of_parts(name, parts);
    const Shape first = nodes[0]->shape();
    const int along = axis_in(first, axis, name);
    for (std::size_t i = 1; i < nodes.size(); ++i) {
        const Shape& shape = nodes[i]->shape();
        if (shape.rank() != first.rank())
            fail("concat: array {} has shape {} and array 0 has {}, but they must have as many axes", i,
                 shape, first);
        if (with_extent(shape, along, 0) != with_extent(first, along, 0))
            fail("concat: array {} has shape {} and array 0 has {}, but they may differ only along axis {}",
                 i, shape, first, along);
    }
    promote_parts(name, nodes, promotion);
    return make_expr(joined_along(name, std::move(nodes), along));
}

AnyExpr stack(std::span<const AnyExpr> parts, Axis axis, Promotion promotion) {
    using namespace detail;
    constexpr std::string_view name = "stack";
    std::vector<NodePtr> nodes = nodes_of_parts(name, parts);
    const Shape first = nodes[0]->shape();
    const int rank = first.rank() + 1;
    if (rank > Shape::max_rank) fail("stack: shape {} has {} axes, which is the most", first, first.rank());
    if (axis.index < -rank || axis.index >= rank)
        fail("stack: arrays of shape {} give a result that has no axis {}", first, axis.index);
    const int along = axis.index < 0 ? axis.index + rank : axis.index;
    std::vector<std::uint64_t> extents(first.begin(), first.end());
    extents.insert(extents.begin() + along, 1);
    const Layout rule = dense_layout(Shape(extents));
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (nodes[i]->shape() != first)
            fail("stack: array {} has shape {} and array 0 has {}, but they must be the same", i,
                 nodes[i]->shape(), first);
        nodes[i] = reindex_node(nodes[i], rule, name);
    }
    promote_parts(name, nodes, promotion);
    return make_expr(joined_along(name, std::move(nodes), along));
}

}  // namespace clave
