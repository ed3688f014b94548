#include "core/layout.hpp"

#include "core/fail.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace clave::detail {
namespace {

using ExtentList = std::array<std::uint64_t, Shape::max_rank>;

std::int64_t extent_of(const Layout& layout, int axis) {
    return static_cast<std::int64_t>(layout.shape.begin()[axis]);
}

}  // namespace

Layout dense_layout(const Shape& shape, std::int64_t offset) {
    Layout layout{shape, {}, offset};
    std::int64_t stride = 1;
    for (int axis = shape.rank() - 1; axis >= 0; --axis) {
        layout.strides[axis] = stride;
        stride *= std::max<std::int64_t>(extent_of(layout, axis), 1);
    }
    return layout;
}

bool is_dense(const Layout& layout) {
    if (layout.shape.size() == 0) return true;
    std::int64_t stride = 1;
    for (int axis = layout.shape.rank() - 1; axis >= 0; --axis) {
        if (extent_of(layout, axis) != 1 && layout.strides[axis] != stride) return false;
        stride *= extent_of(layout, axis);
    }
    return true;
}

std::uint64_t distinct_items(const Layout& layout) {
    if (layout.shape.size() == 0) return 0;
    std::uint64_t count = 1;
    for (int axis = 0; axis < layout.shape.rank(); ++axis) {
        if (layout.strides[axis] != 0) count *= layout.shape[axis];
    }
    return count;
}

std::optional<Shape> broadcast_shapes(const Shape& a, const Shape& b) {
    if (a == b) return a;
    const Shape& longer = a.rank() < b.rank() ? b : a;
    const Shape& shorter = a.rank() < b.rank() ? a : b;
    ExtentList extents{};
    std::copy(longer.begin(), longer.end(), extents.begin());
    auto axis = static_cast<std::size_t>(longer.rank() - shorter.rank());
    for (const std::uint64_t extent : shorter) {
        std::uint64_t& met = extents[axis++];
        if (met != extent && met != 1 && extent != 1) return std::nullopt;
        if (met == 1) met = extent;
    }
    return Shape(std::span(extents.data(), axis));
}

Layout broadcast_layout(const Layout& layout, const Shape& shape) {
    Layout result{shape, {}, layout.offset};
    const int added = shape.rank() - layout.shape.rank();
    for (int axis = 0; axis < layout.shape.rank(); ++axis) {
        result.strides[added + axis] = extent_of(layout, axis) == 1 ? 0 : layout.strides[axis];
    }
    return result;
}

int axis_in(const Shape& shape, Axis axis, std::string_view operation) {
    if (axis.index < -shape.rank() || axis.index >= shape.rank())
        fail("{}: shape {} has no axis {}", operation, shape, axis.index);
    return axis.index < 0 ? axis.index + shape.rank() : axis.index;
}

Layout sliced(const Layout& layout, std::int64_t first, std::int64_t stop, std::int64_t step, Axis axis) {
    const int along = axis_in(layout.shape, axis, "slice");
    const std::int64_t extent = extent_of(layout, along);
    if (step == 0) fail("slice: the step is 0");
    const bool inside = step > 0 ? 0 <= first && first <= stop && stop <= extent
                                 : -1 <= stop && stop <= first && first < extent;
    if (!inside) {
        fail("slice: {} to {} in steps of {} does not lie within axis {} of shape {}", first, stop, step,
             along, layout.shape);
    }
    const std::int64_t count = first == stop ? 0 : (stop - first - (step > 0 ? 1 : -1)) / step + 1;

    Layout result = layout;
    result.shape = with_extent(layout.shape, along, static_cast<std::uint64_t>(count));
    if (count > 0) result.offset += first * layout.strides[along];
    if (count > 1) result.strides[along] *= step;
    return result;
}

Layout transposed(const Layout& layout) {
    ExtentList extents{};
    auto* const end = std::reverse_copy(layout.shape.begin(), layout.shape.end(), extents.data());
    Layout result{Shape(std::span(extents.data(), end)), {}, layout.offset};
    std::reverse_copy(layout.strides, layout.strides + layout.shape.rank(), result.strides);
    return result;
}

Layout transposed(const Layout& layout, Axis first, Axis second) {
    const int i = axis_in(layout.shape, first, "transpose");
    const int j = axis_in(layout.shape, second, "transpose");
    Layout result = layout;
    result.shape = with_extent(with_extent(layout.shape, i, 1), j, 1);
    result.shape = with_extent(with_extent(result.shape, i, layout.shape[j]), j, layout.shape[i]);
    std::swap(result.strides[i], result.strides[j]);
    return result;
}

// A position is a number whose digits are the layout's axes. If no step of the rule ever carries from one
// digit into the next, each step moves the same distance wherever it is taken.
std::optional<Layout> compose(const Layout& rule, const Layout& layout, std::span<IndexedAxis> indexed) {
    if (rule.shape.size() == 0) return dense_layout(rule.shape, layout.offset);
    struct Digit {
        std::int64_t base, stride, highest;
    };
    std::array<Digit, Shape::max_rank + 1> digits{};  // the lowest first, with axes merged where they can be
    std::size_t count = 0;
    for (int axis = layout.shape.rank() - 1; axis >= 0; --axis) {
        const std::int64_t extent = extent_of(layout, axis);
        if (extent == 1) continue;
        if (count == 0 || digits[count - 1].stride * digits[count - 1].base != layout.strides[axis])
            digits[count++] = {1, layout.strides[axis], 0};
        digits[count - 1].base *= extent;
    }
    const auto move_by = [&](std::int64_t positions, std::int64_t times) {
        std::int64_t distance = 0;
        for (Digit& digit : std::span(digits).first(count)) {
            distance += positions % digit.base * digit.stride;
            digit.highest += positions % digit.base * times;
            positions /= digit.base;
        }
        return distance;
    };

    Layout result{rule.shape, {}, layout.offset};
    std::int64_t lowest = rule.offset;
    const auto new_stride = [&](std::int64_t extent, std::int64_t stride) -> std::int64_t {
        const std::int64_t steps = extent - 1;
        if (steps == 0) return 0;
        const std::int64_t distance = move_by(std::abs(stride), steps);
        if (stride > 0) return distance;
        lowest += steps * stride;
        result.offset += steps * distance;
        return -distance;
    };
    for (int axis = 0; axis < rule.shape.rank(); ++axis)
        result.strides[axis] = new_stride(extent_of(rule, axis), rule.strides[axis]);
    for (IndexedAxis& axis : indexed) axis.stride = new_stride(axis.extent, axis.stride);
    result.offset += move_by(lowest, 1);
    const auto carries = [](const Digit& digit) { return digit.highest >= digit.base; };
    if (std::any_of(digits.data(), digits.data() + count, carries)) return std::nullopt;
    return result;
}

std::int64_t locate(const Layout& layout, std::uint64_t position) {
    std::int64_t place = layout.offset;
    auto rest = static_cast<std::int64_t>(position);
    for (int axis = layout.shape.rank() - 1; axis >= 0; --axis) {
        place += rest % extent_of(layout, axis) * layout.strides[axis];
        rest /= extent_of(layout, axis);
    }
    return place;
}

std::int64_t IndexedAxes::reach() const {
    std::int64_t total = 0;
    for (const IndexedAxis& axis : span()) total += (axis.extent - 1) * std::abs(axis.stride);
    return total;
}

Layout span_of(const Layout& layout, const IndexedAxes& indexed) {
    const ByteRange items = byte_range(layout, 1);
    auto first = static_cast<std::int64_t>(items.begin);
    for (const IndexedAxis& axis : indexed.span())
        first += (axis.extent - 1) * std::min<std::int64_t>(axis.stride, 0);
    return dense_layout(Shape(items.size() + static_cast<std::uint64_t>(indexed.reach())), first);
}

ByteRange byte_range(const Layout& layout, std::size_t item_size) {
    if (layout.shape.size() == 0) return {};
    std::int64_t first = layout.offset;
    std::int64_t last = layout.offset;
    for (int axis = 0; axis < layout.shape.rank(); ++axis) {
        const std::int64_t reach = (extent_of(layout, axis) - 1) * layout.strides[axis];
        (reach < 0 ? first : last) += reach;
    }
    return {static_cast<std::uint64_t>(first) * item_size, static_cast<std::uint64_t>(last + 1) * item_size};
}

Shape with_extent(const Shape& shape, int axis, std::uint64_t extent) {
    ExtentList extents{};
    std::copy(shape.begin(), shape.end(), extents.begin());
    extents.at(static_cast<std::size_t>(axis)) = extent;
    return Shape(std::span(extents.data(), static_cast<std::size_t>(shape.rank())));
}

}  // namespace clave::detail
