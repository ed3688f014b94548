#pragma once

// The part of a node that its users want, as lowering passes it from the roots to the leaves.

#include "core/layout.hpp"

#include <optional>
#include <vector>

namespace clave::detail {

/// Without its leading axes of one item, and with one item along each axis that does not move.
Layout normalized(const Layout& layout, bool keeps_repeats = false);
Layout whole_window(const Shape& shape);

/// Whether a layout is all the items in their order, in any shape.
bool is_reshape(const Layout& layout, const Shape& shape);
/// The same, where only axes of one item come or go.
bool is_squeeze(const Layout& layout, const Shape& shape);

/// A layout over a node's row-major positions. Below a lookup, each item also moves by some indices.
struct Window {
    struct Index {
        IndexedAxis axis;
        int items;   ///< lowering's number for the indices
        int lookup;  ///< and for the lookup that they belong to
        Shape shape;
        /// Computing the indices checks them, so some kernel must, even where they move nothing.
        bool is_checked;

        friend bool operator==(const Index&, const Index&) = default;
    };

    Layout layout;
    std::vector<Index> indices{};
    int nesting = 0;  ///< the lookups that it has passed

    /// Of the items that it picks.
    Shape shape() const;
    IndexedAxes indexed_axes() const;
    /// Where its items lie if the node's do so, provided that strides can say that.
    std::optional<Window> through(const Layout& inner) const;
    /// Drops what does not move. With `keeps_checks`, checked indices stay.
    Window normalized(bool keeps_checks = false) const;

    bool is_same(const Window& other) const;
    bool is_all_of(const Shape& shape) const;
    /// Whether each checked index moves one of these windows, which have come `through` this one.
    bool keeps_checks_in(std::span<const Window> parts) const;
};

}  // namespace clave::detail
