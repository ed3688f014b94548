#pragma once

// Python's exact arithmetic on plain whole numbers, where 64 signed bits would not do: 2**64 - 1, 1 << 63.

#include <clave/number.hpp>

#include "core/int128.hpp"

#include <optional>
#include <span>
#include <string_view>

namespace clave::detail {

/// Nothing for any value but a plain whole number.
using Whole = std::optional<Int128>;

Whole whole_of(const Number& number);
/// Past 64 bits, it is rounded to a double.
Number number_of(Int128 whole);

/// The exact result of a function, unless int64 would give it or 128 bits cannot.
Whole whole_arithmetic(std::string_view name, std::span<const Whole> values);

}  // namespace clave::detail
