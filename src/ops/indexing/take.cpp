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

/// The items at row-major positions. Where no one stride leads through those, each axis gets an index.
Selection flat_selection(const AnyView& target, const AnyExpr& indices) {
    const Layout& layout = Access::layout(target);
    const Layout flat = dense_layout(target.size());
    const std::optional<Layout> vector = compose(flat, layout);
    Selection selection = Selection::along(put_name, vector.value_or(flat), 0, indices, target.device());
    if (vector) return selection;

    // A bad position raises its error and becomes the size, whose first index is bad too, and so is not
    // written.
    const Selection::Index& given = selection.indices[0];
    const AnyExpr position =
        make_expr(from_start(selection, given, given.axis.extent)).cast(ScalarType::int64);
    const Layout digits = dense_layout(layout.shape);
    selection.indices.clear();
    selection.rest.offset = layout.offset;
    for (int axis = 0; axis < layout.shape.rank(); ++axis) {
        const auto extent = static_cast<std::int64_t>(layout.shape[axis]);
        AnyExpr index = AnyExpr::call("floor_divide", {position, digits.strides[axis]});
        if (axis != 0) index = AnyExpr::call("remainder", {index, extent});
        selection.indices.push_back({index, {extent, layout.strides[axis]}, axis != 0});
    }
    return selection;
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
    // As in NumPy, one item counts as a vector.
    const AnyExpr array = axis && a.shape().rank() != 0 ? a : a.reshape(a.shape().size());
    const int along = axis_in(array.shape(), axis.value_or(Axis{}), name);
    return read_selection(array,
                          Selection::along(name, dense_layout(array.shape()), along, indices, a.device()));
}

void put(const AnyView& target, const AnyExpr& indices, const AnyExpr& values, std::optional<Axis> axis) {
    using namespace detail;
    const Device& device = writable_storage_of(target, put_name).device();
    if (!axis)
        return write_selection(target, flat_selection(target, indices),
                               values_in_turn(values, indices.shape()));
    const int along = axis_in(target.shape(), *axis, put_name);
    write_selection(target, Selection::along(put_name, Access::layout(target), along, indices, device),
                    values);
}

}  // namespace clave
