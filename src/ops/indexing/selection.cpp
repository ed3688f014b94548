#include "ops/indexing/selection.hpp"

#include <clave/reindex.hpp>

#include "evaluate/evaluate.hpp"
#include "ops/indexing/move.hpp"
#include "ops/indexing/words.hpp"
#include "ops/operands.hpp"
#include "types/structs.hpp"

#include <algorithm>
#include <numeric>

namespace clave::detail {
namespace {

/// One index that does the work of several, and how far before the layout's first item its axis starts.
struct Folded {
    NodePtr items;
    IndexedAxis axis;
    std::int64_t back = 0;
};

Folded folded(std::span<const Selection::Index> indices, std::span<const NodePtr> items) {
    if (indices.size() == 1) return {items[0], indices[0].axis};
    Folded all{nullptr, {1, 0}};
    for (const auto& index : indices)
        all.axis.stride = std::gcd(all.axis.stride, index.axis.extent > 1 ? index.axis.stride : 0);
    all.axis.stride = std::max<std::int64_t>(all.axis.stride, 1);
    for (const auto& index : indices) {
        const std::int64_t reach = (index.axis.extent - 1) * index.axis.stride;
        all.axis.extent += std::abs(reach) / all.axis.stride;
        all.back -= std::min<std::int64_t>(reach, 0);
    }
    all.items = number_node(all.back / all.axis.stride);
    for (std::size_t i = 0; i < indices.size(); ++i) {
        const NodePtr steps = number_node(indices[i].axis.stride / all.axis.stride);
        const NodePtr wide = cast_node(items[i], ScalarType::int64, "indexing");
        all.items = call_by_name("add", {all.items, call_by_name("multiply", {wide, steps})});
    }
    return all;
}

/// No index can be good, so it is refused at once.
void require_items_to_pick(const Selection& selection) {
    for (const Selection::Index& index : selection.indices) {
        if (index.axis.extent == 0 && selection.picked.size() != 0)
            fail<SubscriptError>("{}: no index is in range for length 0", selection.operation);
    }
}

/// The values with the picked axes first. They keep their axes of one item, which spare a scatter work.
AnyExpr picked_first(const Selection& selection, const AnyExpr& values) {
    Layout rule = dense_layout(values.shape());
    std::vector<std::uint64_t> extents(rule.shape.begin(), rule.shape.end());
    const int end = selection.place + selection.picked.rank();
    std::rotate(extents.begin(), extents.begin() + selection.place, extents.begin() + end);
    std::rotate(rule.strides, rule.strides + selection.place, rule.strides + end);
    rule.shape = Shape(extents);
    return make_expr(reindex_node(node_of(values, selection.operation), rule, selection.operation));
}

}  // namespace

NodePtr from_start(const Selection& selection, const Selection::Index& index, std::int64_t instead) {
    const std::string_view operation = selection.operation;
    const DType given = index.items.dtype();
    const bool is_narrow = widens(given, ScalarType::int32) && index.axis.extent <= INT32_MAX;
    const DType dtype = is_narrow
                            ? ScalarType::int32
                            : (given == ScalarType::uint64 && !index.is_inside ? given : ScalarType::int64);
    const NodePtr items = cast_node(node_of(index.items, operation), dtype, operation);
    const NodePtr length = number_node(index.axis.extent);
    if (index.is_inside) return call_by_name("_wrap", {items, length});
    const std::string_view row =
        operation == "take" ? "_take_index" : (operation == "put" ? "_put_index" : "_index");
    return call_by_name(row, {items, length, number_node(instead)});
}

AnyExpr checked_indices(std::string_view operation, const AnyExpr& indices, const Device& device) {
    const Node& node = *node_of(indices, operation);
    if (!node.dtype.is_integer()) {
        fail("{}: indices must be integers, not {}; {}", operation, node.dtype,
             node.dtype == ScalarType::boolean ? "compress and where take a mask" : "cast them first");
    }
    if (node.is_plain_number) return make_expr(full_node(device, {}, node.value));
    require_same_device(operation, device, node.device);
    return indices;
}

AnyExpr checked_values(std::string_view operation, const AnyExpr& values, const AnyView& target,
                       const Shape& shape) {
    NodePtr node = node_of(values, operation);
    const DType dtype = target.dtype();
    if (node->is_plain_number)
        node = full_node(target.device(), {}, cast_node(node, dtype, operation)->value);
    require_same_device(operation, target.device(), node->device);
    if (!widens(*node, dtype))
        fail("{}: values of {} do not fit a target of {}; cast them first", operation, node->dtype, dtype);
    require_same_layout(operation, node->dtype, dtype);
    // As in NumPy, leading axes of one item do not count.
    std::vector<std::uint64_t> extents(node->shape().begin(), node->shape().end());
    while (std::ssize(extents) > shape.rank() && extents[0] == 1) extents.erase(extents.begin());
    if (broadcast_shapes(Shape(extents), shape) != shape) {
        fail("{}: values of shape {} do not broadcast to shape {}, which the indices pick from shape {}",
             operation, node->shape(), shape, target.shape());
    }
    extents.insert(extents.begin(), shape.rank() - extents.size(), 1);
    return make_expr(std::move(node)).cast(dtype).reshape(Shape(extents));
}

Selection Selection::along(std::string_view operation, const Layout& layout, int axis, const AnyExpr& indices,
                           const Device& device) {
    Selection selection{operation, {}, {}, layout, axis};
    selection.indices.push_back({checked_indices(operation, indices, device),
                                 {static_cast<std::int64_t>(layout.shape[axis]), layout.strides[axis]}});
    selection.picked = indices.shape();
    std::vector<std::uint64_t> extents(layout.shape.begin(), layout.shape.end());
    extents.erase(extents.begin() + axis);
    selection.rest.shape = Shape(extents);
    *std::shift_left(selection.rest.strides + axis, std::end(selection.rest.strides), 1) = 0;
    return selection;
}

Shape Selection::shape() const {
    if (rest.shape.rank() + picked.rank() > Shape::max_rank) {
        fail<SubscriptError>("{}: indices of shape {} and the other {} axes give more than {} axes",
                             operation, picked, rest.shape.rank(), Shape::max_rank);
    }
    std::vector<std::uint64_t> extents(rest.shape.begin(), rest.shape.end());
    extents.insert(extents.begin() + place, picked.begin(), picked.end());
    return Shape(extents);
}

AnyExpr read_selection(const AnyExpr& array, const Selection& selection) {
    const std::string_view operation = selection.operation;
    Layout rule{selection.shape(), {}, selection.rest.offset};
    require_items_to_pick(selection);
    if (rule.shape.size() == 0) return AnyExpr::zeros(array.device(), array.dtype(), rule.shape);
    const int later_axes = selection.rest.shape.rank() - selection.place;
    std::copy_n(selection.rest.strides, selection.place, rule.strides);
    std::copy_n(selection.rest.strides + selection.place, later_axes,
                rule.strides + rule.shape.rank() - later_axes);

    std::vector<NodePtr> indices;
    for (const Selection::Index& index : selection.indices) {
        std::vector<std::uint64_t> extents(index.items.shape().begin(), index.items.shape().end());
        extents.resize(extents.size() + later_axes, 1);
        indices.push_back(
            reindex_node(from_start(selection, index, 0), dense_layout(Shape(extents)), operation));
    }
    if (indices.empty()) return make_expr(reindex_node(node_of(array, operation), rule, operation));
    // Whoever found them inside, they are data, and may point anywhere.
    Lookup lookup{{}, true};
    if (indices.size() > IndexedAxes::most) {
        const Folded all = folded(selection.indices, indices);
        lookup.axes.push_back(all.axis);
        indices = {all.items};
    } else {
        for (const Selection::Index& index : selection.indices) lookup.axes.push_back(index.axis);
    }
    return make_expr(lookup_node(node_of(array, operation), rule, lookup, indices));
}

void write_selection(const AnyView& target, const Selection& selection, const AnyExpr& values) {
    const std::string_view operation = selection.operation;
    const Shape shape = selection.shape();
    const AnyExpr items = picked_first(selection, checked_values(operation, values, target, shape));
    require_items_to_pick(selection);
    begin_write(target, operation).require_unmapped(operation);
    if (shape.size() == 0) return;

    // A scatter passes over a row that is past the last.
    std::vector<NodePtr> indices;
    for (const Selection::Index& index : selection.indices)
        indices.push_back(from_start(selection, index, index.axis.extent));
    Folded all = folded(selection.indices, indices);
    for (std::size_t i = 0; i < indices.size() && indices.size() > 1; ++i) {
        if (selection.indices[i].is_inside) continue;
        const NodePtr is_good =
            call_by_name("less", {indices[i], number_node(selection.indices[i].axis.extent)});
        all.items = call_by_name("where", {is_good, all.items, number_node(all.axis.extent)});
    }
    const AnyExpr rows =
        broadcast_to(checked_indices(operation, make_expr(all.items), target.device()), selection.picked);

    const Layout& rest = selection.rest;
    Layout layout{joined(Shape(all.axis.extent), rest.shape, 0), {all.axis.stride}, rest.offset - all.back};
    std::copy_n(rest.strides, rest.shape.rank(), layout.strides + 1);
    run({.operation = operation,
         .motion = Motion::scatter,
         .target = with_layout(target, layout),
         .indices = rows,
         .values = items,
         .waits = false});
}

}  // namespace clave::detail
