#pragma once

#include <clave/indexing.hpp>

#include "ops/invocation.hpp"

namespace clave::detail {

/// `searchsorted`.
Invocation search_call(const AnyExpr& sorted, const AnyExpr& values, Side side);

}  // namespace clave::detail
