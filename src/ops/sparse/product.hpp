#pragma once

#include <clave/sparse.hpp>

#include "ops/linalg/scaling.hpp"

namespace clave::detail {

/// The sparse `matvec`, whose only operand is the vector.
Invocation sparse_call(std::string_view name, const AnySparseMatrix& matrix, const AnyExpr& vector,
                       const ProductTarget* target = nullptr);

}  // namespace clave::detail
