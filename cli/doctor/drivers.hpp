#pragma once

#include "doctor/probe.hpp"

namespace clave::cli {

/// Reports on each registered driver, and on those that are installed and not registered.
void check_drivers(const Loader& loader, Seconds limit);

}  // namespace clave::cli
