#pragma once

#include "schedule/schedule.hpp"

namespace clave::detail {

/// Runs a reduction in as many passes as it takes.
void run_reduction(ScheduledKernel& kernel, const Device& device);

}  // namespace clave::detail
