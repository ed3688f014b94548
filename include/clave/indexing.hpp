#pragma once

// An index is an integer of any type, and a negative one counts from the end. `take` and `put` do not wait,
// so a bad index is an error at the next wait. `gather` and the scatters pick rows along axis 0, and wait, to
// refuse a bad index before the caller's arrays are written.

#include <clave/array.hpp>

#include <cstdint>
#include <optional>

namespace clave {

/// `take` with run-time types.
CLAVE_API AnyExpr take(const AnyExpr& a, const AnyExpr& indices, std::optional<Axis> axis = {});

/// The items at these indices along an axis, or at these row-major positions.
template <Operand A>
Expr<detail::ItemOf<A>> take(const A& a, const AnyExpr& indices, std::optional<Axis> axis = {}) {
    return Expr<detail::ItemOf<A>>(take(AnyExpr(a), indices, axis));
}

/// Writes the items that `take` would read; one that is named twice gets the last of its values. Along an
/// axis the values broadcast, and otherwise they come in turn.
CLAVE_API void put(const AnyView& target, const AnyExpr& indices, const AnyExpr& values,
                   std::optional<Axis> axis = {});

/// `gather` with run-time types.
CLAVE_API AnyArray gather(const AnyExpr& values, const AnyExpr& indices);
CLAVE_API void gather(AnyExpr values, AnyExpr indices, const Out<AnyView>& result);

/// NumPy's `values[indices]`: the indices' shape, with a row of the values in the place of each.
template <Operand A, Operand I>
detail::Stored<detail::ItemOf<A>> gather(const A& values, const I& indices) {
    return detail::Stored<detail::ItemOf<A>>(gather(AnyExpr(values), AnyExpr(indices)));
}
template <Operand A, Operand I, class T>
requires detail::StoredAs<detail::ItemOf<A>, T>
void gather(const A& values, const I& indices, const Out<View<T>>& result) {
    gather(AnyExpr(Expr<T>(values)), AnyExpr(indices), Out<AnyView>{result.target});
}

/// `target[indices] = values`, which broadcast. A row that is named twice gets the last of its values.
CLAVE_API void scatter(const AnyView& target, const AnyExpr& indices, const AnyExpr& values);

/// NumPy's `add.at`: each value is added, also to a row that is named twice. Floats add in a fixed order.
CLAVE_API void scatter_add(const AnyView& target, const AnyExpr& indices, const AnyExpr& values);

/// Whether a value goes before or after the items that equal it.
enum class Side : std::uint8_t { left, right };

/// Where each value would go in an ascending vector, in which NaN is last. It does not wait for the device.
CLAVE_API Array<std::int64_t> searchsorted(const AnyExpr& sorted, const AnyExpr& values,
                                           Side side = Side::left);
CLAVE_API void searchsorted(AnyExpr sorted, AnyExpr values, Side side, const Out<AnyView>& result);

inline void searchsorted(AnyExpr sorted, AnyExpr values, const Out<AnyView>& result) {
    searchsorted(std::move(sorted), std::move(values), Side::left, result);
}
inline void searchsorted(AnyExpr sorted, AnyExpr values, Side side, const Out<View<std::int64_t>>& result) {
    searchsorted(std::move(sorted), std::move(values), side, Out<AnyView>{result.target});
}
inline void searchsorted(AnyExpr sorted, AnyExpr values, const Out<View<std::int64_t>>& result) {
    searchsorted(std::move(sorted), std::move(values), Side::left, result);
}

}  // namespace clave
