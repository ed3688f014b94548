#pragma once

// An index is an integer of any type. It picks a row along axis 0, and a negative one counts from the end.
// One that is out of range is refused before the caller's arrays are written, so these calls wait for that
// check.

#include <clave/array.hpp>

#include <cstdint>

namespace clave {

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
