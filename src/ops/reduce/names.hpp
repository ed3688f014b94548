#pragma once

#include <array>
#include <string_view>

namespace clave::detail {

/// In the order of `Reduction`.
inline constexpr std::array<std::string_view, 11> reduction_names{
    "sum", "prod", "min", "max", "argmin", "argmax", "mean", "norm", "any", "all", "count_nonzero"};

}  // namespace clave::detail
