#pragma once

// No OpenCL wait can be cut short, so a thread within an `InterruptScope` first watches an event, and blocks
// in the driver only once that has ended.

#include "runtime/cl.hpp"

namespace clave::detail {

/// Returns once the event has ended, well or not, or throws what this thread's check does. The event's queue
/// must have been flushed.
void watch_until_ended(cl_event event);

/// Takes the event, if this thread is interruptible and has no such wait ahead yet. Its next `InterruptScope`
/// then waits for it, where no call is half done.
bool defer_wait(EventHandle& event);

}  // namespace clave::detail
