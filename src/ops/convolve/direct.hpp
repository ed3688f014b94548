#pragma once

#include <clave/any_expr.hpp>

#include <optional>
#include <string_view>

namespace clave::detail {

/// For each window that lies wholly inside `items`, the sum of their products with the weights. Both have one
/// type: floats, complex numbers or unsigned integers, of 32 bits or more. An `estimate` of the result is
/// taken wherever it is finite.
AnyExpr window_sums(std::string_view name, const AnyExpr& items, const AnyExpr& weights,
                    const std::optional<AnyExpr>& estimate = {});

}  // namespace clave::detail
