#pragma once

#include <clave/compare.hpp>

#include <string_view>

namespace clave::detail {

/// Refuses a tolerance that is negative or NaN.
void require_valid_tolerance(std::string_view operation, const Tolerance& tolerance);

}  // namespace clave::detail
