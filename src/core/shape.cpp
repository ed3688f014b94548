#include <clave/shape.hpp>

#include "core/fail.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clave {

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

}  // namespace clave
