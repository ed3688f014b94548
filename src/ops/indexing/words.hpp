#pragma once

// Rows are copied as the widest words that their layouts allow. That is faster than item by item, lets all
// types of one size share a kernel, and keeps a large struct out of registers.

#include <clave/any_expr.hpp>

namespace clave::detail {

/// Sees both operands as words, if `values` is a plain view; otherwise leaves them. They have one item size,
/// and their last `row_rank` axes have the same extents. The axes before those stay as they are.
void see_as_words(AnyView& target, AnyExpr& values, int row_rank);

/// A shape's axes from `first` on, after those of `leading`.
Shape joined(const Shape& leading, const Shape& shape, int first);

}  // namespace clave::detail
