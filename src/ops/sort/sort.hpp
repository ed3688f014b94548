#pragma once

// The two sorts under the public ones. Each works in place on contiguous rank-1 views of two or more items
// that do not overlap, and allocates before it writes. `values` is null, or has items of 1, 2, 4 or 8 bytes.

#include <clave/sort.hpp>

#include <string_view>

namespace clave::detail {

struct UserFunction;

/// For numbers.
void radix_sort(std::string_view operation, const AnyView& keys, const AnyView* values, Order order);

/// For keys of up to `largest_compared_item` bytes, of the type that `less` takes.
void merge_sort(std::string_view operation, const AnyView& keys, const AnyView* values,
                const UserFunction& less);

inline constexpr std::size_t largest_compared_item = 1024;

}  // namespace clave::detail
