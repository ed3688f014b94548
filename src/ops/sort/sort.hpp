#pragma once

#include <clave/sort.hpp>

#include "ops/invocation.hpp"

#include <string_view>
#include <variant>

namespace clave::detail {

/// An order of numbers, or a user's comparison.
using Ordering = std::variant<Order, AnyFunction>;

/// Sorted copies of keys, or of keys and values.
Invocation sort_call(std::vector<AnyExpr> operands, const Ordering& ordering, std::string_view name = "sort");
// The two sorts under all others. Each works in place on contiguous rank-1 views of two or more items that do
// not overlap, and allocates before it writes. `values` is null, or has items of 1, 2, 4 or 8 bytes.

/// For numbers.
void radix_sort(std::string_view operation, const AnyView& keys, const AnyView* values, Order order);

/// For keys of up to `largest_compared_item` bytes, of the type that `less` takes.
void merge_sort(std::string_view operation, const AnyView& keys, const AnyView* values,
                const UserFunction& less);

inline constexpr std::size_t largest_compared_item = 1024;

}  // namespace clave::detail
