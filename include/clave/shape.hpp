#pragma once

#include <clave/export.hpp>

#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>

namespace clave {

/// A position or a count. It takes any integer, so that a negative one is refused rather than wrapped.
class Index {
public:
    template <std::integral I>
    constexpr Index(I value) noexcept
        : value_(std::is_unsigned_v<I> && static_cast<std::int64_t>(value) < 0
                     ? INT64_MAX
                     : static_cast<std::int64_t>(value)) {}

    /// An unsigned one past `INT64_MAX` gives that.
    constexpr std::int64_t value() const noexcept { return value_; }

private:
    std::int64_t value_;
};

/// An axis, counted from 0, or from the last as -1.
struct Axis {
    int index = 0;
};

/// Several axes, in any order.
class CLAVE_API Axes {
public:
    static constexpr int most = 8;

    Axes(Axis axis) : Axes(axis.index) {}
    template <std::integral... I>
    explicit Axes(I... indices) {
        (push_back(indices), ...);
    }

    /// Refuses more than `most`.
    void push_back(Index index);
    const Axis* begin() const noexcept { return axes_; }
    const Axis* end() const noexcept { return axes_ + size_; }

private:
    Axis axes_[most];
    int size_ = 0;
};

/// The extents of an array, rows first. `Shape{}` is rank 0 and has one item.
class CLAVE_API Shape {
public:
    static constexpr int max_rank = Axes::most;

    Shape() = default;
    /// Refuses a negative extent, more than `max_rank` of them, and 2^63 - 1 or more items.
    template <std::integral... I>
    Shape(I... extents) {
        if constexpr (sizeof...(I) == 1) {
            // Inline, since every launch makes a few of these.
            if (const std::int64_t length = Index(extents...).value(); length >= 0 && length < INT64_MAX) {
                size_ = extents_[rank_++] = static_cast<std::uint64_t>(length);
                return;
            }
        }
        (append(extents), ...);
    }
    explicit Shape(std::span<const std::uint64_t> extents);

    /// The number of axes.
    int rank() const noexcept { return rank_; }
    /// The number of items.
    std::uint64_t size() const noexcept { return size_; }
    /// The extent of an axis.
    std::uint64_t operator[](Index axis) const;
    /// With `end`, the extents as a range.
    const std::uint64_t* begin() const noexcept { return extents_; }
    const std::uint64_t* end() const noexcept { return extents_ + rank_; }
    /// As Python writes it: `(4, 4)`, `(3,)`, `()`.
    std::string to_string() const;

    friend bool operator==(const Shape&, const Shape&) = default;

private:
    friend class AnyArray;
    friend class NewShape;
    void append(Index extent);

    std::uint64_t extents_[max_rank] = {};
    std::uint64_t size_ = 1;
    int rank_ = 0;
};

/// The shape that `reshape` is asked for. One extent may be -1, for as many as the others leave.
class CLAVE_API NewShape {
public:
    NewShape(const Shape& shape) : known_(shape) {}
    template <std::integral... I>
    NewShape(I... extents) {
        (push_back(extents), ...);
    }

    void push_back(Index extent);
    /// The shape for the items of `old`; refuses one that has not as many.
    Shape fitted_to(const Shape& old) const;

private:
    Shape known_;  ///< with 1 for the -1
    int open_axis_ = -1;
};

}  // namespace clave
