#pragma once

// The element-wise operators and functions of <clave/functions.def>. Each takes arrays, views and
// expressions, which broadcast as in NumPy, and gives an `Expr`. All but one operand may be plain numbers.

#include <clave/array.hpp>
#include <clave/promotion.hpp>

#include <string_view>
#include <utility>

namespace clave {

namespace detail {

template <class X>
concept NumericOperand = Operand<X> && NumberType<typename std::remove_cvref_t<X>::value_type>;

/// So many operands and plain numbers, with at least one operand.
template <int Arity, class... X>
concept OperandMix = (sizeof...(X) == Arity) &&
                     ((NumericOperand<X> || NumberType<std::remove_cvref_t<X>>)&&...) && (Operand<X> || ...);

template <TypeRule Rule, class... X>
auto mapped(std::string_view function, X&&... operands) {
    return Expr<ResultItem<Rule, std::remove_cvref_t<X>...>>(
        AnyExpr::call(function, {take(std::forward<X>(operands))...}, Promotion::Style::typed));
}

}  // namespace detail

/// Converts. Integers wrap; a float goes to an integer toward zero and saturates, NaN giving 0.
/// A complex number goes only to another or to a bool: take its `real`, `imag` or `abs` first.
template <detail::NumberType T, detail::NumericOperand A>
Expr<T> cast(A&& a) {
    return Expr<T>(detail::take(std::forward<A>(a)).cast(dtype_of<T>()));
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and operators
#define CLAVE_FUNCTION(name, arity, rule, ...)                                              \
    template <class... X>                                                                   \
    requires detail::OperandMix<arity, X...>                                                \
    auto name(X&&... operands) {                                                            \
        return detail::mapped<detail::TypeRule::rule>(#name, std::forward<X>(operands)...); \
    }
#define CLAVE_OPERATOR(symbol, name, arity, rule, ...) CLAVE_OPERATOR_##arity(symbol, name, rule)
#define CLAVE_OPERATOR_1(symbol, name, rule)                                      \
    template <detail::NumericOperand A>                                           \
    auto operator symbol(A&& a) {                                                 \
        return detail::mapped<detail::TypeRule::rule>(#name, std::forward<A>(a)); \
    }
#define CLAVE_OPERATOR_2(symbol, name, rule)                                                          \
    template <class A, class B>                                                                       \
    requires detail::OperandMix<2, A, B>                                                              \
    auto operator symbol(A&& a, B&& b) {                                                              \
        return detail::mapped<detail::TypeRule::rule>(#name, std::forward<A>(a), std::forward<B>(b)); \
    }
#define CLAVE_UNTYPED(...)
#include <clave/functions.def>

// Compound assignments write through, as `assign` does.
#define CLAVE_ASSIGNING(symbol)                                             \
    template <Operand A, class B>                                           \
    auto operator symbol##=(A&& a, B&& b)->decltype(a.assign(a symbol b)) { \
        a.assign(a symbol std::forward<B>(b));                              \
    }
// clang-format off
CLAVE_ASSIGNING(+) CLAVE_ASSIGNING(-) CLAVE_ASSIGNING(*) CLAVE_ASSIGNING(/) CLAVE_ASSIGNING(%)
CLAVE_ASSIGNING(&) CLAVE_ASSIGNING(|) CLAVE_ASSIGNING(^) CLAVE_ASSIGNING(<<) CLAVE_ASSIGNING(>>)
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

#undef CLAVE_OPERATOR_1
#undef CLAVE_OPERATOR_2
#undef CLAVE_ASSIGNING

}  // namespace clave
