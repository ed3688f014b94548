#pragma once

// Eigenvalues and singular values. The device reduces each matrix and multiplies out its vectors, and LAPACK
// solves the reduced problem. All wait for the device. `a` has items; the results are contiguous, and vectors
// that are not wanted have no items.

#include "ops/solvers/solver.hpp"

namespace clave::detail {

/// Of Hermitian matrices, with both triangles. One that is not finite, or whose reduction overflows, gives
/// NaN. This and the next tell whether any did.
bool hermitian_spectrum(std::string_view name, const AnyExpr& a, const AnyView& values,
                        const AnyView& vectors);

/// `u` and `vh` may be thin or full. A matrix with an infinity gives NaN, and one with a NaN is refused.
bool singular_spectrum(std::string_view name, const AnyView& a, const AnyView& u, const AnyView& s,
                       const AnyView& vh);

/// The results are complex. A matrix that is not finite is refused.
void general_spectrum(std::string_view name, const AnyView& a, const AnyView& values, const AnyView& vectors);

}  // namespace clave::detail
