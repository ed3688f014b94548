#pragma once

#include <clave/arg.hpp>

#include "kernel/user_kernel.hpp"

#include <span>
#include <vector>

namespace clave::detail {

/// The arguments with each half as the bits that its parameter takes, and each complex number as the vector.
/// Empty if none needs that. What does not fit its parameter is left for the launch to refuse.
std::vector<Arg> in_declared_types(const UserKernel& kernel, std::span<const Arg> args);

}  // namespace clave::detail
