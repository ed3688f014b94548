#pragma once

// Which matrices are singular. Rounding seldom leaves a pivot of exactly 0, and a tiny one may also belong to
// a system that is merely ill-conditioned. So those matrices are tried again in exact arithmetic.

#include "ops/solvers/solver.hpp"

namespace clave::detail {

/// What elimination saw in a matrix. Kernels have the same numbers.
enum class Pivots : std::uint8_t { sound, doubtful, zero };

/// A pivot is doubtful if it is no more than this part of the sum of the sizes above it, which bound the
/// terms that were taken from it.
inline double doubtful_part(const Solver& solver) {
    return solver.real() == ScalarType::float32 ? 0x1p-14 : 0x1p-32;
}

/// The `Pivots` of each of these factors, or with `is_triangle` of triangles that are given as they are.
AnyView judge_pivots(const Solver& solver, const AnyView& factors, bool is_triangle);

/// Waits, and throws for the first singular matrix. `verdicts` is contiguous, and has one for each.
void refuse_singular(const Solver& solver, const AnyExpr& a, const AnyView& verdicts);

}  // namespace clave::detail
