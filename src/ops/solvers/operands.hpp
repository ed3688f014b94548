#pragma once

// What the dense operations take.

#include "ops/solvers/matrices.hpp"

#include <string_view>

namespace clave::detail {

/// In the type that the solvers work in: halves become `float32`, and integers `real`.
AnyExpr inexact_items(std::string_view name, const AnyExpr& a, ScalarType real = ScalarType::float64);

/// The same; refuses what is not a batch of matrices, or of square ones.
AnyExpr checked_matrices(std::string_view name, const AnyExpr& a);
AnyExpr checked_squares(std::string_view name, const AnyExpr& a);

/// The two sides of `a x = b`, in one type. A vector has become a column.
struct LinearSystem {
    /// `matrices` are checked.
    LinearSystem(std::string_view name, AnyExpr matrices, const AnyExpr& sides);

    /// That of x, with an axis of columns unless `b` was a vector.
    Shape solution_shape() const;

    AnyExpr a;
    AnyExpr b;
    Shape batch;  ///< to which both broadcast
    bool has_vector;
};

}  // namespace clave::detail
