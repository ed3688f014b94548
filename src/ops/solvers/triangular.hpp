#pragma once

#include <clave/solvers.hpp>

#include "ops/solvers/solver.hpp"

namespace clave::detail {

/// One triangle of each of some square matrices.
struct Triangles {
    /// The first two are those of `Diagonal`.
    enum class Kind : std::uint8_t { stored, unit, reciprocals };

    Triangles(const AnyView& matrices, Triangle which, Diagonal given)
        : items(matrices), triangle(which), kind(static_cast<Kind>(given)), diagonal(diagonal_of(matrices)) {}
    /// The diagonal is given apart, as a column of its reciprocals.
    Triangles(AnyView matrices, Triangle which, AnyView reciprocals)
        : items(std::move(matrices)),
          triangle(which),
          kind(Kind::reciprocals),
          diagonal(std::move(reciprocals)) {}

    AnyView items;
    Triangle triangle;
    Kind kind;
    AnyView diagonal;
};

/// Replaces the columns of `x` by their solutions. The triangles' leading axes broadcast to x's.
void substitute(const Solver& solver, const Triangles& triangles, const AnyView& x);

/// Where to halve some rows or columns, at a multiple of `step` from the first.
std::uint64_t middle_of(Interval interval, std::uint64_t step);

}  // namespace clave::detail
