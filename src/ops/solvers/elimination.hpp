#pragma once

// LU and Cholesky. Both take matrices with items, and give results with one leading axis.

#include "ops/solvers/solver.hpp"

namespace clave::detail {

struct LuFactors {
    /// The upper factor, and below its diagonal the lower one. A singular matrix has a zero on that diagonal.
    AnyView factors;
    /// A column of `int32`: each row in turn was exchanged with this one.
    AnyView pivots;
};

LuFactors factor_lu(const Solver& solver, const AnyExpr& a);

/// Makes the same exchanges in `x`, of any type, or undoes them. The pivots' leading axes broadcast.
void exchange_rows(const Solver& solver, const AnyView& pivots, const AnyView& x, bool undoes = false);

/// Fills `lower` from a's lower triangle. Its diagonal has a zero at the first pivot that is not positive.
void factor_cholesky(const Solver& solver, const AnyExpr& a, const AnyView& lower);

}  // namespace clave::detail
