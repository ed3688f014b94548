#pragma once

// The element-wise functions, for operands of which one or more are sharded. Those must be split alike and
// have the result's rank. The others are numbers, or values that every rank has whole.

#include <clave/logic.hpp>
#include <clave/math.hpp>
#include <clave/mpi/sharded.hpp>

#include <initializer_list>

namespace clave::detail {

/// An operand's whole shape, and its partition if it has one.
struct Spread {
    const mpi::Partition* partition = nullptr;
    Shape shape{};
};

/// That of the sharded operands; refuses operands that do not go together.
CLAVE_API Spread common_spread(std::initializer_list<Spread> operands);
/// This rank's rows of a whole operand, or all of one that is broadcast along them.
CLAVE_API AnyExpr own_part(const Spread& spread, const AnyExpr& whole);
/// This rank's rows. If they are not intact, it sets `fault` and gives a stand-in.
CLAVE_API AnyExpr own_part(const Shard& shard, std::exception_ptr& fault);

template <class X>
Spread spread_of(const X& operand) {
    if constexpr (mpi::ShardedOperand<X>) return {&operand.partition(), operand.shape()};
    if constexpr (Operand<X>) return {nullptr, operand.shape()};
    return {};
}

template <class X>
auto local_operand(const Spread& spread, X&& operand, [[maybe_unused]] std::exception_ptr& fault) {
    if constexpr (mpi::ShardedOperand<X>) {
        return Expr<ItemOf<X>>(own_part(std::forward<X>(operand), fault));
    } else if constexpr (Operand<X>) {
        return Expr<ItemOf<X>>(own_part(spread, operand));
    } else {
        return operand;
    }
}

template <class... X>
concept SomeSharded = (mpi::ShardedOperand<X> || ...);

}  // namespace clave::detail

namespace clave::mpi {

/// Calls an element-wise function, such as your own `Function`, on each rank's part of the operands.
template <class F, class... X>
requires detail::SomeSharded<X...>
auto map(const F& function, X&&... operands) {
    const detail::Spread spread = detail::common_spread({detail::spread_of(operands)...});
    std::exception_ptr fault;
    const auto local = function(detail::local_operand(spread, std::forward<X>(operands), fault)...);
    return ShardedExpr<detail::ItemOf<decltype(local)>>(detail::Shard{*spread.partition, local, fault});
}

/// Converts, as `clave::cast` does.
template <class T, ShardedOperand X>
ShardedExpr<T> cast(X&& a) {
    return map([](const auto& x) { return clave::cast<T>(x); }, std::forward<X>(a));
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and operators
#define CLAVE_FUNCTION(name, ...)                                                                     \
    template <class... X>                                                                             \
    requires detail::SomeSharded<X...>                                                                \
    auto name(X&&... operands) {                                                                      \
        return map([](const auto&... x) { return clave::name(x...); }, std::forward<X>(operands)...); \
    }
#define CLAVE_OPERATOR(symbol, name, arity, ...) CLAVE_OPERATOR_##arity(symbol)
#define CLAVE_OPERATOR_1(symbol)                                                                 \
    template <ShardedOperand A>                                                                  \
    auto operator symbol(A&& a) {                                                                \
        return map([](const auto& x) { return clave::operator symbol(x); }, std::forward<A>(a)); \
    }
#define CLAVE_OPERATOR_2(symbol)                                                              \
    template <class A, class B>                                                               \
    requires detail::SomeSharded<A, B>                                                        \
    auto operator symbol(A&& a, B&& b) {                                                      \
        return map([](const auto& x, const auto& y) { return clave::operator symbol(x, y); }, \
                   std::forward<A>(a), std::forward<B>(b));                                   \
    }
#define CLAVE_UNTYPED(...)
CLAVE_FUNCTION(where, 3)
#include <clave/functions.def>

#define CLAVE_ASSIGNING(symbol)                                                                       \
    template <class T, class B>                                                                       \
    auto operator symbol##=(Sharded<T>& a, B&& b)->decltype(a.local().assign((a symbol b).local())) { \
        detail::assign_shard(a.local().view(), a symbol std::forward<B>(b));                          \
    }
// clang-format off
CLAVE_ASSIGNING(+) CLAVE_ASSIGNING(-) CLAVE_ASSIGNING(*) CLAVE_ASSIGNING(/) CLAVE_ASSIGNING(%)
CLAVE_ASSIGNING(&) CLAVE_ASSIGNING(|) CLAVE_ASSIGNING(^) CLAVE_ASSIGNING(<<) CLAVE_ASSIGNING(>>)
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

#undef CLAVE_OPERATOR_1
#undef CLAVE_OPERATOR_2
#undef CLAVE_ASSIGNING

}  // namespace clave::mpi
