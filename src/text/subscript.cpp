#include "core/access.hpp"
#include "core/fail.hpp"
#include "text/value.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

/// Python counts a negative bound from the end, and clips one that is outside.
AnyView take_slice(const AnyView& view, int axis, const Slice& slice) {
    const auto extent = static_cast<std::int64_t>(view.shape()[axis]);
    const std::int64_t step = std::max(slice[2].value_or(1), -INT64_MAX);
    const std::int64_t low = step < 0 ? -1 : 0;
    const auto bound = [&](std::optional<std::int64_t> given, bool at_start) {
        if (!given) return (step > 0) == at_start ? low : low + extent;
        return std::clamp(*given < 0 ? *given + extent : *given, low, low + extent);
    };
    const std::int64_t first = bound(slice[0], true);
    const std::int64_t stop = bound(slice[1], false);
    return view.slice(first, step > 0 ? std::max(first, stop) : std::min(first, stop), step, Axis{axis});
}

}  // namespace

AnyView subscript(const AnyView& view, std::span<const Value> indices) {
    const auto count = [&indices]<class T>(T /*kind*/) {
        return static_cast<int>(std::count_if(indices.begin(), indices.end(), [](const Value& index) {
            return std::holds_alternative<T>(index);
        }));
    };
    const Shape& shape = view.shape();
    const int given = static_cast<int>(indices.size()) - count(None()) - count(Ellipsis());
    if (given > shape.rank()) fail("shape {} takes at most {} indices, not {}", shape, shape.rank(), given);
    if (count(Ellipsis()) > 1) fail("an index can have only one ...");

    AnyView result = view;
    std::vector<std::uint64_t> extents;
    std::vector<std::int64_t> strides;
    int axis = 0;
    const auto keep = [&](int axes) {
        for (const int end = axis + axes; axis < end; ++axis) {
            extents.push_back(result.shape()[axis]);
            strides.push_back(Access::layout(result).strides[axis]);
        }
    };
    for (const Value& index : indices) {
        if (std::holds_alternative<None>(index)) {
            extents.push_back(1);
            strides.push_back(0);
        } else if (std::holds_alternative<Ellipsis>(index)) {
            keep(shape.rank() - given);
        } else if (const auto* slice = std::get_if<Slice>(&index)) {
            result = take_slice(result, axis, *slice);
            keep(1);
        } else {
            // NumPy takes a bool for a mask.
            const auto* number = std::get_if<Number>(&index);
            if (number != nullptr && number->dtype() == ScalarType::boolean)
                fail("an index is a whole number, not a bool");
            const std::int64_t position = to_integer(index, "an index");
            const auto extent = static_cast<std::int64_t>(shape[axis]);
            if (position < -extent || position >= extent)
                fail("index {} is outside axis {} of shape {}", position, axis, shape);
            const std::int64_t first = position < 0 ? position + extent : position;
            result = result.slice(first, first + 1, 1, Axis{axis++});
        }
    }
    keep(shape.rank() - axis);
    Access::layout(result).shape = Shape(extents);
    std::copy(strides.begin(), strides.end(), Access::layout(result).strides);
    return result;
}

}  // namespace clave::detail
