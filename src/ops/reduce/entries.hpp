#pragma once

// What the entries of all reductions share.

#include "registry/entry.hpp"

namespace clave::detail {

/// What `axis` and `keepdims` ask for.
ReduceOptions reduce_options(const Arguments& given);

/// A reduction of `values`. If only integers made it a double, it may be rounded to fit a `float32` output.
AnyExpr fit_for_output(const Arguments& given, const AnyExpr& values, AnyExpr result);

}  // namespace clave::detail
