#pragma once

#include <clave/observer.hpp>

namespace clave::cli {

/// Prints warnings to standard error and, if that is a terminal, a bar for a task that takes a while.
Observer& terminal();

/// Clears a bar that an error cut short.
void clear_progress() noexcept;

}  // namespace clave::cli
