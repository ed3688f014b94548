#pragma once

#include "schedule/schedule.hpp"

namespace clave::detail {

/// Merges kernels that go through the same rows, so that what they share stays on chip. A temporary that no
/// other kernel reads is then never written. It comes before lifetimes are settled.
void merge_kernels(Schedule& schedule, const DeviceCosts& costs);

}  // namespace clave::detail
