#pragma once

// Stable sorts of rank-1 arrays and views. Numbers sort by value, with NaN last in either order and the two
// zeros equal. Any other items take `less`, a `Function<bool(T, T)>` that says whether its first argument
// belongs before its second.

#include <clave/function.hpp>

#include <cstdint>

namespace clave {

/// Of different keys; equal ones keep their order in both.
enum class Order : std::uint8_t { ascending, descending };

/// Sorts in place.
CLAVE_API void sort(const AnyView& keys, Order order = Order::ascending);
CLAVE_API void sort(const AnyView& keys, const AnyFunction& less);

/// Sorts the keys in place, and moves as many values of any type with them.
CLAVE_API void sort_by_key(const AnyView& keys, const AnyView& values, Order order = Order::ascending);
CLAVE_API void sort_by_key(const AnyView& keys, const AnyView& values, const AnyFunction& less);

/// The positions of the keys in their sorted order.
CLAVE_API Array<std::int64_t> argsort(const AnyExpr& keys, Order order = Order::ascending);
CLAVE_API Array<std::int64_t> argsort(const AnyExpr& keys, const AnyFunction& less);
CLAVE_API void argsort(AnyExpr keys, const Out<AnyView>& result);
CLAVE_API void argsort(AnyExpr keys, Order order, const Out<AnyView>& result);
CLAVE_API void argsort(AnyExpr keys, const AnyFunction& less, const Out<AnyView>& result);

inline void argsort(AnyExpr keys, const Out<View<std::int64_t>>& result) {
    argsort(std::move(keys), Out<AnyView>{result.target});
}
template <class How>
void argsort(AnyExpr keys, const How& how, const Out<View<std::int64_t>>& result) {
    argsort(std::move(keys), how, Out<AnyView>{result.target});
}

}  // namespace clave
