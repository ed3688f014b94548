#include "core/fail.hpp"
#include "ops/reindex/positions.hpp"

namespace clave {

detail::Layout detail::flipped(Layout layout, const std::optional<Axes>& axes) {
    unsigned named = axes ? 0 : ~0U;
    for (const Axis axis : axes.value_or(Axes())) {
        const unsigned bit = 1U << axis_in(layout.shape, axis, "flip");
        if ((named & bit) != 0) fail("flip: axis {} is named twice", axis.index);
        named |= bit;
    }
    for (int axis = 0; axis < layout.shape.rank() && layout.shape.size() != 0; ++axis) {
        if ((named >> axis & 1U) == 0) continue;
        layout.offset += static_cast<std::int64_t>(layout.shape[axis] - 1) * layout.strides[axis];
        layout.strides[axis] = -layout.strides[axis];
    }
    return layout;
}

AnyExpr flip(const AnyExpr& a, const std::optional<Axes>& axes) {
    using namespace detail;
    const NodePtr& array = array_node(a, "flip");
    return make_expr(reindex_node(array, flipped(dense_layout(array->shape()), axes), "flip"));
}

}  // namespace clave
