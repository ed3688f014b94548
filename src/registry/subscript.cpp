#include "registry/subscript.hpp"

#include "graph/build.hpp"
#include "ops/checks.hpp"
#include "runtime/recording.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

/// Python counts a negative bound from the end, and clips one that is outside.
Layout with_slice(const Layout& layout, int axis, const clave::Slice& slice) {
    const auto extent = static_cast<std::int64_t>(layout.shape[axis]);
    const std::int64_t step = std::max(slice.step.value_or(1), -INT64_MAX);
    const std::int64_t low = step < 0 ? -1 : 0;
    const auto bound = [&](std::optional<std::int64_t> given, bool at_start) {
        if (!given) return (step > 0) == at_start ? low : low + extent;
        return std::clamp(*given < 0 ? *given + extent : *given, low, low + extent);
    };
    const std::int64_t first = bound(slice.start, true);
    const std::int64_t stop = bound(slice.stop, false);
    return sliced(layout, first, step > 0 ? std::max(first, stop) : std::min(first, stop), step, Axis{axis});
}

std::int64_t position_along(const Shape& shape, int axis, const Value& index) {
    const std::optional<Number> number = number_in(index);
    if (!number || !number->dtype().is_integer()) {
        fail<SubscriptError>(
            "an index is a whole number, not {}{}; a subscript has integers, slices, None, ... and arrays",
            number && number->dtype().is_float() ? "the float " : "", describe(index));
    }
    const auto extent = static_cast<std::int64_t>(shape[axis]);
    const std::int64_t position = integer_in(*number).value_or(INT64_MAX);
    if (position < -extent || position >= extent)
        fail<SubscriptError>("index {} is outside axis {} of shape {}", *number, axis, shape);
    return position < 0 ? position + extent : position;
}

/// Nothing for any other key. An integer of rank 0 is read on the host, where that can be done.
std::optional<AnyExpr> array_in(const Arguments& given, const Value& key) {
    const auto* number = key.get_if<Number>();
    if (number != nullptr ? number->dtype() != ScalarType::boolean : !has_items(key)) return std::nullopt;
    AnyExpr array = given.indices_of(key);
    if (array.dtype() == ScalarType::boolean) return array;
    if (array.shape().rank() == 0 && (Recording::current() == nullptr || !given.operand_of(key).device()))
        return std::nullopt;
    if (!array.dtype().is_integer())
        fail<SubscriptError>("subscript: indices must be integers or bools, not {}; cast them first",
                             array.dtype());
    return array;
}

/// Some of a layout's axes, from its first item.
Layout axes_of(const Layout& layout, int first, int count) {
    Layout part{Shape(std::span(layout.shape.begin() + first, count))};
    std::copy_n(layout.strides + first, count, part.strides);
    return part;
}

/// Of the items that a mask picks among some axes.
Selection::Index positions_in_mask(const AnyExpr& mask, const Layout& axes, std::int64_t& offset) {
    const std::optional<Layout> merged = compose(dense_layout(axes.shape.size()), axes);
    const Layout line = merged ? *merged : span_of(axes);
    Layout places = merged ? dense_layout(axes.shape) : axes;
    places.offset = -line.offset;
    offset += line.offset;
    const AnyExpr all = make_expr(position_node(mask.device(), places, ScalarType::int64));
    return {call("compress", {mask, all})[0].expr(),
            {static_cast<std::int64_t>(line.shape.size()), line.strides[0]},
            true};
}

}  // namespace

Subscript::Subscript(const Arguments& given, const Layout& layout) {
    const Shape& shape = layout.shape;
    const std::span<const Value> keys = given.rest();
    RecycledVector<std::optional<AnyExpr>> arrays;
    arrays.reserve(keys.size());
    const auto axes_for = [&](std::size_t key) {
        if (arrays[key] && arrays[key]->dtype() == ScalarType::boolean) return arrays[key]->shape().rank();
        return keys[key].is<Value::None>() || keys[key].is<Ellipsis>() ? 0 : 1;
    };
    int indexed = 0;
    for (const Value& key : keys) {
        arrays.push_back(array_in(given, key));
        indexed += axes_for(arrays.size() - 1);
    }
    if (indexed > shape.rank())
        fail<SubscriptError>("shape {} takes at most {} indices, not {}", shape, shape.rank(), indexed);
    if (std::ranges::count_if(keys, &Value::is<Ellipsis>) > 1)
        fail<SubscriptError>("a subscript can have only one ...");

    Layout cut = layout;
    RecycledVector<std::uint64_t> extents;
    RecycledVector<std::int64_t> strides;
    extents.reserve(Shape::max_rank);
    strides.reserve(Shape::max_rank);
    int axis = 0;
    const auto keep = [&](int axes) {
        for (; axes > 0; --axes, ++axis) {
            extents.push_back(cut.shape[axis]);
            strides.push_back(cut.strides[axis]);
        }
    };
    std::optional<std::size_t> last_index;
    for (std::size_t key = 0; key < keys.size(); ++key) {
        if (keys[key].is<Value::None>()) {
            extents.push_back(1);
            strides.push_back(0);
        } else if (keys[key].is<Ellipsis>()) {
            keep(shape.rank() - indexed);
        } else if (const auto* slice = keys[key].get_if<clave::Slice>()) {
            cut = with_slice(cut, axis, *slice);
            keep(1);
        } else {
            // Arrays and integers that stand together leave their axes there, and else at the front.
            if (!last_index) place_ = static_cast<int>(extents.size());
            if (std::exchange(last_index, key).value_or(key - 1) != key - 1) place_ = 0;
            if (arrays[key]) {
                Array& array =
                    arrays_.emplace_back(Array{*arrays[key], axes_of(layout, axis, axes_for(key))});
                if (array.items.dtype() == ScalarType::boolean) {
                    // As in NumPy, a mask's empty axis suits any.
                    const auto suits = [](std::uint64_t own, std::uint64_t wanted) {
                        return own == wanted || own == 0;
                    };
                    if (!std::ranges::equal(array.items.shape(), array.axes.shape, suits))
                        fail<SubscriptError>("a mask at axis {} of shape {} must have shape {}, not {}", axis,
                                             shape, array.axes.shape, array.items.shape());
                    array.axes.shape = array.items.shape();
                }
            } else {
                cut.offset += position_along(shape, axis, keys[key]) * cut.strides[axis];
            }
            axis += axes_for(key);
        }
    }
    keep(shape.rank() - axis);
    rest_ = {Shape(extents), {}, cut.offset};
    std::ranges::copy(strides, rest_.strides);
}

Layout Subscript::with_masked_axes() const {
    const Layout& masked = arrays_.at(0).axes;
    std::vector<std::uint64_t> extents(rest_.shape.begin(), rest_.shape.end());
    std::vector<std::int64_t> strides(rest_.strides, rest_.strides + rest_.shape.rank());
    extents.insert(extents.begin() + place_, masked.shape.begin(), masked.shape.end());
    strides.insert(strides.begin() + place_, masked.strides, masked.strides + masked.shape.rank());
    Layout layout{Shape(extents), {}, rest_.offset};
    std::ranges::copy(strides, layout.strides);
    return layout;
}

Selection Subscript::selection() const {
    const auto is_mask = [](const Array& array) { return array.items.dtype() == ScalarType::boolean; };
    if (std::ranges::any_of(arrays_, is_mask)) Recording::forbid(counting_a_mask);
    Selection selection{"subscript", {}, {}, rest_, place_};
    for (const auto& [items, axes] : arrays_) {
        selection.indices.push_back(
            items.dtype() == ScalarType::boolean
                ? positions_in_mask(items, axes, selection.rest.offset)
                : Selection::Index{items, {static_cast<std::int64_t>(axes.shape[0]), axes.strides[0]}});
        const Shape& own = selection.indices.back().items.shape();
        const std::optional<Shape> both = broadcast_shapes(selection.picked, own);
        if (!both)
            fail<SubscriptError>("subscript: indices of shapes {} and {} do not broadcast", selection.picked,
                                 own);
        selection.picked = *both;
    }
    if (Recording::current() != nullptr || selection.picked.size() == 0) return selection;
    for (Selection::Index& index : selection.indices) {
        if (!std::exchange(index.is_inside, true))
            require_inside("subscript", index.items, index.axis.extent);
    }
    return selection;
}

}  // namespace clave::detail
