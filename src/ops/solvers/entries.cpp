// The dense solvers in the registry, with NumPy's and SciPy's arguments.

#include <clave/solvers.hpp>

#include "ops/solvers/operands.hpp"
#include "registry/entry.hpp"

namespace clave::detail {
namespace {

AnyExpr items_in(const Arguments& given, std::string_view parameter = "a") {
    return inexact_items(given.name(), given.array(parameter), given.real());
}

Triangle triangle_in(const Arguments& given) {
    return given.flag("upper") ? Triangle::upper : Triangle::lower;
}

template <class... Arrays>
Results results_of(Arrays&&... arrays) {
    return {AnyView(std::forward<Arrays>(arrays))...};
}

Results lu_of(const Arguments& given) {
    auto [permutation, lower, upper] = lu(items_in(given));
    if (given.flag("p_indices")) return results_of(permutation, lower, upper);
    const std::uint64_t m = rows_of(lower);
    const AnyExpr places = AnyExpr(permutation).reshape(followed_by(batch_of(lower.shape()), {m, 1}));
    const AnyExpr ones =
        AnyExpr::call("equal", {places, AnyExpr::iota(lower.device(), ScalarType::int64, m)});
    return {ones.cast(lower.dtype()), AnyView(lower), AnyView(upper)};
}

Results qr_of(const Arguments& given) {
    const auto basis = static_cast<Basis>(given.choice("mode", {"reduced", "complete", "r"}));
    auto [q, r] = qr(items_in(given), basis);
    return basis == Basis::none ? results_of(r) : results_of(q, r);
}

Results lstsq_of(const Arguments& given) {
    const auto cutoff = given.has("rcond") ? std::optional(given.number("rcond").to_double()) : std::nullopt;
    auto [solution, rank, values] = lstsq(items_in(given), items_in(given, "b"), cutoff);
    return results_of(solution, rank, values);
}

const Entry solver_entries[] = {
    {{"solve", "a, b",
      "The x of `a @ x = b`. `b` is one vector, or matrices whose batch broadcasts with that of `a`. It "
      "waits, "
      "and refuses a singular matrix."},
     [](const Arguments& given) { return AnyView(solve(items_in(given), items_in(given, "b"))); }},
    {{"solve_triangular", "a, b, *, lower=False, unit_diagonal=False",
      "`solve` for the upper or the lower triangle of `a`. A unit diagonal is not read."},
     [](const Arguments& given) {
         return AnyView(solve_triangular(items_in(given), items_in(given, "b"),
                                         given.flag("lower") ? Triangle::lower : Triangle::upper,
                                         given.flag("unit_diagonal") ? Diagonal::unit : Diagonal::stored));
     }},
    {{"inv", "a", "The inverse of each matrix. It waits, and refuses a singular one."},
     [](const Arguments& given) { return AnyView(inv(items_in(given))); }},
    {{"det", "a", "The determinant of each matrix."},
     [](const Arguments& given) { return AnyView(det(items_in(given))); }},
    {{"slogdet", "a", "The sign of each determinant, and the logarithm of its size."},
     [](const Arguments& given) {
         auto [sign, log] = slogdet(items_in(given));
         return results_of(sign, log);
     }},
    {{"cholesky", "a, *, upper=False",
      "The L of each L L^H, or the U of U^H U, from that triangle alone. It waits, and refuses a matrix that "
      "is "
      "not positive definite."},
     [](const Arguments& given) { return AnyView(cholesky(items_in(given), triangle_in(given))); }},
    {{"lu", "a, *, p_indices=False",
      "`p`, `l` and `u` of each `p @ l @ u`, as in SciPy. With `p_indices`, the matrix is `(l @ u)[p]`."},
     lu_of},
    {{"qr", "a, mode='reduced'",
      "`q` and `r` of each `q @ r`. `mode` is 'reduced', 'complete', or 'r' for that alone."},
     qr_of},
    {{"eigh", "a, *, upper=False",
      "The ascending eigenvalues and the eigenvectors of each Hermitian matrix, from its lower or upper "
      "triangle."},
     [](const Arguments& given) {
         auto [values, vectors] = eigh(items_in(given), triangle_in(given));
         return results_of(values, vectors);
     }},
    {{"eigvalsh", "a, *, upper=False", "The eigenvalues of `eigh` alone."},
     [](const Arguments& given) { return AnyView(eigvalsh(items_in(given), triangle_in(given))); }},
    {{"eig", "a", "The eigenvalues and the right eigenvectors of each square matrix. Both are complex."},
     [](const Arguments& given) {
         auto [values, vectors] = eig(items_in(given));
         return results_of(values, vectors);
     }},
    {{"eigvals", "a", "The eigenvalues of `eig` alone."},
     [](const Arguments& given) { return AnyView(eigvals(items_in(given))); }},
    {{"svd", "a, full_matrices=True",
      "`u`, the descending singular values `s`, and `vh` of each matrix. `u` and `vh` are square or thin."},
     [](const Arguments& given) {
         auto [u, s, vh] = svd(items_in(given), given.flag("full_matrices") ? Basis::full : Basis::thin);
         return results_of(u, s, vh);
     }},
    {{"svdvals", "a", "The singular values of `svd` alone."},
     [](const Arguments& given) { return AnyView(svdvals(items_in(given))); }},
    {{"lstsq", "a, b, rcond=None",
      "The shortest x that brings `a @ x` nearest to `b`, and the rank and the singular values of `a`. Those "
      "up "
      "to `rcond` times the largest count as 0; by default it is epsilon times the longer side."},
     lstsq_of},
};

}  // namespace
}  // namespace clave::detail
