#pragma once

// The eigenvalues of real tridiagonal matrices, and the singular values of bidiagonal ones. The host works in
// double precision whatever the type.

#include "ops/solvers/solver.hpp"

#include <vector>

namespace clave::detail {

enum class Band : std::uint8_t { tridiagonal, bidiagonal };

struct BandVectors {
    /// The eigenvectors or the right singular vectors, and then any left ones, in the order of the values.
    std::vector<AnyExpr> sides;
    /// Whether a matrix was not finite. Its results are NaN.
    bool is_spoiled = false;
};

/// `bands` are as reductions.hpp gives them. Eigenvalues ascend, and singular values descend.
BandVectors solve_bands(std::string_view name, Band band, const AnyView& bands, const AnyView& values,
                        bool has_vectors);

}  // namespace clave::detail
