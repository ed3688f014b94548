#pragma once

#include <clave/observer.hpp>

namespace clave::cli {

/// Prints warnings to standard error and, if that is a terminal, a bar for a task that takes a while.
Observer& terminal();

/// Clears a bar that an error cut short.
void clear_progress() noexcept;

void show_error(const char* message) noexcept;

/// Drops every warning, bar and error from now on.
void silence_terminal();

}  // namespace clave::cli
