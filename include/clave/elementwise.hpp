#pragma once

#include <clave/array.hpp>
#include <clave/promotion.hpp>

#include <string_view>

namespace clave {

namespace detail {

template <class X>
concept NumericOperand = Operand<X> && NumberType<typename X::value_type>;

template <class A, class B>
constexpr ScalarType common_type() {
    if constexpr (NumberType<A>) {
        return common_type<B, A>();
    } else if constexpr (NumberType<B>) {
        return promote_with_number(scalar_of<typename A::value_type>, scalar_of<B>, ScalarType::float32);
    } else {
        return promote(scalar_of<typename A::value_type>, scalar_of<typename B::value_type>);
    }
}

/// Two operands, or one and a plain number.
template <class A, class B>
concept OperandPair = (NumericOperand<A> && (NumericOperand<B> || NumberType<B>)) ||
                      (NumberType<A> && NumericOperand<B>);

template <TypeRule Rule, class A>
auto unary(std::string_view function, const A& a) {
    constexpr ScalarType result = apply_rule(Rule, scalar_of<typename A::value_type>, ScalarType::float32);
    return Expr<TypeOf<result>>(AnyExpr::call(function, {AnyExpr(a)}));
}

template <TypeRule Rule, class A, class B>
auto binary(std::string_view function, const A& a, const B& b) {
    constexpr ScalarType result = apply_rule(Rule, common_type<A, B>(), ScalarType::float32);
    static_assert(result != no_common_type, "no type holds both uint64 and a signed integer: cast one");
    return Expr<TypeOf<result>>(AnyExpr::call(function, {AnyExpr(a), AnyExpr(b)}));
}

}  // namespace detail

/// Converts. Integers wrap; a float goes to an integer toward zero and saturates, NaN giving 0.
template <detail::NumberType T, detail::NumericOperand A>
Expr<T> cast(const A& a) {
    return Expr<T>(AnyExpr(a).cast(dtype_of<T>()));
}

template <class A, class B>
requires detail::OperandPair<A, B>
auto operator+(const A& a, const B& b) { return detail::binary<detail::TypeRule::common>("add", a, b); }

template <class A, class B>
requires detail::OperandPair<A, B>
auto operator-(const A& a, const B& b) { return detail::binary<detail::TypeRule::common>("subtract", a, b); }

template <class A, class B>
requires detail::OperandPair<A, B>
auto operator*(const A& a, const B& b) { return detail::binary<detail::TypeRule::common>("multiply", a, b); }

/// True division: integers become `float`.
template <class A, class B>
requires detail::OperandPair<A, B>
auto operator/(const A& a, const B& b) { return detail::binary<detail::TypeRule::real>("divide", a, b); }

/// Rounds down. An integer divided by zero gives 0.
template <class A, class B>
requires detail::OperandPair<A, B>
auto floor_divide(const A& a, const B& b) {
    return detail::binary<detail::TypeRule::counted>("floor_divide", a, b);
}

/// What `floor_divide` leaves; it has the divisor's sign.
template <class A, class B>
requires detail::OperandPair<A, B>
auto operator%(const A& a, const B& b) {
    return detail::binary<detail::TypeRule::counted>("remainder", a, b);
}

template <detail::NumericOperand A>
auto operator-(const A& a) {
    return detail::unary<detail::TypeRule::common>("negative", a);
}

/// Within 4 ULP for every input. Integers become `float`.
template <detail::NumericOperand A>
auto sin(const A& a) {
    return detail::unary<detail::TypeRule::real>("sin", a);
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
