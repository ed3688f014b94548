// take and put, which fuse and do not wait.

#include <clave/indexing.hpp>
#include <clave/reindex.hpp>

#include "ops/checks.hpp"
#include "ops/indexing/selection.hpp"
#include "ops/operands.hpp"
#include "ops/reindex/positions.hpp"
#include "registry/entry.hpp"

namespace clave {
namespace detail {
namespace {

constexpr std::string_view put_name = "put";

/// As in NumPy, they come in row-major order, again and again if they are too few.
AnyExpr values_in_turn(const AnyExpr& values, const Shape& shape) {
    const std::uint64_t given = values.shape().size();
    if (given == 1 || shape.size() == 0)
        return given == 1 ? values : make_expr(zeros_like(*node_of(values, put_name)));
    if (given == 0) fail("put: there are no values for indices of shape {}", shape);
    return tile(values.reshape(given), (shape.size() - 1) / given + 1).slice(0, shape.size()).reshape(shape);
}

/// The items of a layout at row-major positions, with an index for each axis. A bad position raises its error
/// and becomes `instead`.
Selection unravelled(std::string_view name, const Layout& layout, const AnyExpr& positions,
                     const Device& device, std::int64_t instead) {
    Selection selection = Selection::along(name, dense_layout(layout.shape.size()), 0, positions, device);
    const AnyExpr position =
        make_expr(from_start(selection, selection.indices[0], instead)).cast(ScalarType::int64);
    const Layout digits = dense_layout(layout.shape);
    selection.indices.clear();
    selection.rest.offset = layout.offset;
    for (int axis = 0; axis < layout.shape.rank(); ++axis) {
        const auto extent = static_cast<std::int64_t>(layout.shape[axis]);
        AnyExpr index = AnyExpr::call("floor_divide", {position, digits.strides[axis]});
        if (axis != 0) index = AnyExpr::call("remainder", {index, extent});
        selection.indices.push_back({index, {extent, layout.strides[axis]}, axis != 0 || instead == 0});
    }
    return selection;
}

/// Whether to divide each position among the axes, which is slow, rather than risk storing the array as a
/// vector.
bool is_worth_unravelling(const Node& array, std::uint64_t positions) {
    const Shape& shape = array.shape();
    if (shape.rank() < 2 || shape.size() == 0) return false;
    const auto lock = lock_graph();
    return array.storage ? !compose(dense_layout(shape.size()), array.layout) : positions < shape.size();
}

const Entry take_entry(
    {"take", "a, indices, axis=None, *, out=None",
     "The items at these indices along an axis, or at these row-major positions. It fuses, and a "
     "bad index is an error at the next wait."},
    [](const Arguments& given) {
        return clave::take(given.array("a"), given.indices("indices"), given.optional_axis("axis"));
    });

const Entry put_entry(
    {"put", "&target|a, indices|ind, values|v, axis=None",
     "Writes the items that `take` would read. One that is named twice gets the last of its values. "
     "It does not wait, and a bad index is an error at the next wait."},
    [](const Arguments& given) {
        AnyView target = given.updated("target");
        put(target, given.indices("indices"), given.stored_as("values", target.dtype()),
            given.optional_axis("axis"));
        return target;
    });

}  // namespace
}  // namespace detail

AnyExpr take(const AnyExpr& a, const AnyExpr& indices, std::optional<Axis> axis) {
    using namespace detail;
    constexpr std::string_view name = "take";
    require_array(name, a);
    if (!axis && is_worth_unravelling(*node_of(a, name), indices.shape().size()))
        return read_selection(a, unravelled(name, dense_layout(a.shape()), indices, a.device(), 0));
    // As in NumPy, one item counts as a vector.
    const AnyExpr array = axis && a.shape().rank() != 0 ? a : a.reshape(a.shape().size());
    const int along = axis_in(array.shape(), axis.value_or(Axis{}), name);
    return read_selection(array,
                          Selection::along(name, dense_layout(array.shape()), along, indices, a.device()));
}

void put(const AnyView& target, const AnyExpr& indices, const AnyExpr& values, std::optional<Axis> axis) {
    using namespace detail;
    const Device& device = writable_storage_of(target, put_name).device();
    if (!axis) {
        // A bad position becomes the size, whose first index is bad too, and so is not written.
        const Layout& layout = Access::layout(target);
        const std::optional<Layout> vector = compose(dense_layout(target.size()), layout);
        const Selection selection =
            vector ? Selection::along(put_name, *vector, 0, indices, device)
                   : unravelled(put_name, layout, indices, device, static_cast<std::int64_t>(target.size()));
        return write_selection(target, selection, values_in_turn(values, indices.shape()));
    }
    const int along = axis_in(target.shape(), *axis, put_name);
    write_selection(target, Selection::along(put_name, Access::layout(target), along, indices, device),
                    values);
}

}  // namespace clave
