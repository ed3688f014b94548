#pragma once

// Histograms, gather, scatter and searchsorted in expression text.

#include "text/value.hpp"

#include <array>
#include <span>
#include <string_view>

namespace clave::detail {

class TextArguments;
class Functions;

inline constexpr std::array<std::string_view, 6> indexing_names{"histogram", "bincount",    "gather",
                                                                "scatter",   "scatter_add", "searchsorted"};

/// Calls one of `indexing_names`.
AnyExpr call_indexing(std::string_view name, TextArguments& arguments, const Functions& functions);

/// `array[indices]`: a gather or a compression where the only index is an array or a list, and otherwise a
/// view.
AnyExpr index_into(const Value& value, std::span<const Value> indices, const Functions& functions);

}  // namespace clave::detail
