#pragma once

// Stable sorts of a vector, or of each line along an axis. Numbers sort by value, with NaN last in either
// order and the two zeros equal. Any other items take `less`, a `Function<bool(T, T)>` that says whether its
// first argument belongs before its second.

#include <clave/function.hpp>

#include <cstdint>
#include <utility>

namespace clave {

/// Of different keys; equal ones keep their order in both.
enum class Order : std::uint8_t { ascending, descending };

/// Sorts in place.
CLAVE_API void sort(const AnyView& keys, Order order = Order::ascending);
CLAVE_API void sort(const AnyView& keys, const AnyFunction& less);
CLAVE_API void sort(const AnyView& keys, Axis axis, Order order = Order::ascending);
CLAVE_API void sort(const AnyView& keys, Axis axis, const AnyFunction& less);

/// Sorts the keys in place, and moves as many values of any type with them.
CLAVE_API void sort_by_key(const AnyView& keys, const AnyView& values, Order order = Order::ascending);
CLAVE_API void sort_by_key(const AnyView& keys, const AnyView& values, const AnyFunction& less);
CLAVE_API void sort_by_key(const AnyView& keys, const AnyView& values, Axis axis,
                           Order order = Order::ascending);
CLAVE_API void sort_by_key(const AnyView& keys, const AnyView& values, Axis axis, const AnyFunction& less);

/// The positions of the keys in their sorted order.
CLAVE_API Array<std::int64_t> argsort(const AnyExpr& keys, Order order = Order::ascending);
CLAVE_API Array<std::int64_t> argsort(const AnyExpr& keys, const AnyFunction& less);
CLAVE_API void argsort(AnyExpr keys, const Out<AnyView>& result);
CLAVE_API void argsort(AnyExpr keys, Order order, const Out<AnyView>& result);
CLAVE_API void argsort(AnyExpr keys, const AnyFunction& less, const Out<AnyView>& result);
/// The same along an axis, in the keys' shape.
CLAVE_API Array<std::int64_t> argsort(const AnyExpr& keys, Axis axis, Order order = Order::ascending);
CLAVE_API Array<std::int64_t> argsort(const AnyExpr& keys, Axis axis, const AnyFunction& less);
CLAVE_API void argsort(AnyExpr keys, Axis axis, const Out<AnyView>& result);
CLAVE_API void argsort(AnyExpr keys, Axis axis, Order order, const Out<AnyView>& result);
CLAVE_API void argsort(AnyExpr keys, Axis axis, const AnyFunction& less, const Out<AnyView>& result);

inline void argsort(AnyExpr keys, const Out<View<std::int64_t>>& result) {
    argsort(std::move(keys), Out<AnyView>{result.target});
}
template <class How>
void argsort(AnyExpr keys, const How& how, const Out<View<std::int64_t>>& result) {
    argsort(std::move(keys), how, Out<AnyView>{result.target});
}
template <class How>
void argsort(AnyExpr keys, Axis axis, const How& how, const Out<View<std::int64_t>>& result) {
    argsort(std::move(keys), axis, how, Out<AnyView>{result.target});
}

namespace detail {
template <class X>
concept TopKOption = std::is_same_v<X, Axis> || std::is_same_v<X, Order>;
}

/// What `top_k` chose, and their positions.
template <class Values>
struct TopK {
    Values values;
    Array<std::int64_t> indices;
};

/// `top_k` with run-time types.
CLAVE_API TopK<AnyArray> top_k(const AnyExpr& values, Index k, Order order = Order::descending);
CLAVE_API TopK<AnyArray> top_k(const AnyExpr& values, Index k, Axis axis, Order order = Order::descending);

/// The first `k` numbers of each line in sorted order: by default the largest. Without an axis, all items are
/// one line. The options are an `Axis` and an `Order`, in that order.
template <Operand A, detail::TopKOption... Options, class Values = detail::Stored<detail::ItemOf<A>>>
TopK<Values> top_k(const A& values, Index k, const Options&... options) {
    TopK<AnyArray> top = top_k(AnyExpr(values), k, options...);
    return {Values(std::move(top.values)), std::move(top.indices)};
}

}  // namespace clave
