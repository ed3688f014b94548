#pragma once

#include <clave/device.hpp>

namespace clave::cli {

/// Runs a new kernel and a built-in expression, and throws unless both agree with the host.
void self_test(const Device& device);

}  // namespace clave::cli
