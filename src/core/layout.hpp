#pragma once

#include <clave/any_view.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace clave::detail {

/// Row-major, with no gaps, from item `offset`.
Layout dense_layout(const Shape& shape, std::int64_t offset = 0);

bool is_dense(const Layout& layout);

/// Counts an item once however often it is broadcast.
std::uint64_t distinct_items(const Layout& layout);

/// The shape in which two shapes meet under NumPy's broadcasting, if there is one.
CLAVE_API std::optional<Shape> broadcast_shapes(const Shape& a, const Shape& b);

/// The same items seen in a shape that theirs broadcasts to. Every axis of one item gets stride 0.
Layout broadcast_layout(const Layout& layout, const Shape& shape);

/// An axis counted from 0; refuses one that the shape has not.
int axis_in(const Shape& shape, Axis axis, std::string_view operation);

/// These have the contracts of `slice` and `transpose` in <clave/view.hpp>.
Layout sliced(const Layout& layout, std::int64_t first, std::int64_t stop, std::int64_t step, Axis axis);
Layout transposed(const Layout& layout);
Layout transposed(const Layout& layout, Axis first, Axis second);

/// A further axis of a layout, along which each item goes as far as an index says.
struct IndexedAxis {
    std::int64_t extent = 0;
    std::int64_t stride = 0;

    friend bool operator==(const IndexedAxis&, const IndexedAxis&) = default;
};

struct IndexedAxes {
    static constexpr std::size_t most = 4;

    std::array<IndexedAxis, most> axes{};
    std::size_t size = 0;

    void push_back(const IndexedAxis& axis) { axes.at(size++) = axis; }
    std::span<IndexedAxis> span() { return {axes.data(), size}; }
    std::span<const IndexedAxis> span() const { return {axes.data(), size}; }
    /// How far apart the items are that the indices can pick, at most.
    std::int64_t reach() const;
    friend bool operator==(const IndexedAxes& a, const IndexedAxes& b) {
        return a.size == b.size && (a.size == 0 || a.axes == b.axes);
    }
};

/// Where the items lie that `rule` picks among the row-major positions of `layout`, if strides can say that.
/// The rule's `indexed` axes get their new strides too.
std::optional<Layout> compose(const Layout& rule, const Layout& layout, std::span<IndexedAxis> indexed = {});

/// The shortest vector without gaps that holds every item that indices may pick. There are some.
Layout span_of(const Layout& layout, const IndexedAxes& indexed = {});

/// Where the item at a row-major position lies.
std::int64_t locate(const Layout& layout, std::uint64_t position);

struct ByteRange {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;

    std::uint64_t size() const { return end - begin; }
    bool overlaps(const ByteRange& other) const {
        return begin < other.end && other.begin < end && size() != 0 && other.size() != 0;
    }
    friend bool operator==(const ByteRange&, const ByteRange&) = default;
};

inline constexpr ByteRange every_byte{0, UINT64_MAX};

/// The smallest range of the storage that holds every item.
ByteRange byte_range(const Layout& layout, std::size_t item_size);

/// A copy of a shape with one extent changed.
CLAVE_API Shape with_extent(const Shape& shape, int axis, std::uint64_t extent);

}  // namespace clave::detail
