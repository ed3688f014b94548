#pragma once

// Element-wise arithmetic. Each function takes arrays, views and expressions, which broadcast as in NumPy,
// and gives an `Expr`. Either of two operands may be a plain number. Integers wrap.

#include <clave/array.hpp>
#include <clave/promotion.hpp>

#include <string_view>

namespace clave {

namespace detail {

template <class X>
concept NumericOperand = Operand<X> && NumberType<typename X::value_type>;

/// Two operands, or one and a plain number.
template <class A, class B>
concept OperandPair = (NumericOperand<A> && (NumericOperand<B> || NumberType<B>)) ||
                      (NumberType<A> && NumericOperand<B>);

template <TypeRule Rule, class... X>
auto mapped(std::string_view function, const X&... operands) {
    return Expr<ResultItem<Rule, X...>>(
        AnyExpr::call(function, {AnyExpr(operands)...}, Promotion::Style::typed));
}

}  // namespace detail

/// Converts. Integers wrap; a float goes to an integer toward zero and saturates, NaN giving 0.
template <detail::NumberType T, detail::NumericOperand A>
Expr<T> cast(const A& a) {
    return Expr<T>(AnyExpr(a).cast(dtype_of<T>()));
}

template <class A, class B>
requires detail::OperandPair<A, B>
auto operator+(const A& a, const B& b) { return detail::mapped<detail::TypeRule::common>("add", a, b); }

template <class A, class B>
requires detail::OperandPair<A, B>
auto operator-(const A& a, const B& b) { return detail::mapped<detail::TypeRule::common>("subtract", a, b); }

template <class A, class B>
requires detail::OperandPair<A, B>
auto operator*(const A& a, const B& b) { return detail::mapped<detail::TypeRule::common>("multiply", a, b); }

/// True division: integers become a `PromotedDouble`.
template <class A, class B>
requires detail::OperandPair<A, B>
auto operator/(const A& a, const B& b) { return detail::mapped<detail::TypeRule::quotient>("divide", a, b); }

/// Rounds down. An integer divided by zero gives 0.
template <class A, class B>
requires detail::OperandPair<A, B>
auto floor_divide(const A& a, const B& b) {
    return detail::mapped<detail::TypeRule::counted>("floor_divide", a, b);
}

/// What `floor_divide` leaves; it has the divisor's sign.
template <class A, class B>
requires detail::OperandPair<A, B>
auto operator%(const A& a, const B& b) {
    return detail::mapped<detail::TypeRule::counted>("remainder", a, b);
}

/// `pow` for floats. Integers stay exact, and wrap; they take no negative exponent.
template <class A, class B>
requires detail::OperandPair<A, B>
auto power(const A& base, const B& exponent) {
    return detail::mapped<detail::TypeRule::counted>("power", base, exponent);
}

template <detail::NumericOperand A>
auto operator-(const A& a) {
    return detail::mapped<detail::TypeRule::common>("negative", a);
}

/// The magnitude. The smallest signed integer stays as it is.
template <detail::NumericOperand A>
auto abs(const A& a) {
    return detail::mapped<detail::TypeRule::common>("abs", a);
}

/// -1, 0 or 1, or NaN.
template <detail::NumericOperand A>
auto sign(const A& a) {
    return detail::mapped<detail::TypeRule::common>("sign", a);
}

/// The nearest whole number that is not above. Integers stay as they are, also in `ceil` and `round`.
template <detail::NumericOperand A>
auto floor(const A& a) {
    return detail::mapped<detail::TypeRule::common>("floor", a);
}

/// The nearest whole number that is not below.
template <detail::NumericOperand A>
auto ceil(const A& a) {
    return detail::mapped<detail::TypeRule::common>("ceil", a);
}

/// The nearest whole number; halves go to the even one.
template <detail::NumericOperand A>
auto round(const A& a) {
    return detail::mapped<detail::TypeRule::common>("round", a);
}

/// Within 4 ULP for every input. Integers become floats, as in <clave/math.hpp>.
template <detail::NumericOperand A>
auto sin(const A& a) {
    return detail::mapped<detail::TypeRule::real>("sin", a);
}

// Compound assignments write through, as `assign` does.

template <Operand A, class B>
auto operator+=(A&& a, const B& b) -> decltype(a.assign(a + b)) {
    a.assign(a + b);
}
template <Operand A, class B>
auto operator-=(A&& a, const B& b) -> decltype(a.assign(a - b)) {
    a.assign(a - b);
}
template <Operand A, class B>
auto operator*=(A&& a, const B& b) -> decltype(a.assign(a * b)) {
    a.assign(a * b);
}
template <Operand A, class B>
auto operator/=(A&& a, const B& b) -> decltype(a.assign(a / b)) {
    a.assign(a / b);
}
template <Operand A, class B>
auto operator%=(A&& a, const B& b) -> decltype(a.assign(a % b)) {
    a.assign(a % b);
}

}  // namespace clave
