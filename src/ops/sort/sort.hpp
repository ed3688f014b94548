#pragma once

#include <clave/sort.hpp>

#include "ops/invocation.hpp"
#include "registry/arguments.hpp"
#include "runtime/cl.hpp"

#include <optional>
#include <string_view>
#include <variant>

namespace clave::detail {

/// An order of numbers, or a user's comparison.
using Ordering = std::variant<Order, AnyFunction>;

/// Copies of keys, or of keys and values, sorted along their last axis.
Invocation sort_call(std::vector<AnyExpr> operands, const Ordering& ordering, std::string_view name = "sort");

/// Sorts numbers and their values in place, along their last axis.
void sort_rows(std::string_view name, const AnyView& keys, const AnyView& values, Order order);

/// The argument `axis`, if it is given.
std::optional<Axis> axis_among(const Arguments& given);

inline std::uint64_t row_length(const Shape& shape) { return shape[shape.rank() - 1]; }

/// Exchanges an axis, counted from 0, with the last, which a second time undoes.
template <class X>
X turned(const X& array, Axis axis) {
    return axis.index == array.shape().rank() - 1 ? array : array.transpose(axis, Axis{-1});
}

/// How a call that works along the last axis can be cut.
std::vector<Split> splits_by_rows(const Shape& shape);

/// Each item's position along the last axis, in the narrower of int32 and int64 that holds it.
AnyExpr positions_in_rows(const Device& device, const Shape& shape);

// The two sorts under all others. Each works in place on contiguous views that do not overlap, with rows of
// two or more items. `values` is null, or has items of 1, 2, 4 or 8 bytes.

/// All numbers but `complex128`, which no integer holds.
inline bool has_digits(DType dtype) { return dtype.is_number() && dtype.size() <= 8; }

/// For keys that have digits, along the last axis.
void radix_sort(std::string_view operation, const AnyView& keys, const AnyView* values, Order order);

/// The same for a vector on a GPU, with no wait. It may leave the keys as they are if a kernel finds that a
/// `ulong` among some flags is 0.
void radix_sort_if(std::string_view operation, const AnyView& keys, const AnyView& values, cl_mem flags,
                   std::uint32_t which);

/// For a vector of keys of up to `largest_compared_item` bytes, of the type that `less` takes.
void merge_sort(std::string_view operation, const AnyView& keys, const AnyView* values,
                const UserFunction& less);

inline constexpr std::size_t largest_compared_item = 1024;

}  // namespace clave::detail
