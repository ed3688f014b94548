#pragma once

// Reflectors from both sides take square matrices to the forms that LAPACK's iterations start from. The
// results have one leading axis.

#include "ops/solvers/householder.hpp"

namespace clave::detail {

/// A is `left` times `form` times the adjoint of `right`.
struct ReducedForm {
    /// A band has two rows of real items: the diagonal, and then what lies beside it and a 0.
    AnyView form;
    Reflectors left;
    Reflectors right;
};

/// Of Hermitian matrices, with both triangles.
ReducedForm reduce_to_tridiagonal(const Solver& solver, const AnyExpr& a);
/// The second band lies above the diagonal.
ReducedForm reduce_to_bidiagonal(const Solver& solver, const AnyExpr& a);
ReducedForm reduce_to_hessenberg(const Solver& solver, const AnyExpr& a);

}  // namespace clave::detail
