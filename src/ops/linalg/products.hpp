#pragma once

#include <clave/matmul.hpp>
#include <clave/sparse.hpp>

#include "ops/linalg/batch.hpp"
#include "ops/linalg/scaling.hpp"

namespace clave::detail {

/// A vector with gaps slows every row down, so it is copied where that is little beside the matrix.
AnyView packed_if_cheap(const AnyView& vectors, std::uint64_t matrix_items);

/// For a checked batch, given by its first matrix and vectors. `y` has items, and overlaps neither factor.
void launch_matvec(std::string_view name, const AnyView& a, const AnyView& x, const AnyView& y,
                   const Batch& batch, const Scaling& scaling);

/// The same with no `x`: it adds up `parts`, of shape (rows, segments).
void add_segments(std::string_view name, const AnyView& parts, const AnyView& y, const Batch& batch,
                  const Scaling& scaling);

/// For checked views of one type. `c` has items, and shares none with a factor. More segments of the inner
/// axis, each of at least 64 items, round less.
void launch_matmul(std::string_view name, AnyView a, AnyView b, const AnyView& c, const Scaling& scaling,
                   Precision precision = Precision::full, std::uint64_t least_segments = 1);

/// The sparse `matvec`, whose only operand is the vector.
Invocation sparse_call(std::string_view name, const AnySparseMatrix& matrix, const AnyExpr& vector,
                       const ProductTarget* target = nullptr);

}  // namespace clave::detail
