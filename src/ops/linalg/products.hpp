#pragma once

#include <clave/matmul.hpp>
#include <clave/sparse.hpp>

#include "ops/linalg/scaling.hpp"

namespace clave::detail {

/// The shapes of the two dense products. These refuse factors that do not fit.
Shape matvec_shape(std::string_view name, const Shape& a, const Shape& x);
Shape matmul_shape(std::string_view name, const Shape& a, const Shape& b);

Invocation matvec_call(std::string_view name, const AnyExpr& matrix, const AnyExpr& vector,
                       const ProductTarget* target = nullptr);
Invocation matmul_call(std::string_view name, const AnyExpr& left, const AnyExpr& right, Precision precision,
                       const ProductTarget* target = nullptr);

/// How a factor is cut when a batch of products is. `rank` is that of a batch of such factors.
inline int batch_axis(const Shape& factor, int rank, const Shape& result) {
    return factor.rank() == rank && factor[0] == result[0] ? 0 : Split::whole;
}

/// For checked views of one type. `y` has items, and overlaps neither input.
void launch_matvec(std::string_view name, const AnyView& a, AnyView x, const AnyView& y,
                   const Scaling& scaling);

/// Adds up dense `parts` of shape (batches, segments, rows) into `y`, of shape (batches, rows).
void add_segments(std::string_view name, const AnyView& parts, const AnyView& y, const Scaling& scaling);

/// The sparse `matvec`, whose only operand is the vector.
Invocation sparse_call(std::string_view name, const AnySparseMatrix& matrix, const AnyExpr& vector,
                       const ProductTarget* target = nullptr);

}  // namespace clave::detail
