// Views of views: arithmetic on layouts, with no work on the device.

#include <clave/any_array.hpp>

#include "array/storage.hpp"
#include "core/fail.hpp"

#include <algorithm>
#include <array>

namespace clave {

using detail::fail;

namespace {

int position_of(Axis axis, const Shape& shape, std::string_view operation) {
    if (axis.index < -shape.rank() || axis.index >= shape.rank())
        fail("{}: shape {} has no axis {}", operation, shape, axis.index);
    return axis.index < 0 ? axis.index + shape.rank() : axis.index;
}

}  // namespace

AnyView::AnyView(AnyArray& array) : AnyView(array.settled()) {}

AnyView::AnyView(AnyArray&& array) : AnyView(array.settled()) {}

AnyView::AnyView(const AnyArray& array) : AnyView(array.settled()) { writable_ = false; }

Device AnyView::device() const { return storage_ ? storage_->device() : Device(); }

bool AnyView::is_contiguous() const noexcept { return detail::is_dense(layout_); }

AnyView AnyView::as_const() const {
    AnyView view = *this;
    view.writable_ = false;
    return view;
}

AnyView AnyView::slice(Index begin, Index end, Index step, Axis axis) const {
    const int along = position_of(axis, shape(), "slice");
    const auto extent = static_cast<std::int64_t>(shape()[along]);
    const std::int64_t first = begin.value();
    const std::int64_t stop = end.value();
    const std::int64_t stride = step.value();
    if (stride == 0) fail("slice: the step is 0");
    const bool inside = stride > 0 ? 0 <= first && first <= stop && stop <= extent
                                   : -1 <= stop && stop <= first && first < extent;
    if (!inside) {
        fail("slice: {} to {} in steps of {} does not lie within axis {} of shape {}", first, stop, stride,
             along, shape());
    }
    const std::int64_t count = first == stop ? 0 : (stop - first - (stride > 0 ? 1 : -1)) / stride + 1;

    AnyView view = *this;
    view.layout_.shape = detail::with_extent(shape(), along, static_cast<std::uint64_t>(count));
    if (count > 0) view.layout_.offset += first * layout_.strides[along];
    if (count > 1) view.layout_.strides[along] *= stride;
    return view;
}

AnyView AnyView::reshape(const Shape& new_shape) const {
    if (new_shape.size() != size()) {
        fail("reshape: shape {} has {} items, but {} has {}", shape(), size(), new_shape, new_shape.size());
    }
    AnyView view = *this;
    view.layout_ = detail::dense_layout(new_shape, layout_.offset);
    if (is_contiguous()) return view;

    // Axes of one item come and go without moving any other.
    int from = 0;
    for (int axis = 0; axis < new_shape.rank(); ++axis) {
        if (new_shape[axis] == 1) continue;
        while (shape()[from] == 1) ++from;
        if (shape()[from] != new_shape[axis])
            fail("reshape: the view of shape {} is not contiguous; clone() it first", shape());
        view.layout_.strides[axis] = layout_.strides[from++];
    }
    return view;
}

AnyView AnyView::transpose() const {
    std::array<std::uint64_t, Shape::max_rank> extents{};
    const auto end = std::reverse_copy(shape().begin(), shape().end(), extents.begin());
    AnyView view = *this;
    view.layout_.shape = Shape(std::span(extents.begin(), end));
    std::reverse(view.layout_.strides, view.layout_.strides + shape().rank());
    return view;
}

AnyView AnyView::transpose(Axis first, Axis second) const {
    const int i = position_of(first, shape(), "transpose");
    const int j = position_of(second, shape(), "transpose");
    AnyView view = *this;
    view.layout_.shape = detail::with_extent(detail::with_extent(shape(), i, shape()[j]), j, shape()[i]);
    std::swap(view.layout_.strides[i], view.layout_.strides[j]);
    return view;
}

AnyView AnyView::as(DType new_dtype) const {
    AnyView view = *this;
    view.dtype_ = new_dtype;
    if (new_dtype.size() == dtype_.size()) return view;

    const auto refuse = [&](std::string_view reason) {
        fail("as: cannot see {} of shape {} as {}: {}", dtype_, shape(), new_dtype, reason);
    };
    const auto rescale = [&](std::int64_t items, std::string_view what) {
        const std::int64_t bytes = items * static_cast<std::int64_t>(dtype_.size());
        const auto item_size = static_cast<std::int64_t>(new_dtype.size());
        if (bytes % item_size != 0) {
            refuse(fmt::format("{} is {} bytes, which is not a multiple of {}", what, bytes, item_size));
        }
        return bytes / item_size;
    };
    const int last = shape().rank() - 1;
    if (last < 0) refuse("rank 0 has no axis to take up the difference in size");
    if (size() != 0 && shape()[last] > 1 && layout_.strides[last] != 1)
        refuse("the last axis is not contiguous");

    const std::int64_t extent = rescale(static_cast<std::int64_t>(shape()[last]), "the last axis");
    view.layout_ =
        detail::dense_layout(detail::with_extent(shape(), last, static_cast<std::uint64_t>(extent)));
    if (size() == 0) return view;
    view.layout_.offset = rescale(layout_.offset, "the view's offset");
    for (int axis = 0; axis < last; ++axis) {
        if (shape()[axis] > 1) view.layout_.strides[axis] = rescale(layout_.strides[axis], "a stride");
    }
    return view;
}

}  // namespace clave
