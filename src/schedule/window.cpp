#include "schedule/window.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

bool same_layout(const Layout& a, const Layout& b) {
    return a.shape == b.shape && a.offset == b.offset && std::ranges::equal(a.strides, b.strides);
}

}  // namespace

Layout normalized(const Layout& layout, bool keeps_repeats) {
    std::array<std::uint64_t, Shape::max_rank> extents{};
    Layout result{{}, {}, layout.offset};
    std::size_t rank = 0;
    for (int axis = 0; axis < layout.shape.rank(); ++axis) {
        const std::uint64_t extent =
            layout.strides[axis] != 0 || keeps_repeats ? layout.shape.begin()[axis] : 1;
        if (extent == 1 && rank == 0) continue;
        extents[rank] = extent;
        result.strides[rank++] = extent == 1 ? 0 : layout.strides[axis];
    }
    const bool is_same =
        std::equal(extents.data(), extents.data() + rank, layout.shape.begin(), layout.shape.end());
    result.shape = is_same ? layout.shape : Shape(std::span(extents).first(rank));
    return result;
}

Layout whole_window(const Shape& shape) { return normalized(dense_layout(shape)); }

bool is_reshape(const Layout& layout, const Shape& shape) {
    return layout.shape.size() == shape.size() && is_dense(layout);
}

bool is_squeeze(const Layout& layout, const Shape& shape) {
    const auto moving = [](const Shape& of) {
        std::array<std::uint64_t, Shape::max_rank> extents{};
        std::remove_copy(of.begin(), of.end(), extents.begin(), 1);
        return extents;
    };
    return is_dense(layout) && moving(layout.shape) == moving(shape);
}

Shape Window::shape() const {
    Shape all = layout.shape;
    for (const Index& index : indices) all = broadcast_shapes(all, index.shape).value();
    return all;
}

IndexedAxes Window::indexed_axes() const {
    IndexedAxes axes;
    for (const Index& index : indices) axes.push_back(index.axis);
    return axes;
}

std::optional<Window> Window::through(const Layout& inner) const {
    IndexedAxes axes = indexed_axes();
    const std::optional<Layout> both = compose(layout, inner, axes.span());
    if (!both) return std::nullopt;
    Window result{*both, indices, nesting};
    for (std::size_t i = 0; i < indices.size(); ++i) result.indices[i].axis = axes.span()[i];
    return result;
}

Window Window::normalized(bool keeps_checks) const {
    Window result{detail::normalized(layout), indices};
    std::erase_if(result.indices, [keeps_checks](const Index& index) {
        return index.axis.stride == 0 && !(keeps_checks && index.is_checked);
    });
    if (!result.indices.empty()) result.nesting = nesting;
    return result;
}

bool Window::is_same(const Window& other) const {
    return same_layout(layout, other.layout) && indices == other.indices;
}

bool Window::is_all_of(const Shape& shape) const {
    return indices.empty() && same_layout(layout, whole_window(shape));
}

bool Window::keeps_checks_in(std::span<const Window> parts) const {
    for (std::size_t i = 0; i < indices.size(); ++i) {
        const auto moves = [i](const Window& part) { return part.indices[i].axis.stride != 0; };
        if (indices[i].is_checked && std::ranges::none_of(parts, moves)) return false;
    }
    return true;
}

}  // namespace clave::detail
