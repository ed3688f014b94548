#include "runtime/interruptible_wait.hpp"

#include <clave/interrupt.hpp>

#include "core/interrupt.hpp"
#include "runtime/trace/span.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace clave {
namespace detail {
namespace {

using namespace std::chrono_literals;

thread_local EventHandle deferred_event;

/// A question that the driver refuses counts as an end, and is left for the wait that follows to report.
bool has_ended(cl_event event) {
    cl_int state = CL_COMPLETE;
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr);
    return state <= CL_COMPLETE;
}

bool runs_on_a_cpu(cl_event event) {
    auto* queue = query<cl_command_queue>(clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
    auto* device = query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
    return query<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_CPU;
}

/// Counts the watched events that have ended. It is never destroyed, since that may be after its watcher has
/// left.
struct Completions {
    std::mutex mutex;
    std::condition_variable changed;
    std::uint64_t count = 0;
};

Completions& completions() {
    static Completions* const instance = std::make_unique<Completions>().release();
    return *instance;
}

void CL_CALLBACK count_completion(cl_event /*event*/, cl_int /*status*/, void* /*data*/) {
    std::unique_lock lock(completions().mutex);
    ++completions().count;
    lock.unlock();
    completions().changed.notify_all();
}

/// Leaves every core to the work.
void sleep_until_ended(cl_event event) {
    check_device(clSetEventCallback(event, CL_COMPLETE, count_completion, nullptr), "waiting for the device");
    for (std::uint64_t seen = 0; !has_ended(event); poll_interrupt()) {
        std::unique_lock lock(completions().mutex);
        completions().changed.wait_for(lock, 10ms, [&] { return completions().count != seen; });
        seen = completions().count;
    }
}

/// A GPU's callbacks come from a thread of the driver's, which is slow to wake. So this spins, and then naps
/// for a hundredth of the time so far.
void spin_until_ended(cl_event event) {
    using Clock = std::chrono::steady_clock;
    for (const auto start = Clock::now(); !has_ended(event); poll_interrupt()) {
        const Clock::duration waited = Clock::now() - start;
        if (waited < 10ms) {
            std::this_thread::yield();
        } else {
            std::this_thread::sleep_for(std::min<Clock::duration>(waited / 100, 10ms));
        }
    }
}

}  // namespace

void watch_until_ended(cl_event event) {
    if (!has_ended(event)) runs_on_a_cpu(event) ? sleep_until_ended(event) : spin_until_ended(event);
}

bool defer_wait(EventHandle& event) {
    if (!is_interruptible() || deferred_event) return false;
    deferred_event = std::move(event);
    return true;
}

}  // namespace detail

InterruptScope::InterruptScope(void (*check)()) : outer_(detail::exchange_interrupt_check(check)) {
    using namespace detail;
    if (check == nullptr || !deferred_event || !driver_is_alive() || is_exiting()) return;
    try {
        const Span span(WorkKind::wait, "full queue");
        watch_until_ended(deferred_event.get());
        deferred_event.reset();
    } catch (...) {
        exchange_interrupt_check(outer_);
        throw;
    }
}

InterruptScope::~InterruptScope() { detail::exchange_interrupt_check(outer_); }

}  // namespace clave
