#pragma once

// A transform whose passes all fit on chip, as one call.

#include "ops/fft/pass.hpp"

namespace clave::detail {

struct Transform {
    std::string_view name;
    AxisList axes;                        ///< each of two or more items
    Spectrum spectrum = Spectrum::whole;  ///< along the first of those
    bool is_inverse = false;
    double scale = 1;
};

/// False for a length with a prime factor that is too large.
bool has_passes(const AnyExpr& items, int axis);

/// The items are complex, and `has_passes` along each axis.
AnyExpr transformed(const AnyExpr& items, const Transform& transform);

}  // namespace clave::detail
