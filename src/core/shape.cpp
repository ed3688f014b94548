#include <clave/shape.hpp>

#include "core/fail.hpp"
#include "core/layout.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clave {

void Axes::push_back(Index index) {
    if (size_ == most) detail::fail("a shape has at most {} axes", most);
    axes_[size_++] = {static_cast<int>(std::clamp<std::int64_t>(index.value(), INT32_MIN, INT32_MAX))};
}

Shape::Shape(std::span<const std::uint64_t> extents) {
    for (const std::uint64_t extent : extents) append(extent);
}

void Shape::append(Index extent) {
    if (extent.value() < 0) detail::fail("a shape cannot have the negative extent {}", extent.value());
    if (rank_ == max_rank) detail::fail("a shape has at most {} axes", max_rank);
    const auto count = static_cast<std::uint64_t>(extent.value());
    extents_[rank_++] = count;

    // Empty axes count as one, so that the strides of an empty array cannot overflow either.
    std::uint64_t span = 1;
    for (const std::uint64_t each : *this) {
        if (__builtin_mul_overflow(span, std::max<std::uint64_t>(each, 1), &span) || span >= INT64_MAX) {
            detail::fail("shape {} is too large: the limit is 2^63 - 2 items", *this);
        }
    }
    size_ *= count;
}

std::uint64_t Shape::operator[](Index axis) const {
    if (axis.value() < 0 || axis.value() >= rank_)
        detail::fail("shape {} has no axis {}", *this, axis.value());
    return extents_[axis.value()];
}

std::string Shape::to_string() const {
    return fmt::format("({}{})", fmt::join(begin(), end(), ", "), rank_ == 1 ? "," : "");
}

void NewShape::push_back(Index extent) {
    const bool is_open = extent.value() == -1;
    if (is_open && open_axis_ >= 0) detail::fail("reshape: only one extent can be -1");
    if (is_open) open_axis_ = known_.rank();
    known_.append(is_open ? Index(1) : extent);
}

Shape NewShape::fitted_to(const Shape& old) const {
    if (open_axis_ < 0) {
        if (known_.size() == old.size()) return known_;
        detail::fail("reshape: shape {} has {} items, but {} has {}", old, old.size(), known_, known_.size());
    }
    if (known_.size() == 0 || old.size() % known_.size() != 0)
        detail::fail("reshape: no extent for -1 makes {} items from multiples of {}", old.size(),
                     known_.size());
    return detail::with_extent(known_, open_axis_, old.size() / known_.size());
}

}  // namespace clave
