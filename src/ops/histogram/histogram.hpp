#pragma once

#include <clave/histogram.hpp>

#include "ops/invocation.hpp"

namespace clave::detail {

Invocation histogram_call(const AnyExpr& values, Index bins, const Number& low, const Number& high);
/// Waits to check the edges.
Invocation histogram_call(const AnyExpr& values, const AnyExpr& edges);
/// Waits for the largest item.
Invocation bincount_call(const AnyExpr& values, Index min_length);

}  // namespace clave::detail
