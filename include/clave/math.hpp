#pragma once

// The floating-point functions; `sin` is in <clave/elementwise.hpp>. Integers become `float`. Special values
// are C99's, and each error bound holds for every input.

#include <clave/elementwise.hpp>

namespace clave {

/// The square root, within 3 ULP; correctly rounded for `double`.
template <detail::NumericOperand A>
auto sqrt(const A& a) {
    return detail::unary<detail::TypeRule::real>("sqrt", a);
}

/// 1 / sqrt(a), within 2 ULP.
template <detail::NumericOperand A>
auto rsqrt(const A& a) {
    return detail::unary<detail::TypeRule::real>("rsqrt", a);
}

/// Within 3 ULP.
template <detail::NumericOperand A>
auto exp(const A& a) {
    return detail::unary<detail::TypeRule::real>("exp", a);
}

/// 2 to the power of `a`, within 3 ULP.
template <detail::NumericOperand A>
auto exp2(const A& a) {
    return detail::unary<detail::TypeRule::real>("exp2", a);
}

/// exp(a) - 1, within 3 ULP even near 0.
template <detail::NumericOperand A>
auto expm1(const A& a) {
    return detail::unary<detail::TypeRule::real>("expm1", a);
}

/// The natural logarithm, within 3 ULP.
template <detail::NumericOperand A>
auto log(const A& a) {
    return detail::unary<detail::TypeRule::real>("log", a);
}

/// Within 3 ULP.
template <detail::NumericOperand A>
auto log2(const A& a) {
    return detail::unary<detail::TypeRule::real>("log2", a);
}

/// Within 3 ULP.
template <detail::NumericOperand A>
auto log10(const A& a) {
    return detail::unary<detail::TypeRule::real>("log10", a);
}

/// log(1 + a), within 2 ULP even near 0.
template <detail::NumericOperand A>
auto log1p(const A& a) {
    return detail::unary<detail::TypeRule::real>("log1p", a);
}

/// Within 4 ULP.
template <detail::NumericOperand A>
auto cos(const A& a) {
    return detail::unary<detail::TypeRule::real>("cos", a);
}

/// Within 5 ULP.
template <detail::NumericOperand A>
auto tan(const A& a) {
    return detail::unary<detail::TypeRule::real>("tan", a);
}

/// From -pi / 2 to pi / 2, within 4 ULP.
template <detail::NumericOperand A>
auto asin(const A& a) {
    return detail::unary<detail::TypeRule::real>("asin", a);
}

/// From 0 to pi, within 4 ULP.
template <detail::NumericOperand A>
auto acos(const A& a) {
    return detail::unary<detail::TypeRule::real>("acos", a);
}

/// From -pi / 2 to pi / 2, within 5 ULP.
template <detail::NumericOperand A>
auto atan(const A& a) {
    return detail::unary<detail::TypeRule::real>("atan", a);
}

/// Within 4 ULP.
template <detail::NumericOperand A>
auto sinh(const A& a) {
    return detail::unary<detail::TypeRule::real>("sinh", a);
}

/// Within 4 ULP.
template <detail::NumericOperand A>
auto cosh(const A& a) {
    return detail::unary<detail::TypeRule::real>("cosh", a);
}

/// Within 5 ULP.
template <detail::NumericOperand A>
auto tanh(const A& a) {
    return detail::unary<detail::TypeRule::real>("tanh", a);
}

/// The error function, within 16 ULP.
template <detail::NumericOperand A>
auto erf(const A& a) {
    return detail::unary<detail::TypeRule::real>("erf", a);
}

/// Within 16 ULP. A negative base needs a whole exponent, and otherwise gives NaN.
template <class A, class B>
requires detail::OperandPair<A, B>
auto pow(const A& base, const B& exponent) {
    return detail::binary<detail::TypeRule::real>("pow", base, exponent);
}

/// The angle of the point (x, y), from -pi to pi, within 6 ULP.
template <class A, class B>
requires detail::OperandPair<A, B>
auto atan2(const A& y, const B& x) { return detail::binary<detail::TypeRule::real>("atan2", y, x); }

/// sqrt(a * a + b * b) with no overflow on the way, within 4 ULP.
template <class A, class B>
requires detail::OperandPair<A, B>
auto hypot(const A& a, const B& b) { return detail::binary<detail::TypeRule::real>("hypot", a, b); }

namespace detail {

/// Operands and plain numbers, with at least one operand.
template <class... X>
concept OperandMix = ((NumericOperand<X> || NumberType<X>)&&...) && (Operand<X> || ...);

}  // namespace detail

/// a * b + c, rounded once.
template <class A, class B, class C>
requires detail::OperandMix<A, B, C>
auto fma(const A& a, const B& b, const C& c) {
    using namespace detail;
    using Result = TypeOf<apply_rule(TypeRule::real, common_type<A, B, C>(), ScalarType::float32)>;
    return Expr<Result>(AnyExpr::call("fma", {AnyExpr(a), AnyExpr(b), AnyExpr(c)}));
}

}  // namespace clave
