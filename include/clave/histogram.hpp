#pragma once

// Counts of numbers, from an operand of any shape. As in NumPy, a bin holds its lower edge and the last bin
// its upper edge too; NaN and items outside the edges are not counted.

#include <clave/array.hpp>

#include <cstdint>

namespace clave {

/// Counts in bins of one width from `low` to `high`. It does not wait for the device.
CLAVE_API Array<std::int64_t> histogram(const AnyExpr& values, Index bins, Number low, Number high);
CLAVE_API void histogram(AnyExpr values, Index bins, Number low, Number high, const Out<AnyView>& result);

/// Counts between neighbouring edges, which may have any number type. It waits to check that none decreases.
CLAVE_API Array<std::int64_t> histogram(const AnyExpr& values, const AnyExpr& edges);
CLAVE_API void histogram(AnyExpr values, AnyExpr edges, const Out<AnyView>& result);

/// How often 0, 1, 2 ... occur, up to the largest integer or to `min_length`. Refuses a negative one; waits.
CLAVE_API Array<std::int64_t> bincount(const AnyExpr& values, Index min_length = 0);
/// Fills all of a vector that has at least `min_length` items, and refuses an integer past its end.
CLAVE_API void bincount(AnyExpr values, Index min_length, const Out<AnyView>& result);

inline void histogram(AnyExpr values, Index bins, Number low, Number high,
                      const Out<View<std::int64_t>>& result) {
    histogram(std::move(values), bins, low, high, Out<AnyView>{result.target});
}
inline void histogram(AnyExpr values, AnyExpr edges, const Out<View<std::int64_t>>& result) {
    histogram(std::move(values), std::move(edges), Out<AnyView>{result.target});
}
inline void bincount(AnyExpr values, Index min_length, const Out<View<std::int64_t>>& result) {
    bincount(std::move(values), min_length, Out<AnyView>{result.target});
}
template <class V>
void bincount(AnyExpr values, const Out<V>& result) {
    bincount(std::move(values), 0, result);
}

}  // namespace clave
