// broadcast_to, tile and repeat: items that come several times.

#include <clave/call.hpp>

#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/reindex/positions.hpp"
#include "registry/values.hpp"
#include "runtime/context.hpp"

#include <algorithm>

namespace clave {
namespace detail {
namespace {

[[noreturn]] void refuse_count(const Number& count) { fail("repeat: a count is 0 or more, not {}", count); }

NodePtr repeated_alike(const NodePtr& array, int axis, const Number& count) {
    if (count.to_double() < 0) refuse_count(count);
    const auto times = static_cast<std::uint64_t>(integer_in(count).value_or(INT64_MAX));
    if (times == 1) return array;
    const std::uint64_t extent = extent_product("repeat", array->shape()[axis], times);
    if (extent == 0) return zeros_like(*array, with_extent(array->shape(), axis, 0));
    const Positions positions(array->device, array->shape().rank() - 1 - axis, extent, 0, extent);
    const AxisSource source{axis, positions.quotient(times)};
    return looked_up(array, {&source, 1});
}

/// A position comes from the first item whose run ends after it.
NodePtr repeated_by_counts(const NodePtr& array, int axis, const AnyExpr& counts) {
    const std::uint64_t length = array->shape()[axis];
    require_same_device("repeat", array->device, counts.device());
    if (counts.shape() != Shape(length))
        fail("repeat: an axis of {} items takes one count or one for each, not shape {}", length,
             counts.shape());
    if (length == 0) return array;
    const auto most = static_cast<std::int64_t>(INT64_MAX / 4 / length);  // so that no sum wraps
    if (const std::optional<Offender> bad = first_outside(counts, 0, most)) {
        if (bad->value.to_double() < 0) refuse_count(bad->value);
        fail("repeat: the count {} is too large", bad->value);
    }
    const AnyView ends = AnyArray(call("inclusive_scan", {counts.cast(ScalarType::int64)})[0].expr());
    const auto extent =
        static_cast<std::uint64_t>(to_integer(AnyExpr(ends).at(length - 1), "repeat: the total"));
    const Positions positions(array->device, array->shape().rank() - 1 - axis, extent, 0, extent);
    const AnyExpr from =
        call("searchsorted", {ends, make_expr(positions.node()), std::string("right")})[0].expr();
    const AxisSource source{axis, node_of(from, "repeat")};
    return looked_up(array, {&source, 1});
}

}  // namespace

Layout broadcast_checked(const Layout& layout, const Shape& shape) {
    if (broadcast_shapes(layout.shape, shape) != shape)
        fail("broadcast_to: shape {} does not broadcast to {}", layout.shape, shape);
    return broadcast_layout(layout, shape);
}

}  // namespace detail

AnyExpr broadcast_to(const AnyExpr& a, const Shape& shape) {
    using namespace detail;
    const NodePtr& array = array_node(a, "broadcast_to");
    return make_expr(
        reindex_node(array, broadcast_checked(dense_layout(array->shape()), shape), "broadcast_to"));
}

AnyExpr tile(const AnyExpr& a, const Shape& repeats) {
    using namespace detail;
    const Shape& own = array_node(a, "tile")->shape();
    const int rank = std::max(own.rank(), repeats.rank());
    const auto along = [rank](const Shape& shape, int axis) {
        return axis < rank - shape.rank() ? 1 : shape[axis - (rank - shape.rank())];
    };
    std::vector<std::uint64_t> extents;
    std::vector<AxisSource> sources;
    for (int axis = 0; axis < rank; ++axis) {
        const std::uint64_t length = along(own, axis);
        const std::uint64_t extent =
            extents.emplace_back(extent_product("tile", length, along(repeats, axis)));
        if (length <= 1 || extent <= length) continue;  // broadcasting does it
        const Positions positions(a.device(), rank - 1 - axis, extent, 0, extent);
        sources.push_back({axis - (rank - own.rank()), positions.remainder(length).node()});
    }
    const Shape shape(extents);
    if (shape.size() == 0) return AnyExpr::zeros(a.device(), a.dtype(), shape);
    return broadcast_to(make_expr(looked_up(node_of(a, "tile"), sources)), shape);
}

AnyExpr repeat(const AnyExpr& a, const AnyExpr& counts, std::optional<Axis> axis) {
    using namespace detail;
    constexpr std::string_view name = "repeat";
    const Shape& shape = array_node(a, name)->shape();
    const NodePtr array = node_of(axis && shape.rank() != 0 ? a : a.reshape(shape.size()), name);
    const int along = axis_in(array->shape(), axis.value_or(Axis{}), name);
    if (!counts.dtype().is_integer() && counts.dtype() != ScalarType::boolean)
        fail("repeat: counts must be integers, not {}", counts.dtype());
    if (counts.shape().size() != 1 || counts.shape().rank() > 1)
        return make_expr(repeated_by_counts(array, along, counts));
    return make_expr(
        repeated_alike(array, along, number_in(counts.device() ? counts.reshape(Shape()) : counts).value()));
}

}  // namespace clave
