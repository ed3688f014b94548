#pragma once

// What the reindexing operations are made of: arithmetic on the positions along one axis, and lookups.

#include <clave/reindex.hpp>

#include "graph/build.hpp"

#include <vector>

namespace clave::detail {

/// Refuses a plain number.
const NodePtr& array_node(const AnyExpr& a, std::string_view operation);

/// The positions along one axis of a result, as a vector that broadcasts along the later axes.
class Positions {
public:
    /// They count from `first`. No number in the arithmetic on them will be beyond `largest`.
    Positions(const Device& device, int later_axes, std::uint64_t count, std::int64_t first,
              std::uint64_t largest);

    const NodePtr& node() const { return node_; }
    /// One of the functions of codegen/positions.cl, or `_is_inside`, for an axis of so many items.
    NodePtr within(std::string_view function, std::uint64_t length) const;
    /// These two are for positions that are not negative.
    NodePtr quotient(std::uint64_t divisor) const;
    Positions remainder(std::uint64_t divisor) const;

private:
    explicit Positions(NodePtr node) : node_(std::move(node)) {}

    NodePtr node_;
};

/// For each position along an axis of a result, the one that it comes from.
struct AxisSource {
    int axis;
    NodePtr positions;  ///< shaped as `Positions` are
};

/// The array with some axes replaced. Those have items, unless the result has none along them.
NodePtr looked_up(NodePtr array, std::span<const AxisSource> sources);

/// Zeros of an array's type, which may be a struct.
NodePtr zeros_like(const Node& array, const Shape& shape = {});

/// The sum or the product of two extents; refuses one that no shape can have.
std::uint64_t extent_sum(std::string_view operation, std::uint64_t a, std::uint64_t b);
std::uint64_t extent_product(std::string_view operation, std::uint64_t a, std::uint64_t b);

/// These are the layouts that `flip` and `broadcast_to` make of one.
Layout flipped(Layout layout, const std::optional<Axes>& axes);
Layout broadcast_checked(const Layout& layout, const Shape& shape);

/// `pad` with a value for before and one for after each axis.
AnyExpr pad_with(const AnyExpr& a, const PadWidths& widths, std::span<const AnyExpr> values);

}  // namespace clave::detail
