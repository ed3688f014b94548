#pragma once

// NumPy's advanced indexing, to read and to write. Neither waits for the device.

#include <clave/any_expr.hpp>

#include "core/layout.hpp"
#include "graph/node.hpp"

#include <string_view>
#include <vector>

namespace clave::detail {

/// The items of a layout that some index arrays pick.
struct Selection {
    struct Index {
        AnyExpr items;  ///< integers, of which a negative one counts from the end
        IndexedAxis axis;
        /// Else each is checked as it is used, and a bad one is an error at the next wait.
        bool is_inside = false;
    };

    /// With one index, along an axis.
    static Selection along(std::string_view operation, const Layout& layout, int axis, const AnyExpr& indices,
                           const Device& device);

    /// `take`, `put` or `subscript`.
    std::string_view operation;
    std::vector<Index> indices{};
    Shape picked{};  ///< that they broadcast to
    Layout rest{};   ///< the axes that have no index
    int place = 0;   ///< where the picked axes go among those

    /// Refuses too many axes.
    Shape shape() const;
};

/// An index from 0 up. A bad one becomes `instead`.
NodePtr from_start(const Selection& selection, const Selection::Index& index, std::int64_t instead);

/// The selection is among the array's row-major positions.
AnyExpr read_selection(const AnyExpr& array, const Selection& selection);

/// The selection is in the target's storage. The values broadcast to its shape. An item that it names twice
/// gets the last of its values.
void write_selection(const AnyView& target, const Selection& selection, const AnyExpr& values);

/// The values in the target's type and the rank of `shape`, by the rules of `assign`.
AnyExpr checked_values(std::string_view operation, const AnyExpr& values, const AnyView& target,
                       const Shape& shape);
/// The indices as an array; a plain number gets rank 0.
AnyExpr checked_indices(std::string_view operation, const AnyExpr& indices, const Device& device);

}  // namespace clave::detail
