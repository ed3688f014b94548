#pragma once

#include <clave/scan.hpp>

#include "ops/invocation.hpp"

namespace clave::detail {

/// Its operands are the values, then any heads, then an exclusive scan's initial value. It adds up in the
/// type of a target.
Invocation scan_call(const AnyExpr& values, const ScanOptions& options, bool is_exclusive,
                     const AnyView* target = nullptr);

}  // namespace clave::detail
