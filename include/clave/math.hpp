#pragma once

// The floating-point functions; `sin` is in <clave/elementwise.hpp>. Integers of up to 16 bits become
// `float`, and wider ones a `PromotedDouble`. Special values are C99's, and each error bound holds for every
// input.

#include <clave/elementwise.hpp>

namespace clave {

/// The square root, within 3 ULP; correctly rounded for `double`.
template <detail::NumericOperand A>
auto sqrt(const A& a) {
    return detail::mapped<detail::TypeRule::real>("sqrt", a);
}

/// 1 / sqrt(a), within 2 ULP.
template <detail::NumericOperand A>
auto rsqrt(const A& a) {
    return detail::mapped<detail::TypeRule::real>("rsqrt", a);
}

/// Within 3 ULP.
template <detail::NumericOperand A>
auto exp(const A& a) {
    return detail::mapped<detail::TypeRule::real>("exp", a);
}

/// 2 to the power of `a`, within 3 ULP.
template <detail::NumericOperand A>
auto exp2(const A& a) {
    return detail::mapped<detail::TypeRule::real>("exp2", a);
}

/// exp(a) - 1, within 3 ULP even near 0.
template <detail::NumericOperand A>
auto expm1(const A& a) {
    return detail::mapped<detail::TypeRule::real>("expm1", a);
}

/// The natural logarithm, within 3 ULP.
template <detail::NumericOperand A>
auto log(const A& a) {
    return detail::mapped<detail::TypeRule::real>("log", a);
}

/// Within 3 ULP.
template <detail::NumericOperand A>
auto log2(const A& a) {
    return detail::mapped<detail::TypeRule::real>("log2", a);
}

/// Within 3 ULP.
template <detail::NumericOperand A>
auto log10(const A& a) {
    return detail::mapped<detail::TypeRule::real>("log10", a);
}

/// log(1 + a), within 2 ULP even near 0.
template <detail::NumericOperand A>
auto log1p(const A& a) {
    return detail::mapped<detail::TypeRule::real>("log1p", a);
}

/// Within 4 ULP.
template <detail::NumericOperand A>
auto cos(const A& a) {
    return detail::mapped<detail::TypeRule::real>("cos", a);
}

/// Within 5 ULP.
template <detail::NumericOperand A>
auto tan(const A& a) {
    return detail::mapped<detail::TypeRule::real>("tan", a);
}

/// From -pi / 2 to pi / 2, within 4 ULP.
template <detail::NumericOperand A>
auto asin(const A& a) {
    return detail::mapped<detail::TypeRule::real>("asin", a);
}

/// From 0 to pi, within 4 ULP.
template <detail::NumericOperand A>
auto acos(const A& a) {
    return detail::mapped<detail::TypeRule::real>("acos", a);
}

/// From -pi / 2 to pi / 2, within 5 ULP.
template <detail::NumericOperand A>
auto atan(const A& a) {
    return detail::mapped<detail::TypeRule::real>("atan", a);
}

/// Within 4 ULP.
template <detail::NumericOperand A>
auto sinh(const A& a) {
    return detail::mapped<detail::TypeRule::real>("sinh", a);
}

/// Within 4 ULP.
template <detail::NumericOperand A>
auto cosh(const A& a) {
    return detail::mapped<detail::TypeRule::real>("cosh", a);
}

/// Within 5 ULP.
template <detail::NumericOperand A>
auto tanh(const A& a) {
    return detail::mapped<detail::TypeRule::real>("tanh", a);
}

/// The error function, within 16 ULP.
template <detail::NumericOperand A>
auto erf(const A& a) {
    return detail::mapped<detail::TypeRule::real>("erf", a);
}

/// Within 16 ULP. A negative base needs a whole exponent, and otherwise gives NaN.
template <class A, class B>
requires detail::OperandPair<A, B>
auto pow(const A& base, const B& exponent) {
    return detail::mapped<detail::TypeRule::real>("pow", base, exponent);
}

/// The angle of the point (x, y), from -pi to pi, within 6 ULP.
template <class A, class B>
requires detail::OperandPair<A, B>
auto atan2(const A& y, const B& x) { return detail::mapped<detail::TypeRule::real>("atan2", y, x); }

/// sqrt(a * a + b * b) with no overflow on the way, within 4 ULP.
template <class A, class B>
requires detail::OperandPair<A, B>
auto hypot(const A& a, const B& b) { return detail::mapped<detail::TypeRule::real>("hypot", a, b); }

namespace detail {

/// Operands and plain numbers, with at least one operand.
template <class... X>
concept OperandMix = ((NumericOperand<X> || NumberType<X>)&&...) && (Operand<X> || ...);

}  // namespace detail

/// a * b + c, rounded once.
template <class A, class B, class C>
requires detail::OperandMix<A, B, C>
auto fma(const A& a, const B& b, const C& c) {
    return detail::mapped<detail::TypeRule::real>("fma", a, b, c);
}

}  // namespace clave
