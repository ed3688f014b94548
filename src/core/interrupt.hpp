#pragma once

// The points at which an `InterruptScope` may end a call. Python's check takes the GIL, so no lock may be
// held there that a call takes without giving up the GIL, such as a storage's or the pool's.

namespace clave::detail {

using InterruptCheck = void (*)();

/// Gives this thread a check, or with null none, and returns its earlier one.
InterruptCheck exchange_interrupt_check(InterruptCheck check) noexcept;
bool is_interruptible() noexcept;
/// Keeps the check from being called while an array is half written.
void postpone_interrupts(bool postpones) noexcept;

/// Calls this thread's check if it is due. It is cheap enough for each piece of a long job.
void poll_interrupt();
/// Calls it now, before a step that cannot be undone.
void check_interrupt();

}  // namespace clave::detail
