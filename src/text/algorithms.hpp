#pragma once

// Scans, selections and sorts in expression text, where a call changes nothing and has one value.

#include <clave/any_expr.hpp>

#include <array>
#include <string_view>

namespace clave::detail {

class TextArguments;
class Functions;

inline constexpr std::array<std::string_view, 9> algorithm_names{
    "inclusive_scan", "exclusive_scan", "compress",    "unique", "unique_consecutive",
    "reduce_by_key",  "sort",           "sort_by_key", "argsort"};

/// Calls one of `algorithm_names`.
AnyExpr call_algorithm(std::string_view name, TextArguments& arguments, const Functions& functions);

}  // namespace clave::detail
