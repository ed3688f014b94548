#pragma once

#include <clave/reduce.hpp>
#include <clave/sparse.hpp>

#include "core/int128.hpp"

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

namespace clave::detail {

/// Numbers from nested brackets, still on the host.
struct List {
    std::vector<std::uint64_t> extents;
    std::vector<Number> items;
};

/// Python's `start:stop:step`.
using Slice = std::array<std::optional<std::int64_t>, 3>;
struct None {};
struct Ellipsis {};
/// A whole number past 64 bits, on its way to one within them.
struct Huge {
    Int128 value;
};

using Value =
    std::variant<Number, List, AnyExpr, DType, Slice, None, Ellipsis, Reduction, AnySparseMatrix, Huge>;

/// The exact result of a function of plain whole numbers, unless int64 would give it or 128 bits cannot.
std::optional<Value> whole_arithmetic(std::string_view name, std::span<const Value> values);
/// Nothing else takes a `Huge`.
void round_if_huge(Value& value);

/// A plain number, or the item of an array of rank 0, such as a NumPy scalar or `argmax(x)`.
std::optional<Number> number_in(const Value& value);

List make_list(std::span<const Value> items);
Slice make_slice(std::span<const Value> bounds);

/// `what` names the value in an error.
std::int64_t to_integer(const Value& value, std::string_view what);
/// One extent, or a list of them.
Shape to_shape(const Value& value, std::string_view function);
/// The value on the device; a number becomes rank 0. Fractions become `real`.
AnyExpr to_array(const Value& value, const Device& device, ScalarType real);

/// NumPy's basic indexing.
AnyView subscript(const AnyView& view, std::span<const Value> indices);

}  // namespace clave::detail
