// The entries that give the same items in another shape or order.

#include "registry/reindex.hpp"

#include "registry/entry.hpp"

#include <fmt/format.h>

namespace clave::detail {
namespace {

Value reshaped(const Arguments& given) {
    NewShape wanted;
    for (const std::int64_t extent : to_integers(given.rest(), "reshape: an extent"))
        wanted.push_back(extent);
    if (const auto* view = given["a"].get_if<AnyView>()) {
        const Layout rule = dense_layout(wanted.fitted_to(view->shape()));
        if (view->is_contiguous() || compose(rule, Access::layout(*view))) return view->reshape(wanted);
    }
    return given.array("a").reshape(wanted);
}

Layout permuted(const Layout& layout, const std::vector<std::int64_t>& order) {
    const Shape& shape = layout.shape;
    Axes axes;
    for (const std::int64_t axis : order) axes.push_back(axis);
    Layout result = layout;
    std::vector<std::uint64_t> extents;
    unsigned named = 0;
    for (const Axis axis : axes) {
        const int from = axis_in(shape, axis, "transpose");
        named |= 1U << from;
        result.strides[extents.size()] = layout.strides[from];
        extents.push_back(shape[from]);
    }
    if (std::ssize(order) != shape.rank() || named + 1 != 1U << shape.rank())
        fail("transpose: ({}) does not name each axis of shape {} once", fmt::join(order, ", "), shape);
    result.shape = Shape(extents);
    return result;
}

Value transposed_value(const Arguments& given) {
    const bool reverses = given.rest().size() <= 1 && !given.has("axes");
    if (const auto* matrix = given["a"].get_if<AnySparseMatrix>(); matrix != nullptr && reverses)
        return matrix->transpose();
    return reindexed_value(given, given["a"], [&](const Layout& layout) {
        return reverses ? transposed(layout)
                        : permuted(layout, to_integers(given.rest(), "transpose: an axis"));
    });
}

Value swapped(const Arguments& given) {
    return reindexed_value(given, given["a"], [&](const Layout& layout) {
        return transposed(layout, given.axis("axis1"), given.axis("axis2"));
    });
}

const Entry reindex_entries[] = {
    {{"reshape", "a, *shape",
      "The items in another shape, in which one extent may be -1. It copies only what no view can show.",
      Operation::Kind::reindex},
     reshaped},
    {{"transpose", "a, *axes", "The axes in this order, or reversed.", Operation::Kind::reindex},
     transposed_value},
    {{"swapaxes", "a, axis1, axis2", "With two axes swapped.", Operation::Kind::reindex}, swapped},
};

}  // namespace
}  // namespace clave::detail
