#pragma once

// What a value can stand for. In each function, `what` names the value in an error.

#include <clave/call.hpp>

namespace clave::detail {

/// `2.5`, `a list`, `None`.
std::string describe(const Value& value);

/// Whether it is an `AnyExpr`, an `AnyView` or a list; those of rank 0 too.
bool has_items(const Value& value);
/// Of what `has_items`; else rank 0.
Shape shape_of(const Value& value);

/// A plain number, or the item of an array of rank 0, such as a NumPy scalar or `argmax(x)`. That may wait.
std::optional<Number> number_in(const Value& value);
std::optional<std::int64_t> integer_in(const Value& value);
std::int64_t to_integer(const Value& value, std::string_view what);

/// Numbers, or lists of one shape, as a list of one more axis.
List make_list(std::span<const Value> items);
/// The same, or `Values` if they are arrays or ragged.
Value list_value(std::span<const Value> items);
/// Of a `List` or `Values`.
std::vector<Value> items_of(const Value& list);
/// Whole numbers, given one by one or in a list.
std::vector<std::int64_t> to_integers(std::span<const Value> values, std::string_view what);

/// The value on a device; a number becomes rank 0. Whole numbers become int64, and fractions `real`.
AnyExpr to_array(const Value& value, const Device& device, ScalarType real);

/// A value that is to be stored in items of this type. As in NumPy's in-place operators, items may be
/// narrowed, but not from floats to integers to bools. Plain numbers, also in lists, must fit.
AnyExpr to_stored(const Value& value, const Device& device, DType dtype, std::string_view what);

/// Refuses a sparse matrix.
void require_dense(const Value& value);

}  // namespace clave::detail
