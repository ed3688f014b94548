#pragma once

#include <atomic>

namespace clave::cli {

/// From now on Ctrl-C sets this flag, and only a second one ends the process. Call it before any device is
/// listed or opened.
const std::atomic<bool>& catch_interrupt();

}  // namespace clave::cli
