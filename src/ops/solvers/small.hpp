#pragma once

// Matrices so small that one work-item takes each. They are read and written where they lie.

#include <clave/solvers.hpp>

#include "ops/solvers/solver.hpp"

#include <optional>

namespace clave::detail {

bool are_small(const Solver& solver, const AnyExpr& matrices);

/// These three take matrices with one leading axis.
void small_lu(const Solver& solver, const AnyView& a, const AnyView& factors, const AnyView& pivots);
void small_cholesky(const Solver& solver, const AnyView& a, const AnyView& lower);
/// `q` may have any number of columns.
void small_qr(const Solver& solver, const AnyView& a, const AnyView& q, const AnyView& r);

/// With a `diagonal`, `a` is an upper triangle. It gives the `Pivots` of each matrix, along x's leading axes.
AnyView small_solve(const Solver& solver, const AnyView& a, const AnyView& b, const AnyView& x,
                    std::optional<Diagonal> diagonal);

}  // namespace clave::detail
