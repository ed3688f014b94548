#include "runtime/detour.hpp"

#include "runtime/context.hpp"
#include "runtime/trace/span.hpp"

namespace clave::detail {
namespace {

thread_local const Detour* current_detour = nullptr;

bool detour_pays(Context& context) {
    return !context.info().unified_memory && context.queue().keeps_times() && !tracing();
}

}  // namespace

Detour::Detour(Context& context, Ring& ring)
    : own_(context.queue()), taken_(detour_pays(context) ? ring.upward() : own_) {
    if (&taken_ != &own_) own_.finish();
    current_detour = this;
}

Detour::~Detour() {
    current_detour = nullptr;
    if (is_finished_ || &taken_ == &own_ || !driver_is_alive()) return;
    try {
        own_.follow(taken_.mark().get());
    } catch (...) {
        taken_.drain();
    }
}

void Detour::finish() {
    taken_.finish();
    is_finished_ = true;
    // These follow the launches, wherever they ran.
    own_.fault_records().are_due() ? own_.finish() : own_.watchlist().report();
}

Queue& Detour::route(Queue& queue) {
    return current_detour != nullptr && &current_detour->own_ == &queue ? current_detour->taken_ : queue;
}

}  // namespace clave::detail
