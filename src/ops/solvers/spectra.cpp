#include "ops/solvers/spectra.hpp"

#include <clave/reduce.hpp>

#include "ops/checks.hpp"
#include "ops/solvers/lapack.hpp"
#include "ops/solvers/reductions.hpp"

#include <algorithm>
#include <cmath>

namespace clave::detail {
namespace {

/// A batch of real problems of two bands on the host, with room for one or two matrices of vectors each.
template <class Real>
class BandProblems {
public:
    BandProblems(const AnyView& bands, std::uint64_t matrices)
        : count(bands.shape()[0]),
          n(columns_of(bands)),
          matrices_(matrices),
          device_(bands.device()),
          bands_(bands.size()),
          vectors_(host_items<Real>(matrices * count * n * n)) {
        bands.copy_to(std::as_writable_bytes(std::span(bands_)));
    }

    Real* diagonal(std::uint64_t member) { return &bands_[2 * member * n]; }
    Real* beside(std::uint64_t member) { return diagonal(member) + n; }
    Real* vectors(std::uint64_t which, std::uint64_t member) {
        return vectors_.get() + (which * count + member) * n * n;
    }

    /// Fills the results with NaN, and says so, if the problem is not finite. LAPACK might end the process.
    bool is_spoiled(std::uint64_t member) {
        if (std::all_of(diagonal(member), beside(member) + n - 1, [](Real x) { return std::isfinite(x); }))
            return false;
        std::fill_n(diagonal(member), n, std::numeric_limits<Real>::quiet_NaN());
        for (std::uint64_t which = 0; which < matrices_; ++which)
            std::fill_n(vectors(which, member), n * n, std::numeric_limits<Real>::quiet_NaN());
        return true;
    }

    void upload_values(const AnyView& target) {
        for (std::uint64_t member = 1; member < count; ++member)
            std::copy_n(diagonal(member), n, &bands_[member * n]);
        target.copy_from(std::as_bytes(std::span(bands_).first(count * n)));
    }

    AnyExpr uploaded_vectors(std::uint64_t which, DType dtype) {
        const AnyView columns = AnyArray::uninitialized(device_, dtype_of<Real>(), {count, n, n});
        columns.copy_from(std::as_bytes(std::span(vectors(which, 0), columns.size())));
        return transposes_of(AnyExpr(columns)).cast(dtype);
    }

    const std::uint64_t count;
    const std::uint64_t n;

private:
    std::uint64_t matrices_;
    Device device_;
    std::vector<Real> bands_;
    std::unique_ptr<Real[]> vectors_;
};

void require_convergence(std::string_view name, const Shape& batch, std::optional<std::uint64_t> failure) {
    if (failure)
        fail<LinAlgError>("{}: the iteration did not converge for {}", name, matrix_name(batch, *failure));
}

template <class Real>
void solve_tridiagonal(const Solver& solver, const ReducedForm& reduced, const Shape& batch,
                       const AnyView& values, const AnyView& vectors) {
    const bool has_vectors = vectors.size() != 0;
    BandProblems<Real> all(reduced.form, has_vectors ? 1 : 0);
    const std::uint64_t n = all.n;
    const std::uint64_t room = has_vectors ? 1 + 4 * n + n * n : 0;
    const Lapack<Real> routine(solver.name(), has_vectors ? "stedc" : "sterf", room);
    const auto solve = [&](std::uint64_t i) {
        if (n > 1 && all.is_spoiled(i)) return true;
        if (!has_vectors) return routine(n, all.diagonal(i), all.beside(i));
        return routine('I', n, all.diagonal(i), all.beside(i), all.vectors(0, i), n,
                       host_items<Real>(room).get(), room, host_items<std::int64_t>(3 + 5 * n).get(),
                       3 + 5 * n);
    };
    require_convergence(solver.name(), batch, first_failure(all.count, n, solve));
    all.upload_values(values);
    if (!has_vectors) return;
    vectors.assign(all.uploaded_vectors(0, solver.dtype()));
    reduced.left.apply(solver, vectors);
}

/// `u` and `v` are square. It tells whether a matrix was not finite.
template <class Real>
bool solve_bidiagonal(const Solver& solver, const ReducedForm& reduced, const Shape& batch, const AnyView& u,
                      const AnyView& s, const AnyView& v) {
    const bool has_vectors = v.size() != 0;
    BandProblems<Real> all(reduced.form, has_vectors ? 2 : 0);
    const std::uint64_t n = all.n;
    const std::uint64_t room = 4 * n + (has_vectors ? 3 * n * n : 0);
    const Lapack<Real> routine(solver.name(), "bdsdc", room);
    std::atomic<bool> is_spoiled{false};
    const auto solve = [&](std::uint64_t i) {
        if (all.is_spoiled(i)) return is_spoiled = true;
        Real* const left = has_vectors ? all.vectors(0, i) : nullptr;
        Real* const right = has_vectors ? all.vectors(1, i) : nullptr;
        return routine('U', has_vectors ? 'I' : 'N', n, all.diagonal(i), all.beside(i), left, n, right, n,
                       nullptr, nullptr, host_items<Real>(room).get(), host_items<std::int64_t>(8 * n).get());
    };
    require_convergence(solver.name(), batch, first_failure(all.count, n, solve));
    all.upload_values(s);
    if (has_vectors) {
        u.assign(all.uploaded_vectors(0, solver.dtype()));
        reduced.left.apply(solver, u);
        v.assign(transposes_of(all.uploaded_vectors(1, solver.dtype())));
        reduced.right.apply(solver, v);
    }
    return is_spoiled;
}

}  // namespace

void hermitian_spectrum(std::string_view name, const AnyExpr& a, const AnyView& values,
                        const AnyView& vectors) {
    const Solver solver(name, a.device(), a.dtype());
    const auto solve =
        solver.real() == ScalarType::float32 ? solve_tridiagonal<float> : solve_tridiagonal<double>;
    solve(solver, reduce_to_tridiagonal(solver, a), batch_of(a.shape()), values,
          with_one_leading_axis(vectors));
}

// A matrix that is not square is first reduced to its triangle. A wide one goes as its transpose, whose u is
// the transpose of vh.
void singular_spectrum(std::string_view name, const AnyView& a, const AnyView& u, const AnyView& s,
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
        if (has_vectors) left.assign(identity_matrix(a.device(), a.dtype(), rows_of(left), columns_of(left)));
    }
    const auto solve =
        solver.real() == ScalarType::float32 ? solve_bidiagonal<float> : solve_bidiagonal<double>;
    const Shape batch = batch_of(a.shape());
    if (solve(solver, reduce_to_bidiagonal(solver, qr ? qr->r() : tall), batch,
              block_of(left, {0, n}, {0, n}), s, right)) {
        if (const std::optional<std::uint64_t> item = first_true(AnyExpr::call("isnan", {a})))
            fail<LinAlgError>("{}: {} has a NaN", name, matrix_name(batch, *item / rows_of(tall) / n));
    }
    if (!has_vectors) return;
    if (qr) qr->expand(left);
    if (a.dtype().is_complex()) right.assign(conjugates_of(right));
}

}  // namespace clave::detail
