#pragma once

// What a sparse matrix's arrays must satisfy. Each check names the first item at fault, and waits for the
// device.

#include <clave/any_expr.hpp>

namespace clave::detail {

void check_triplets(const Shape& shape, const AnyExpr& rows, const AnyExpr& columns, const AnyExpr& values);
void check_csr(const Shape& shape, const AnyView& offsets, const AnyExpr& columns, const AnyExpr& values);

}  // namespace clave::detail
