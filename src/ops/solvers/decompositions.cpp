// What reflectors give: QR, eigenvalues, singular values, and least squares.

#include <clave/matmul.hpp>
#include <clave/reduce.hpp>
#include <clave/reindex.hpp>

#include "evaluate/evaluate.hpp"
#include "ops/solvers/householder.hpp"
#include "ops/solvers/operands.hpp"
#include "ops/solvers/small.hpp"
#include "ops/solvers/spectra.hpp"

#include <cfloat>

namespace clave {
namespace detail {
namespace {

/// How many vectors a basis of a space of `rows` has.
std::uint64_t size_of(Basis basis, std::uint64_t rows, std::uint64_t columns) {
    return basis == Basis::none ? 0 : (basis == Basis::full ? rows : std::min(rows, columns));
}

/// The Hermitian matrices that have this triangle.
AnyExpr mirrored(const AnyExpr& a, Triangle triangle) {
    const AnyExpr lower = triangle == Triangle::lower ? a : adjoints_of(a);
    const AnyExpr ones = identity_matrix(a.device(), ScalarType::boolean, rows_of(a), rows_of(a));
    const AnyExpr is_lower = tril(AnyExpr::call("logical_not", {ones}));
    const AnyExpr rest = a.dtype().is_complex()
                             ? AnyExpr::call("where", {ones, AnyExpr::call("real", {a}), adjoints_of(lower)})
                             : transposes_of(lower);
    return AnyExpr::call("where", {is_lower, lower, rest});
}

/// A reduction's sums overflow before the values do. That is rare, so huge matrices are scaled only when
/// `find` says that it gave NaN.
void find_within_range(const AnyExpr& a, const AnyView& values,
                       const std::function<bool(const AnyExpr&)>& find) {
    if (!find(a)) return;
    const double huge = values.dtype() == ScalarType::float32 ? 0x1p96 : 0x1p992;
    const AnyExpr is_huge = AnyExpr::call(
        "greater", {reduction(AnyExpr::call("abs", {a}), Reduction::max, {Axes{-2, -1}}), huge});
    const AnyExpr factors = AnyExpr::call("where", {is_huge, 0x1p-32, 1.0}).cast(values.dtype());
    const Shape batch = batch_of(a.shape());
    const AnyExpr scaled = AnyExpr::call("multiply", {a, factors.reshape(followed_by(batch, {1, 1}))});
    // A complex product would make a NaN of an infinity.
    find(AnyExpr::call("where", {AnyExpr::call("isfinite", {a}), scaled, a}));
    values.assign(AnyExpr::call("divide", {values, factors.reshape(followed_by(batch, {1}))}));
}

using Eigenpairs = Eigensystem<AnyArray, AnyArray>;

/// Without a `triangle`, of any square matrix.
Eigenpairs eigenpairs(std::string_view name, const AnyExpr& given, std::optional<Triangle> triangle,
                      bool has_vectors) {
    const AnyExpr a = checked_squares(name, given);
    const Solver solver(name, a.device(), a.dtype());
    const Shape batch = batch_of(a.shape());
    const DType complex = complex_type(a.dtype().scalar());
    Eigenpairs result{solver.array(followed_by(batch, {rows_of(a)}), triangle ? solver.real() : complex),
                      solver.array(followed_by(batch, {rows_of(a), has_vectors ? rows_of(a) : 0}),
                                   triangle ? a.dtype() : complex)};
    if (a.shape().size() == 0) return result;
    with_host({view_of(a, name).as_const(), result.values, result.vectors},
              [=](std::span<const AnyView> views) {
                  if (!triangle) return general_spectrum(name, views[0], views[1], views[2]);
                  find_within_range(mirrored(views[0], *triangle), views[1], [&](const AnyExpr& items) {
                      return hermitian_spectrum(name, items, views[1], views[2]);
                  });
              });
    return result;
}

Svd<AnyArray, AnyArray> decomposed(std::string_view name, const AnyExpr& given, Basis basis) {
    const AnyExpr a = checked_matrices(name, given);
    const Solver solver(name, a.device(), a.dtype());
    const Shape batch = batch_of(a.shape());
    const std::uint64_t m = rows_of(a);
    const std::uint64_t n = columns_of(a);
    Svd<AnyArray, AnyArray> result{solver.array(followed_by(batch, {m, size_of(basis, m, n)})),
                                   solver.array(followed_by(batch, {std::min(m, n)}), solver.real()),
                                   solver.array(followed_by(batch, {size_of(basis, n, m), n}))};
    if (a.shape().size() == 0) {
        fill_with_identity(result.u);
        fill_with_identity(result.vh);
        return result;
    }
    with_host({view_of(a, name).as_const(), result.u, result.s, result.vh},
              [name](std::span<const AnyView> views) {
                  find_within_range(views[0], views[2], [&](const AnyExpr& items) {
                      return singular_spectrum(name, view_of(items, name), views[1], views[2], views[3]);
                  });
              });
    return result;
}

}  // namespace
}  // namespace detail

Qr<AnyArray> qr(const AnyExpr& a, Basis basis) {
    using namespace detail;
    const AnyExpr items = checked_matrices("qr", a);
    const Solver solver("qr", items.device(), items.dtype());
    const Shape batch = batch_of(items.shape());
    const std::uint64_t m = rows_of(items);
    const std::uint64_t n = columns_of(items);
    Qr<AnyArray> result{solver.array(followed_by(batch, {m, size_of(basis, m, n)})),
                        solver.array(followed_by(batch, {basis == Basis::full ? m : std::min(m, n), n}))};
    const AnyView q = with_one_leading_axis(result.q.view());
    const AnyView r = with_one_leading_axis(result.r.view());
    if (r.size() != 0 && are_small(solver, items)) {
        small_qr(solver, view_of(with_one_leading_axis(items), "qr"), q, r);
        return result;
    }
    fill_with_identity(q);
    if (r.size() == 0) return result;
    const QrFactors factors(solver, items, columns_of(q) > n);
    block_of(r, {0, n}, {}).assign(factors.r());
    if (rows_of(r) > n) block_of(r, {n}, {}).assign(0);
    if (q.size() != 0) factors.expand(q, true);
    return result;
}

Eigensystem<AnyArray, AnyArray> eigh(const AnyExpr& a, Triangle triangle) {
    return detail::eigenpairs("eigh", a, triangle, true);
}

AnyArray eigvalsh(const AnyExpr& a, Triangle triangle) {
    return detail::eigenpairs("eigvalsh", a, triangle, false).values;
}

Eigensystem<AnyArray, AnyArray> eig(const AnyExpr& a) { return detail::eigenpairs("eig", a, {}, true); }

AnyArray eigvals(const AnyExpr& a) { return detail::eigenpairs("eigvals", a, {}, false).values; }

Svd<AnyArray, AnyArray> svd(const AnyExpr& a, Basis basis) { return detail::decomposed("svd", a, basis); }

AnyArray svdvals(const AnyExpr& a) { return detail::decomposed("svdvals", a, Basis::none).s; }

LeastSquares<AnyArray, AnyArray> lstsq(const AnyExpr& a, const AnyExpr& b, std::optional<double> cutoff) {
    using namespace detail;
    const LinearSystem system("lstsq", checked_matrices("lstsq", a), b);
    const Solver solver("lstsq", system.a.device(), system.a.dtype());
    const std::uint64_t m = rows_of(system.a);
    const std::uint64_t n = columns_of(system.a);
    if (cutoff && !(*cutoff >= 0)) fail("lstsq: the cutoff is at least 0, not {}", *cutoff);
    const double epsilon = solver.real() == ScalarType::float32 ? FLT_EPSILON : DBL_EPSILON;

    AnyExpr matrices = system.a;
    AnyExpr sides = system.b;
    // A tall matrix gives way to its triangle, so that its left vectors are never formed.
    if (m > n && matrices.shape().size() != 0 && sides.shape().size() != 0 &&
        batch_of(matrices.shape()) == system.batch) {
        const QrFactors factors(solver, matrices);
        matrices = with_batch(factors.r(), system.batch);
        sides = factors.project(broadcast_to(sides, followed_by(system.batch, {m, columns_of(sides)})));
    }
    auto [u, s, vh] = decomposed("lstsq", matrices, Basis::thin);
    const AnyExpr values = AnyExpr(s).reshape(followed_by(batch_of(matrices.shape()), {std::min(m, n), 1}));
    const AnyExpr least =
        AnyExpr::call("multiply", {values.slice(0, std::min<std::uint64_t>(rows_of(values), 1), 1, Axis{-2}),
                                   cutoff.value_or(epsilon * static_cast<double>(std::max(m, n)))});
    const AnyExpr counts = AnyExpr::call("greater", {values, least});
    const AnyExpr weights =
        AnyExpr::call("divide", {lazy_matmul(adjoints_of(u), sides, Precision::full), values});
    const AnyExpr x =
        lazy_matmul(adjoints_of(vh), AnyExpr::call("where", {counts, weights, 0}), Precision::full);
    return {AnyArray(x.reshape(system.solution_shape())),
            Array<std::int64_t>(reduce(counts, Reduction::count_nonzero, {Axes{-2, -1}})), std::move(s)};
}

}  // namespace clave
