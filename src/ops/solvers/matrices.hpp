#pragma once

// Views of a batch of matrices, which lie in the last two axes.

#include <clave/any_expr.hpp>

#include <cstdint>
#include <initializer_list>

namespace clave::detail {

inline std::uint64_t rows_of(const auto& matrices) { return matrices.shape().end()[-2]; }
inline std::uint64_t columns_of(const auto& matrices) { return matrices.shape().end()[-1]; }
/// The leading axes.
Shape batch_of(const Shape& matrices);
Shape followed_by(const Shape& batch, std::initializer_list<std::uint64_t> last);

/// Rows or columns from `first` to before `end`, or to the last.
struct Interval {
    std::uint64_t first = 0;
    std::uint64_t end = UINT64_MAX;

    std::uint64_t size() const { return end - first; }
};

AnyView block_of(AnyView matrices, Interval rows, Interval columns);
inline AnyView column_of(const AnyView& matrices, std::uint64_t j) {
    return block_of(matrices, {}, {j, j + 1});
}
/// As one column.
AnyView diagonal_of(AnyView matrices);
inline auto transposes_of(const auto& matrices) { return matrices.transpose(Axis{-2}, Axis{-1}); }
/// With the rows in reverse order, and perhaps the columns. An upper triangle then is a lower one.
AnyView reversed(AnyView matrices, bool columns_too);
/// A view must be contiguous.
auto with_one_leading_axis(const auto& matrices) {
    return matrices.reshape({batch_of(matrices.shape()).size(), rows_of(matrices), columns_of(matrices)});
}
/// Matrices at one distance from each other, with these leading axes.
AnyView with_batch(AnyView matrices, const Shape& batch);

/// Real items stay as they are.
AnyExpr conjugates_of(const AnyExpr& items);
inline AnyExpr adjoints_of(const AnyExpr& matrices) { return conjugates_of(transposes_of(matrices)); }
/// One matrix, with ones on its diagonal.
AnyExpr identity_matrix(const Device& device, DType dtype, std::uint64_t rows, std::uint64_t columns);
void fill_with_identity(const AnyView& matrices);

}  // namespace clave::detail
