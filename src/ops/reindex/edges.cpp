// pad and roll: the positions beyond an axis's ends are brought back inside.

#include "core/fail.hpp"
#include "ops/reindex/positions.hpp"
#include "runtime/context.hpp"
#include "types/structs.hpp"

#include <algorithm>

namespace clave {
namespace detail {
namespace {

constexpr std::string_view pad_name = "pad";

/// One axis that gains items.
struct Padding {
    int axis;
    std::uint64_t before;
    std::uint64_t length;
    std::uint64_t after;

    std::uint64_t total() const { return before + length + after; }
    Positions positions(const Node& array, std::int64_t first) const {
        return {array.device, array.shape().rank() - 1 - axis, total(), first, total() + 2 * length};
    }
    /// Counted from the array's first item.
    Positions positions(const Node& array) const {
        return positions(array, -static_cast<std::int64_t>(before));
    }
};

std::vector<Padding> paddings_of(const Shape& shape, const PadWidths& widths) {
    const auto& pairs = widths.pairs;
    if (pairs.size() != 1 && std::ssize(pairs) != shape.rank())
        fail("pad: shape {} takes one pair of widths or one for each axis, not {}", shape, pairs.size());
    std::vector<Padding> paddings;
    for (int axis = 0; axis < shape.rank(); ++axis) {
        const auto [before, after] = pairs[pairs.size() == 1 ? 0 : axis];
        if (before < 0 || after < 0) fail("pad: a width is 0 or more, not {}", std::min(before, after));
        const Padding padding{axis, static_cast<std::uint64_t>(before), shape[axis],
                              static_cast<std::uint64_t>(after)};
        if (extent_sum(pad_name, extent_sum(pad_name, padding.before, padding.length), padding.after) !=
            padding.length)
            paddings.push_back(padding);
    }
    return paddings;
}

NodePtr source_of_padding(const Node& array, const Padding& padding, PadMode mode) {
    const std::uint64_t length = padding.length;
    if (mode == PadMode::constant || mode == PadMode::edge || length == 1)
        return padding.positions(array).within("_clamp", length);
    const bool wraps = mode == PadMode::wrap;
    const std::string_view function = wraps ? "_wrap" : (mode == PadMode::reflect ? "_reflect" : "_mirror");
    const std::uint64_t turn = mode == PadMode::reflect ? length - 1 : length;
    if (std::max(padding.before, padding.after) <= turn)
        return padding.positions(array).within(function, length);
    const std::uint64_t period = wraps ? turn : 2 * turn;
    const auto first = static_cast<std::int64_t>(period - padding.before % period);
    return padding.positions(array, first).remainder(period).within(function, length);
}

NodePtr padded(const NodePtr& array, std::span<const Padding> paddings, PadMode mode) {
    Shape shape = array->shape();
    std::vector<AxisSource> sources;
    for (const Padding& padding : paddings) {
        if (padding.length == 0 && mode != PadMode::constant)
            fail("pad: axis {} of shape {} has no items to repeat; use the mode 'constant'", padding.axis,
                 array->shape());
        shape = with_extent(shape, padding.axis, padding.total());
        sources.push_back({padding.axis, source_of_padding(*array, padding, mode)});
    }
    return array->shape().size() == 0 ? zeros_like(*array, shape) : looked_up(array, sources);
}

NodePtr checked_value(const Node& array, const AnyExpr& value) {
    const NodePtr& node = node_of(value, pad_name);
    if (!node->is_plain_number) {
        require_same_device(pad_name, array.device, node->device);
        if (node->shape().rank() != 0) fail("pad: the value is one item, not of shape {}", node->shape());
        if (!widens(*node, array.dtype))
            fail("pad: a value of {} does not fit an array of {}; cast it first", node->dtype, array.dtype);
    }
    return with_strength(cast_node(node, array.dtype, pad_name), array.strength);
}

}  // namespace

// As in NumPy, a corner has the value of its last axis.
AnyExpr pad_with(const AnyExpr& a, const PadWidths& widths, std::span<const AnyExpr> values) {
    const NodePtr& array = array_node(a, pad_name);
    std::vector<NodePtr> items;
    for (const AnyExpr& value : values) items.push_back(checked_value(*array, value));
    const std::vector<Padding> paddings = paddings_of(array->shape(), widths);
    NodePtr result = padded(array, paddings, PadMode::constant);
    for (const Padding& padding : paddings) {
        const Positions positions = padding.positions(*array);
        const std::size_t first = 2 * static_cast<std::size_t>(padding.axis) % items.size();
        NodePtr outside = items[first];
        if (items.size() > 1) {
            const NodePtr is_before = call_by_name("less", {positions.node(), number_node(0)});
            outside = call_by_name("where", {is_before, outside, items[first + 1]});
        }
        result = call_by_name("where", {positions.within("_is_inside", padding.length), result, outside});
    }
    return make_expr(result);
}

}  // namespace detail

AnyExpr pad(const AnyExpr& a, const PadWidths& widths, PadMode mode) {
    using namespace detail;
    const NodePtr& array = array_node(a, pad_name);
    if (mode == PadMode::constant) return pad(a, widths, make_expr(zeros_like(*array)));
    return make_expr(padded(array, paddings_of(array->shape(), widths), mode));
}

AnyExpr pad(const AnyExpr& a, const PadWidths& widths, const AnyExpr& value) {
    return detail::pad_with(a, widths, {&value, 1});
}

AnyExpr roll(const AnyExpr& a, std::int64_t shift, const std::optional<Axes>& axes) {
    if (axes) return roll(a, std::vector{shift}, *axes);
    const Shape& shape = detail::array_node(a, "roll")->shape();
    return roll(a.reshape(shape.size()), shift, Axis{0}).reshape(shape);
}

AnyExpr roll(const AnyExpr& a, const std::vector<std::int64_t>& shifts, const Axes& axes) {
    using namespace detail;
    const NodePtr& array = array_node(a, "roll");
    const Shape& shape = array->shape();
    const auto named = static_cast<std::size_t>(axes.end() - axes.begin());
    if (shifts.size() != named && shifts.size() != 1 && named != 1)
        fail("roll: {} shifts do not go with {} axes", shifts.size(), named);
    // Shifts along one axis add up.
    std::array<std::uint64_t, Shape::max_rank> totals{};
    for (std::size_t i = 0; i < (named == 1 ? shifts.size() : named); ++i) {
        const int axis = axis_in(shape, axes.begin()[i % named], "roll");
        const auto length = std::max<std::int64_t>(static_cast<std::int64_t>(shape[axis]), 1);
        const std::int64_t shift = shifts[i % shifts.size()] % length;
        totals[axis] = (totals[axis] + (shift < 0 ? shift + length : shift)) % length;
    }
    std::vector<AxisSource> sources;
    for (int axis = 0; axis < shape.rank(); ++axis) {
        if (totals[axis] == 0) continue;
        const Positions positions(array->device, shape.rank() - 1 - axis, shape[axis],
                                  -static_cast<std::int64_t>(totals[axis]), shape[axis]);
        sources.push_back({axis, positions.within("_wrap", shape[axis])});
    }
    return make_expr(looked_up(array, sources));
}

}  // namespace clave
