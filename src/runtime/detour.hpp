#pragma once

#include "runtime/ring.hpp"

namespace clave::detail {

/// A few launches and copies that end in a wait. NVIDIA adds 6 us to each copy on a queue that keeps times,
/// as the device's own does. So over a bus, and outside a trace, a detour waits for that queue, and then
/// sends this thread's launches to one of the ring's. Nothing else follows them: every buffer that they use
/// must be allocated and up to date before the detour begins, and outlive it.
class Detour {
public:
    Detour(Context& context, Ring& ring);
    Detour(const Detour&) = delete;
    Detour& operator=(const Detour&) = delete;
    /// Unless it is finished, holds the device's own queue back until the detour's work has ended.
    ~Detour();

    /// For the copies.
    Queue& queue() const { return taken_; }
    void finish();

    /// Where this thread's launches on a queue go.
    static Queue& route(Queue& queue);

private:
    Queue& own_;
    Queue& taken_;
    bool is_finished_ = false;
};

}  // namespace clave::detail
