// NumPy's subscripts, to read and to assign. Integers, slices, None and ... reindex; one array gathers or
// selects.

#include "registry/entry.hpp"
#include "registry/reindex.hpp"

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
    // NumPy takes a bool for a mask.
    if (!number || !number->dtype().is_integer()) {
        const bool is_bool = number && !number->dtype().is_inexact();
        fail<SubscriptError>(
            "an index is a whole number, not {}; a subscript has integers, slices, None and ..., or is one "
            "array",
            is_bool ? "a bool" : fmt::format("{}{}", number ? "the float " : "", describe(index)));
    }
    const auto extent = static_cast<std::int64_t>(shape[axis]);
    const std::int64_t position = integer_in(*number).value_or(INT64_MAX);
    if (position < -extent || position >= extent)
        fail<SubscriptError>("index {} is outside axis {} of shape {}", *number, axis, shape);
    return position < 0 ? position + extent : position;
}

/// NumPy's basic indexing.
Layout subscripted(const Layout& layout, std::span<const Value> indices) {
    const Shape& shape = layout.shape;
    const auto ellipses = std::ranges::count_if(indices, &Value::is<Ellipsis>);
    const auto given =
        std::ssize(indices) - ellipses - std::ranges::count_if(indices, &Value::is<Value::None>);
    if (given > shape.rank())
        fail<SubscriptError>("shape {} takes at most {} indices, not {}", shape, shape.rank(), given);
    if (ellipses > 1) fail<SubscriptError>("a subscript can have only one ...");

    Layout cut = layout;
    RecycledVector<std::uint64_t> extents;
    RecycledVector<std::int64_t> strides;
    int axis = 0;
    extents.reserve(Shape::max_rank);
    strides.reserve(Shape::max_rank);
    const auto keep = [&](std::int64_t axes) {
        for (; axes > 0; --axes, ++axis) {
            extents.push_back(cut.shape[axis]);
            strides.push_back(cut.strides[axis]);
        }
    };
    for (const Value& index : indices) {
        if (index.is<Value::None>()) {
            extents.push_back(1);
            strides.push_back(0);
        } else if (index.is<Ellipsis>()) {
            keep(shape.rank() - given);
        } else if (const auto* slice = index.get_if<clave::Slice>()) {
            cut = with_slice(cut, axis, *slice);
            keep(1);
        } else {
            cut.offset += position_along(shape, axis, index) * cut.strides[axis];
            ++axis;
        }
    }
    keep(shape.rank() - axis);
    Layout result{Shape(extents), {}, cut.offset};
    std::ranges::copy(strides, result.strides);
    return result;
}

/// The array that is all of a subscript.
struct Selector {
    AnyExpr array;
    bool is_item_mask;  ///< else it picks rows

    /// Of the rows or the items that it picks.
    AnyExpr positions() const {
        if (array.dtype() != ScalarType::boolean) return array;
        return call("compress", {array, AnyExpr::iota(array.device(), ScalarType::int64, array.shape())})[0]
            .expr();
    }
};

std::optional<Selector> selector_of(const Arguments& given, const Shape& shape) {
    if (given.rest().size() != 1 || !has_items(given.rest()[0])) return std::nullopt;
    const Value& index = given.rest()[0];
    if (shape_of(index).rank() == 0 && (shape.rank() != 0 || !given.operand_of(index).device()))
        return std::nullopt;
    AnyExpr array = given.indices_of(index);
    const bool is_mask = array.dtype() == ScalarType::boolean;
    if (is_mask && array.shape() != shape && (shape.rank() == 0 || array.shape() != Shape(shape[0]))) {
        fail<SubscriptError>("a mask for shape {} has that shape or an item for each row, not shape {}",
                             shape, array.shape());
    }
    const bool is_item_mask = is_mask && array.shape() == shape;
    return Selector{std::move(array), is_item_mask};
}

/// Calls `gather` or `scatter`, whose refusals are then the subscript's.
Value call_with_rows(std::string_view name, std::vector<Value> arguments) {
    try {
        return call(name, std::move(arguments))[0];
    } catch (const UsageError& error) {
        throw SubscriptError(error.what());
    }
}

Value read_subscript(const Arguments& given) {
    require_dense(given["a"]);
    const std::optional<Selector> selector = selector_of(given, shape_of(given["a"]));
    if (!selector) {
        return reindexed_value(given, given["a"],
                               [&](const Layout& layout) { return subscripted(layout, given.rest()); });
    }
    if (selector->is_item_mask) return call("compress", {selector->array, given.array("a")})[0];
    return call_with_rows("gather", {given.array("a"), selector->positions()});
}

void assign_masked(const AnyView& target, const Selector& mask, const AnyExpr& items) {
    if (items.shape().rank() == 0 && target.dtype().is_number())
        return target.assign(AnyExpr::call("where", {mask.array, items.cast(target.dtype()), target}));
    const bool is_flat = target.is_contiguous() || target.shape().rank() == 1;
    const AnyView dense = is_flat ? target : AnyView(target.clone());
    call("scatter", {dense.reshape({target.size()}), mask.positions(), items});
    if (!is_flat) target.assign(dense);
}

Value assign_subscript(Arguments& given) {
    AnyView target = given.updated("target");
    AnyExpr items = given.stored_as("value", target.dtype());
    const std::optional<Selector> selector = selector_of(given, target.shape());
    if (!selector) {
        const AnyView part = with_layout(target, subscripted(Access::layout(target), given.rest()));
        given.release();
        part.assign(std::move(items));
    } else if (selector->is_item_mask) {
        assign_masked(target, *selector, items);
    } else {
        call_with_rows("scatter", {target, selector->positions(), std::move(items)});
    }
    return target;
}

const Entry subscript_entries[] = {
    {{"subscript", "a, *indices",
      "`a[indices]`: integers, slices, None and ..., or one array of rows or bools.",
      Operation::Kind::reindex},
     read_subscript},
    {{"assign", "&target, value, *indices", "`target[indices] = value`, which broadcasts."},
     assign_subscript},
};

}  // namespace
}  // namespace clave::detail
