#include "ops/solvers/spectra.hpp"

#include "ops/checks.hpp"
#include "ops/solvers/bands.hpp"
#include "ops/solvers/reductions.hpp"

namespace clave::detail {

bool hermitian_spectrum(std::string_view name, const AnyExpr& a, const AnyView& values,
                        const AnyView& vectors) {
    const Solver solver(name, a.device(), a.dtype());
    const ReducedForm reduced = reduce_to_tridiagonal(solver, a);
    const BandVectors found = solve_bands(name, Band::tridiagonal, reduced.form, values, vectors.size() != 0);
    if (vectors.size() == 0) return found.is_spoiled;
    with_one_leading_axis(vectors).assign(found.sides[0].cast(a.dtype()));
    reduced.left.apply(solver, vectors);
    return found.is_spoiled;
}

// A matrix that is not square is first reduced to its triangle. A wide one goes as its transpose, whose u is
// the transpose of vh.
bool singular_spectrum(std::string_view name, const AnyView& a, const AnyView& u, const AnyView& s,
                       const AnyView& vh) {
    const Solver solver(name, a.device(), a.dtype());
    const bool is_wide = rows_of(a) < columns_of(a);
    const AnyView tall = is_wide ? transposes_of(a) : a;
    const AnyView left = is_wide ? transposes_of(with_one_leading_axis(vh)) : with_one_leading_axis(u);
    const AnyView right = is_wide ? with_one_leading_axis(u) : transposes_of(with_one_leading_axis(vh));
    const std::uint64_t n = columns_of(tall);
    const bool has_vectors = left.size() != 0;

    std::optional<QrFactors> qr;
    if (rows_of(tall) > n) {
        qr.emplace(solver, tall, columns_of(left) > n);
        if (has_vectors) fill_with_identity(left);
    }
    const ReducedForm reduced = reduce_to_bidiagonal(solver, qr ? qr->r() : tall);
    BandVectors found = solve_bands(name, Band::bidiagonal, reduced.form, s, has_vectors);
    if (const auto item = found.is_spoiled ? first_true(AnyExpr::call("isnan", {a})) : std::nullopt)
        fail<LinAlgError>("{}: {} is not finite", name,
                          matrix_name(batch_of(a.shape()), *item / rows_of(tall) / n));
    if (!has_vectors) return found.is_spoiled;
    const AnyView corner = block_of(left, {0, n}, {0, n});
    right.assign(found.sides[0].cast(a.dtype()));
    corner.assign(found.sides[1].cast(a.dtype()));
    found.sides.clear();
    reduced.right.apply(solver, right);
    reduced.left.apply(solver, corner);
    if (qr) qr->expand(left);
    if (a.dtype().is_complex()) right.assign(conjugates_of(right));
    return found.is_spoiled;
}

}  // namespace clave::detail
