// Views of views: arithmetic on layouts, with no work on the device.

#include <clave/any_array.hpp>

#include "array/storage.hpp"
#include "core/fail.hpp"

namespace clave {

using detail::fail;
using detail::with_layout;

AnyView::AnyView(AnyArray& array) : AnyView(array.settled()) {}

AnyView::AnyView(AnyArray&& array) : AnyView(array.settled()) {}

AnyView::AnyView(const AnyArray& array) : AnyView(array.settled()) { writable_ = false; }

Device AnyView::device() const { return storage_ ? storage_->device() : Device(); }

bool AnyView::is_contiguous() const noexcept { return detail::is_dense(layout_); }

bool AnyView::is_pending() const noexcept { return storage_ && storage_->is_pending(); }

AnyView AnyView::as_const() const {
    AnyView view = *this;
    view.writable_ = false;
    return view;
}

AnyView AnyView::slice(Index begin, Index end, Index step, Axis axis) const {
    return with_layout(*this, detail::sliced(layout_, begin.value(), end.value(), step.value(), axis));
}

AnyView AnyView::reshape(const NewShape& new_shape) const {
    const Shape fitted = new_shape.fitted_to(shape());
    if (is_contiguous()) return with_layout(*this, detail::dense_layout(fitted, layout_.offset));
    const std::optional<detail::Layout> layout = detail::compose(detail::dense_layout(fitted), layout_);
    if (!layout) fail("reshape: the view of shape {} is not contiguous; clone() it first", shape());
    return with_layout(*this, *layout);
}

AnyView AnyView::transpose() const { return with_layout(*this, detail::transposed(layout_)); }

AnyView AnyView::transpose(Axis first, Axis second) const {
    return with_layout(*this, detail::transposed(layout_, first, second));
}

AnyView AnyView::as(DType new_dtype) const {
    // Pending items are known only in their own type, and complex ones by their parts.
    const bool is_part = dtype_.is_complex() && new_dtype == detail::part_type(dtype_.scalar());
    if (storage_ && !is_part && (new_dtype != dtype_ || !dtype_.is_number())) detail::storage_of(*this, "as");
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
