#include "core/layout.hpp"

#include <algorithm>
#include <array>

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

std::int64_t locate(const Layout& layout, std::uint64_t position) {
    std::int64_t place = layout.offset;
    auto rest = static_cast<std::int64_t>(position);
    for (int axis = layout.shape.rank() - 1; axis >= 0; --axis) {
        place += rest % extent_of(layout, axis) * layout.strides[axis];
        rest /= extent_of(layout, axis);
    }
    return place;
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
