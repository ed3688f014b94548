#pragma once

// Dense factorisations and solvers, with NumPy's meaning. Each takes a matrix or a batch of them in the last
// two axes, and queues its work at once. Those that may throw `LinAlgError` for a matrix's items also wait.

#include <clave/array.hpp>
#include <clave/elementwise.hpp>

#include <complex>
#include <cstdint>
#include <optional>
#include <utility>

namespace clave {

/// Which triangle of a matrix is read, or made.
enum class Triangle : std::uint8_t { lower, upper };
/// With `unit`, a triangle's diagonal is taken as ones, and not read.
enum class Diagonal : std::uint8_t { stored, unit };
/// How many orthonormal vectors a factor of an m x n matrix has: min(m, n), all of its space, or none.
enum class Basis : std::uint8_t { thin, full, none };

/// Row i of the matrix is row `permutation[i]` of `lower` times `upper`.
template <class Matrices>
struct Lu {
    Array<std::int64_t> permutation;
    Matrices lower;
    Matrices upper;
};

template <class Matrices>
struct Qr {
    Matrices q;
    Matrices r;
};

/// Column i of `vectors` has length 1, and belongs to item i of `values`.
template <class Values, class Matrices>
struct Eigensystem {
    Values values;
    Matrices vectors;
};

/// The matrix is `u` times the diagonal `s` times `vh`, and `s` descends.
template <class Values, class Matrices>
struct Svd {
    Matrices u;
    Values s;
    Matrices vh;
};

/// The determinant is `sign * exp(log)`.
template <class Signs, class Values>
struct SignedLog {
    Signs sign;
    Values log;
};

template <class Values, class Matrices>
struct LeastSquares {
    Matrices solution;
    Array<std::int64_t> rank;
    Values singular_values;
};

/// These have run-time types. Halves are taken as `float32`, and integers as `float64`.
CLAVE_API AnyArray solve(const AnyExpr& a, const AnyExpr& b);
CLAVE_API AnyArray solve_triangular(const AnyExpr& a, const AnyExpr& b, Triangle triangle,
                                    Diagonal diagonal = Diagonal::stored);
CLAVE_API AnyArray inv(const AnyExpr& a);
CLAVE_API AnyArray det(const AnyExpr& a);
CLAVE_API SignedLog<AnyArray, AnyArray> slogdet(const AnyExpr& a);
CLAVE_API AnyArray cholesky(const AnyExpr& a, Triangle triangle = Triangle::lower);
CLAVE_API Lu<AnyArray> lu(const AnyExpr& a);
CLAVE_API Qr<AnyArray> qr(const AnyExpr& a, Basis basis = Basis::thin);
CLAVE_API Eigensystem<AnyArray, AnyArray> eigh(const AnyExpr& a, Triangle triangle = Triangle::lower);
CLAVE_API AnyArray eigvalsh(const AnyExpr& a, Triangle triangle = Triangle::lower);
CLAVE_API Eigensystem<AnyArray, AnyArray> eig(const AnyExpr& a);
CLAVE_API AnyArray eigvals(const AnyExpr& a);
CLAVE_API Svd<AnyArray, AnyArray> svd(const AnyExpr& a, Basis basis = Basis::full);
CLAVE_API AnyArray svdvals(const AnyExpr& a);
CLAVE_API LeastSquares<AnyArray, AnyArray> lstsq(const AnyExpr& a, const AnyExpr& b,
                                                 std::optional<double> cutoff = {});

namespace detail {

/// Has LAPACK looked for in this library, and in those that it needs, before the system's.
CLAVE_API void prefer_lapack(const char* library);

template <class A>
concept MatrixOperand = NumericOperand<A> && !is_promoted<ItemOf<A>> &&
                        DType(scalar_of<ItemOf<A>>).is_inexact() && sizeof(ItemOf<A>) >= 4;

template <class A>
using PartOf = std::conditional_t<part_type(scalar_of<ItemOf<A>>) == ScalarType::float64, double, float>;
template <class A>
using ArrayOf = Array<ItemOf<A>>;
template <class A>
using RealArrayOf = Array<PartOf<A>>;
template <class A>
using ComplexArrayOf = Array<std::complex<PartOf<A>>>;

/// Stands for the result of two operands.
template <class A, class B>
using Both = decltype(std::declval<const A&>() * std::declval<const B&>());

}  // namespace detail

/// The x for which `matmul(a, x)` is `b`, which is one vector, or matrices whose batch broadcasts with a's.
template <detail::MatrixOperand A, detail::MatrixOperand B>
auto solve(const A& a, const B& b) {
    return detail::ArrayOf<detail::Both<A, B>>(solve(AnyExpr(a), AnyExpr(b)));
}

/// The same for one triangle of `a`.
template <detail::MatrixOperand A, detail::MatrixOperand B>
auto solve_triangular(const A& a, const B& b, Triangle triangle, Diagonal diagonal = Diagonal::stored) {
    return detail::ArrayOf<detail::Both<A, B>>(solve_triangular(AnyExpr(a), AnyExpr(b), triangle, diagonal));
}

/// The inverse.
template <detail::MatrixOperand A>
detail::ArrayOf<A> inv(const A& a) {
    return detail::ArrayOf<A>(inv(AnyExpr(a)));
}

/// The determinant of each matrix; of one, an array of rank 0.
template <detail::MatrixOperand A>
detail::ArrayOf<A> det(const A& a) {
    return detail::ArrayOf<A>(det(AnyExpr(a)));
}

/// The same in a form that does not overflow. A singular matrix gives 0 and -infinity.
template <detail::MatrixOperand A>
SignedLog<detail::ArrayOf<A>, detail::RealArrayOf<A>> slogdet(const A& a) {
    auto [sign, log] = slogdet(AnyExpr(a));
    return {detail::ArrayOf<A>(std::move(sign)), detail::RealArrayOf<A>(std::move(log))};
}

/// The L of a positive definite L L^H, or the U of U^H U. It reads only that triangle.
template <detail::MatrixOperand A>
detail::ArrayOf<A> cholesky(const A& a, Triangle triangle = Triangle::lower) {
    return detail::ArrayOf<A>(cholesky(AnyExpr(a), triangle));
}

/// Elimination with partial pivoting, of any m x n matrix. `lower` has ones on its diagonal.
template <detail::MatrixOperand A>
Lu<detail::ArrayOf<A>> lu(const A& a) {
    auto [permutation, lower, upper] = lu(AnyExpr(a));
    return {std::move(permutation), detail::ArrayOf<A>(std::move(lower)),
            detail::ArrayOf<A>(std::move(upper))};
}

/// Orthonormal columns times an upper triangle, with LAPACK's signs.
template <detail::MatrixOperand A>
Qr<detail::ArrayOf<A>> qr(const A& a, Basis basis = Basis::thin) {
    auto [q, r] = qr(AnyExpr(a), basis);
    return {detail::ArrayOf<A>(std::move(q)), detail::ArrayOf<A>(std::move(r))};
}

/// The ascending eigenvalues, and the eigenvectors, of a symmetric or Hermitian matrix given by one triangle.
template <detail::MatrixOperand A>
Eigensystem<detail::RealArrayOf<A>, detail::ArrayOf<A>> eigh(const A& a,
                                                             Triangle triangle = Triangle::lower) {
    auto [values, vectors] = eigh(AnyExpr(a), triangle);
    return {detail::RealArrayOf<A>(std::move(values)), detail::ArrayOf<A>(std::move(vectors))};
}
template <detail::MatrixOperand A>
detail::RealArrayOf<A> eigvalsh(const A& a, Triangle triangle = Triangle::lower) {
    return detail::RealArrayOf<A>(eigvalsh(AnyExpr(a), triangle));
}

/// The eigenvalues, in no order, and the right eigenvectors of any square matrix.
template <detail::MatrixOperand A>
Eigensystem<detail::ComplexArrayOf<A>, detail::ComplexArrayOf<A>> eig(const A& a) {
    auto [values, vectors] = eig(AnyExpr(a));
    return {detail::ComplexArrayOf<A>(std::move(values)), detail::ComplexArrayOf<A>(std::move(vectors))};
}
template <detail::MatrixOperand A>
detail::ComplexArrayOf<A> eigvals(const A& a) {
    return detail::ComplexArrayOf<A>(eigvals(AnyExpr(a)));
}

/// The singular value decomposition.
template <detail::MatrixOperand A>
Svd<detail::RealArrayOf<A>, detail::ArrayOf<A>> svd(const A& a, Basis basis = Basis::full) {
    auto [u, s, vh] = svd(AnyExpr(a), basis);
    return {detail::ArrayOf<A>(std::move(u)), detail::RealArrayOf<A>(std::move(s)),
            detail::ArrayOf<A>(std::move(vh))};
}
template <detail::MatrixOperand A>
detail::RealArrayOf<A> svdvals(const A& a) {
    return detail::RealArrayOf<A>(svdvals(AnyExpr(a)));
}

/// The shortest x that brings `matmul(a, x)` nearest to `b`. Singular values up to `cutoff` times the largest
/// count as 0; by default it is epsilon times max(m, n).
template <detail::MatrixOperand A, detail::MatrixOperand B, class X = detail::Both<A, B>>
LeastSquares<detail::RealArrayOf<X>, detail::ArrayOf<X>> lstsq(const A& a, const B& b,
                                                               std::optional<double> cutoff = {}) {
    auto [solution, rank, values] = lstsq(AnyExpr(a), AnyExpr(b), cutoff);
    return {detail::ArrayOf<X>(std::move(solution)), std::move(rank),
            detail::RealArrayOf<X>(std::move(values))};
}

}  // namespace clave
