#pragma once

// Products of Householder reflectors, and the QR factorisation.

#include "ops/solvers/solver.hpp"

#include <memory>

namespace clave::detail {

/// Q = H_0 H_1 ..., with H_j = I - tau_j v_j v_j^H. Column j of `v` has zeros in at least its first j rows.
struct Reflectors {
    /// `c = Q c`. The leading axes of `c` hold as many matrices. With `is_triangular`, c is an upper
    /// triangle, such as the identity, which saves a third of the work.
    void apply(const Solver& solver, const AnyView& c, bool is_triangular = false) const;
    /// `c = Q^H c`, with only some reflectors.
    void apply_adjoint(const Solver& solver, const AnyView& c, Interval some) const;

    AnyView v;
    AnyView taus;  ///< one column
};

/// A = Q R, for a batch with items.
class QrFactors {
public:
    /// Without `needs_all_of_q`, only its first min(m, n) columns can be had.
    QrFactors(const Solver& solver, const AnyExpr& a, bool needs_all_of_q = false);

    /// With one leading axis, and min(m, n) rows.
    const AnyView& r() const { return upper_ ? upper_->r() : r_; }
    /// As `Reflectors::apply`. The rows of `c` that have no column in Q are zeros.
    void expand(const AnyView& c, bool is_triangular = false) const;
    /// The first min(m, n) rows of `Q^H b`. `b` has the leading axes of A.
    AnyView project(const AnyExpr& b) const;

private:
    void factor(const AnyExpr& a);
    void factor_panel(Interval columns) const;
    /// The rows that are cut into chunks, with a leading axis for those.
    template <class Matrices>
    Matrices chunks_of(const Matrices& matrices, std::uint64_t rows) const;
    /// The first rows above what the chunks gave.
    AnyExpr stacked(const AnyExpr& matrices, const AnyView& of_chunks) const;

    const Solver& solver_;
    Reflectors q_;
    AnyView r_;

    // A tall matrix has these instead.
    std::uint64_t head_ = 0;  ///< rows before the chunks
    std::uint64_t chunks_ = 0;
    std::unique_ptr<QrFactors> lower_;  ///< of the chunks
    std::unique_ptr<QrFactors> upper_;  ///< of the head, above their triangles
};

}  // namespace clave::detail
