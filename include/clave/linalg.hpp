#pragma once

#include <clave/pending.hpp>

namespace clave {

namespace detail {

template <class A, class B, class = ItemOf<A>, class = ItemOf<B>>
using Product = ResultItem<TypeRule::common, A, B>;

/// What a product can give.
template <class T>
concept Summable = NumberType<ValueOf<T>>;

/// A factor of a product of `T`. Left to the run-time rule, integers with floats would give doubles.
template <class T>
AnyExpr factor(const AnyExpr& operand) {
    return is_promoted<T> ? operand : operand.cast(scalar_of<T>);
}

/// A product that has yet to run. A `PromotedDouble` is an expression, since it may yet become `float`.
template <class T>
using PendingProduct = std::conditional_t<is_promoted<T>, Expr<T>, Pending<ValueOf<T>>>;

CLAVE_API AnyExpr lazy_matvec(const AnyExpr& matrix, const AnyExpr& vector);

}  // namespace detail

/// `matvec` with run-time types.
CLAVE_API AnyArray matvec(const AnyExpr& matrix, const AnyExpr& vector);
CLAVE_API void matvec(AnyExpr matrix, AnyExpr vector, const Out<AnyView>& result);

/// `y = alpha * matvec(a, x) + beta * y`. `alpha` and `beta` are numbers, or one item on the device, for
/// which nothing waits. With a `beta` of 0, `y` is not read.
CLAVE_API void gemv(const AnyExpr& alpha, AnyExpr a, AnyExpr x, const AnyExpr& beta, const AnyView& y);

/// An (m, n) matrix times an (n,) vector, with the same bits on every run. Leading axes are batches, which
/// broadcast: (..., m, n) and (..., n) give (..., m). Element-wise work after it fuses with it.
template <Operand M, Operand V, detail::Summable T = detail::Product<M, V>>
detail::PendingProduct<T> matvec(const M& matrix, const V& vector) {
    return detail::PendingProduct<T>(
        detail::lazy_matvec(detail::factor<T>(matrix), detail::factor<T>(vector)));
}
template <Operand M, Operand V, detail::Summable T>
void matvec(const M& matrix, const V& vector, const Out<View<T>>& result) {
    matvec(AnyExpr(matrix), AnyExpr(vector), Out<AnyView>{result.target});
}

}  // namespace clave
