#pragma once

// Drivers do not survive a fork, and tear themselves down at exit while our objects may still be in use.

namespace clave::detail {

/// Installs the exit and fork handlers. `drain` finishes every queue and is called before the driver's own
/// exit handlers. Call this after each context is created, since later handlers run first.
/// Without `survives_main`, no driver is called once exit has begun.
void watch_process(void (*drain)() noexcept, bool survives_main);

/// Makes this thread drain the queues when it ends, in case it is the one that calls `exit`.
void watch_thread();

/// False in a forked child and late in exit, when objects are abandoned rather than released.
bool driver_is_alive() noexcept;

/// True in a child that was forked after a device was opened.
bool is_forked() noexcept;

/// True once exit has drained the queues.
bool is_exiting() noexcept;

/// Throws unless the driver may be called.
void require_driver();

/// Throws unless the driver may compile and launch, which stops as soon as exit begins.
void require_compiler();

}  // namespace clave::detail
