#pragma once

#include <clave/any_expr.hpp>
#include <clave/tape.hpp>

namespace clave::detail {

/// Floats in [0, 1) from 32 random bits an item, or doubles from 64.
AnyExpr uniform_from_bits(const AnyExpr& bits, DType dtype);

/// Standard normal floats from two such sets of bits.
AnyExpr normal_from_bits(const AnyExpr& radius_bits, const AnyExpr& angle_bits, DType dtype);

}  // namespace clave::detail
