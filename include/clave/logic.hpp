#pragma once

// Element-wise comparisons, logic, bits and choices.

#include <clave/elementwise.hpp>

namespace clave {

// Comparisons give bools. Integers are compared exactly, with any type and with a number out of their range.

template <class A, class B>
requires detail::OperandPair<A, B>
auto operator==(const A& a, const B& b) {
    return detail::mapped<detail::TypeRule::comparison>("equal", a, b);
}

template <class A, class B>
requires detail::OperandPair<A, B>
auto operator!=(const A& a, const B& b) {
    return detail::mapped<detail::TypeRule::comparison>("not_equal", a, b);
}

template <class A, class B>
requires detail::OperandPair<A, B>
auto operator<(const A& a, const B& b) { return detail::mapped<detail::TypeRule::comparison>("less", a, b); }

template <class A, class B>
requires detail::OperandPair<A, B>
auto operator<=(const A& a, const B& b) {
    return detail::mapped<detail::TypeRule::comparison>("less_equal", a, b);
}

template <class A, class B>
requires detail::OperandPair<A, B>
auto operator>(const A& a, const B& b) {
    return detail::mapped<detail::TypeRule::comparison>("greater", a, b);
}

template <class A, class B>
requires detail::OperandPair<A, B>
auto operator>=(const A& a, const B& b) {
    return detail::mapped<detail::TypeRule::comparison>("greater_equal", a, b);
}

template <detail::NumericOperand A>
auto isnan(const A& a) {
    return detail::mapped<detail::TypeRule::comparison>("isnan", a);
}

template <detail::NumericOperand A>
auto isinf(const A& a) {
    return detail::mapped<detail::TypeRule::comparison>("isinf", a);
}

/// Neither NaN nor infinite.
template <detail::NumericOperand A>
auto isfinite(const A& a) {
    return detail::mapped<detail::TypeRule::comparison>("isfinite", a);
}

// Any number but zero is true. Both sides are always computed.

template <class A, class B>
requires detail::OperandPair<A, B>
auto operator&&(const A& a, const B& b) {
    return detail::mapped<detail::TypeRule::logical>("logical_and", a, b);
}

template <class A, class B>
requires detail::OperandPair<A, B>
auto operator||(const A& a, const B& b) {
    return detail::mapped<detail::TypeRule::logical>("logical_or", a, b);
}

template <detail::NumericOperand A>
auto operator!(const A& a) {
    return detail::mapped<detail::TypeRule::logical>("logical_not", a);
}

// On the bits of integers, and on bools.

template <class A, class B>
requires detail::OperandPair<A, B>
auto operator&(const A& a, const B& b) {
    return detail::mapped<detail::TypeRule::common>("bitwise_and", a, b);
}

template <class A, class B>
requires detail::OperandPair<A, B>
auto operator|(const A& a, const B& b) {
    return detail::mapped<detail::TypeRule::common>("bitwise_or", a, b);
}

template <class A, class B>
requires detail::OperandPair<A, B>
auto operator^(const A& a, const B& b) {
    return detail::mapped<detail::TypeRule::common>("bitwise_xor", a, b);
}

template <detail::NumericOperand A>
auto operator~(const A& a) {
    return detail::mapped<detail::TypeRule::common>("invert", a);
}

/// A count that is negative, or of the whole width or more, shifts every bit out.
template <class A, class B>
requires detail::OperandPair<A, B>
auto operator<<(const A& a, const B& b) {
    return detail::mapped<detail::TypeRule::counted>("left_shift", a, b);
}

/// Likewise; a signed integer keeps its sign.
template <class A, class B>
requires detail::OperandPair<A, B>
auto operator>>(const A& a, const B& b) {
    return detail::mapped<detail::TypeRule::counted>("right_shift", a, b);
}

// Compound assignments write through, as `assign` does.

template <Operand A, class B>
auto operator&=(A&& a, const B& b) -> decltype(a.assign(a & b)) {
    a.assign(a & b);
}

template <Operand A, class B>
auto operator|=(A&& a, const B& b) -> decltype(a.assign(a | b)) {
    a.assign(a | b);
}

template <Operand A, class B>
auto operator^=(A&& a, const B& b) -> decltype(a.assign(a ^ b)) {
    a.assign(a ^ b);
}

template <Operand A, class B>
auto operator<<=(A&& a, const B& b) -> decltype(a.assign(a << b)) {
    a.assign(a << b);
}

template <Operand A, class B>
auto operator>>=(A&& a, const B& b) -> decltype(a.assign(a >> b)) {
    a.assign(a >> b);
}

/// The smaller of each pair: NaN if either is, and -0 is below +0.
template <class A, class B>
requires detail::OperandPair<A, B>
auto minimum(const A& a, const B& b) { return detail::mapped<detail::TypeRule::common>("minimum", a, b); }

/// The larger, by the same rules.
template <class A, class B>
requires detail::OperandPair<A, B>
auto maximum(const A& a, const B& b) { return detail::mapped<detail::TypeRule::common>("maximum", a, b); }

/// `minimum(maximum(a, low), high)`.
template <detail::NumericOperand A, class Low, class High>
requires detail::OperandPair<A, Low> && detail::OperandPair<A, High>
auto clip(const A& a, const Low& low, const High& high) {
    return detail::mapped<detail::TypeRule::common>("clip", a, low, high);
}

/// `a` where the condition is not zero, and `b` elsewhere. Both may be plain numbers.
template <detail::NumericOperand Condition, class A, class B>
requires detail::OperandPair<Condition, A> && detail::OperandPair<Condition, B>
auto where(const Condition& condition, const A& a, const B& b) {
    return Expr<detail::ResultItem<detail::TypeRule::choice, A, B>>(
        AnyExpr::call("where", {AnyExpr(condition), AnyExpr(a), AnyExpr(b)}, Promotion::Style::typed));
}

/// The same for enums, vectors or structs of one type.
template <detail::NumericOperand Condition, Operand A, OperandOf<typename A::value_type> B>
requires(!detail::NumericOperand<A>) auto where(const Condition& condition, const A& a, const B& b) {
    return Expr<typename A::value_type>(AnyExpr::call("where", {AnyExpr(condition), AnyExpr(a), AnyExpr(b)}));
}

}  // namespace clave
