#pragma once

// Choosing by a condition. The comparisons and logic that make one are element-wise operators.

#include <clave/elementwise.hpp>

namespace clave {

/// `a` where the condition is not zero, and `b` elsewhere. Both may be plain numbers.
template <detail::NumericOperand Condition, class A, class B>
requires detail::OperandMix<3, Condition, A, B>
auto where(Condition&& condition, A&& a, B&& b) {
    using Item = detail::ResultItem<detail::TypeRule::choice, std::remove_cvref_t<A>, std::remove_cvref_t<B>>;
    return Expr<Item>(AnyExpr::call("where",
                                    {detail::take(std::forward<Condition>(condition)),
                                     detail::take(std::forward<A>(a)), detail::take(std::forward<B>(b))},
                                    Promotion::Style::typed));
}

/// The same for enums, vectors or structs of one type.
template <detail::NumericOperand Condition, Operand A, OperandOf<typename A::value_type> B>
requires(!detail::NumericOperand<A>) auto where(const Condition& condition, const A& a, const B& b) {
    return Expr<typename A::value_type>(AnyExpr::call("where", {AnyExpr(condition), AnyExpr(a), AnyExpr(b)}));
}

}  // namespace clave
