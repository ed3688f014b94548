#pragma once

// The scans, selections and sorts of expression text, which has one value for each call.

#include "interpreter/arguments.hpp"

#include <array>

namespace clave::detail {

class Functions;

inline constexpr std::array<std::string_view, 11> algorithm_names{
    "inclusive_scan",     "exclusive_scan", "cumsum", "cumprod",     "compress", "unique",
    "unique_consecutive", "reduce_by_key",  "sort",   "sort_by_key", "argsort"};

AnyExpr call_algorithm(std::string_view name, Arguments& arguments, const Functions& functions);

}  // namespace clave::detail
