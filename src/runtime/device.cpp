#include <clave/device.hpp>

#include "core/access.hpp"
#include "core/environment.hpp"
#include "core/fail.hpp"
#include "core/interrupt.hpp"
#include "core/text.hpp"
#include "runtime/context.hpp"
#include "runtime/interruptible_wait.hpp"
#include "runtime/pocl.hpp"
#include "runtime/selection.hpp"
#include "runtime/trace/recorder.hpp"
#include "runtime/trace/timeline.hpp"

#include <map>
#include <mutex>

namespace clave {
namespace detail {

struct Marker {
    Device device;
    EventHandle event;
};

namespace {

/// Contexts stay open for good: releasing one at exit would race the driver's own teardown.
struct OpenContexts {
    std::mutex mutex;
    std::map<std::size_t, std::shared_ptr<Context>> by_position;
    /// These close with their last handle, since the user may make any number of queues.
    std::vector<std::weak_ptr<Context>> adopted;
};

OpenContexts& open_contexts() {
    static OpenContexts* const contexts = std::make_unique<OpenContexts>().release();
    return *contexts;
}

void drain_all() noexcept {
    const std::scoped_lock lock(open_contexts().mutex);
    for (const auto& [position, context] : open_contexts().by_position) context->drain();
    for (const std::weak_ptr<Context>& adopted : open_contexts().adopted) {
        if (const auto context = adopted.lock()) context->drain();
    }
    Timeline::collect_all();
}

Device handle_on(std::shared_ptr<Context> context) {
    Device device;
    Access::context(device) = std::move(context);
    return device;
}

void require_loader() {
    if (machine().loader_fault.empty()) return;
    fail<DeviceError>(
        "the OpenCL loader is not installed ({}). Install it and a driver: sudo apt install "
        "ocl-icd-libopencl1 "
        "pocl-opencl-icd",
        machine().loader_fault);
}

void require_some_device() {
    require_loader();
    if (!machine().devices.empty()) return;
    if (const std::string problem = pocl_folder_problem(); machine().platform_count != 0 && !problem.empty())
        fail<DeviceError>("no installed OpenCL platform has a usable device; {}", problem);
    fail<DeviceError>(
        "{}. Install the OpenCL driver for your hardware:\n"
        "  any CPU: pocl-opencl-icd (sudo apt install pocl-opencl-icd)\n"
        "  NVIDIA:  the GPU driver, with 'libnvidia-opencl.so.1' in /etc/OpenCL/vendors/nvidia.icd\n"
        "  AMD:     rocm-opencl-icd or mesa-opencl-icd\n"
        "  Intel:   intel-opencl-icd\n"
        "'clave doctor' looks for the cause.{}",
        machine().platform_count == 0 ? "no OpenCL platform is installed"
                                      : "no installed OpenCL platform has a usable device",
        explain_too_old(machine().too_old, ""));
}

Device open_device(std::string_view selector, std::string_view origin, std::size_t turn = 0) {
    require_driver();
    require_some_device();
    const std::size_t position = select_device(devices(), selector, origin, turn, machine().too_old);
    OpenContexts& open = open_contexts();
    const std::scoped_lock lock(open.mutex);
    if (!open.by_position.contains(position)) {
        const auto context = std::make_shared<Context>(machine().devices[position]);
        start_trace_file();
        open.by_position.emplace(position, context);
        watch_process(drain_all, context->survives_main());
    }
    return handle_on(open.by_position.at(position));
}

cl_ulong end_time(const Marker& marker) {
    require_driver();
    return query<cl_ulong>(clGetEventProfilingInfo, marker.event.get(), CL_PROFILING_COMMAND_END);
}

}  // namespace

Device open_in_turn(std::string_view selector, std::size_t turn) {
    return selector.empty() ? open_device(environment("CLAVE_DEVICE"), "CLAVE_DEVICE=", turn)
                            : open_device(selector, "", turn);
}

Device device_on_queue(cl_command_queue queue) {
    require_compiler();
    require_loader();
    if (queue == nullptr) fail("adopt: the queue is null");
    OpenContexts& open = open_contexts();
    const std::scoped_lock lock(open.mutex);
    for (const auto& [position, context] : open.by_position) {
        if (context->queue().handle() == queue) return handle_on(context);
    }
    std::erase_if(open.adopted, [](const std::weak_ptr<Context>& adopted) { return adopted.expired(); });
    for (const std::weak_ptr<Context>& adopted : open.adopted) {
        const auto context = adopted.lock();
        if (context && context->queue().handle() == queue) return handle_on(context);
    }
    const auto context = std::make_shared<Context>(
        find_device(query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE)), queue);
    start_trace_file();
    open.adopted.push_back(context);
    watch_process(drain_all, context->survives_main());
    return handle_on(context);
}

}  // namespace detail

using detail::context_of;
using detail::end_time;

std::string_view version() noexcept { return CLAVE_VERSION; }

Device Device::best() { return detail::open_device(detail::environment("CLAVE_DEVICE"), "CLAVE_DEVICE="); }

Device Device::open(std::string_view selector) { return detail::open_device(selector, ""); }

const DeviceInfo& Device::info() const { return context_of(*this, "info").info(); }

void Device::finish() const {
    detail::Queue& queue = context_of(*this, "finish").queue();
    queue.catch_up("finish");
    queue.finish();
}

Event Device::mark() const {
    Event event;
    event.marker_ =
        std::make_shared<detail::Marker>(detail::Marker{*this, context_of(*this, "mark").queue().mark()});
    return event;
}

MemoryUse Device::memory_use() const { return context_of(*this, "memory_use").pool().use(); }

void Device::trim_memory() const {
    detail::Context& context = context_of(*this, "trim_memory");
    context.pool().trim();
    context.rings().trim();
}

void Event::wait() const {
    if (!marker_) return;
    if (detail::is_interruptible() && detail::driver_is_alive() && !detail::is_exiting()) {
        const detail::Span span(detail::WorkKind::wait, "event");
        detail::watch_until_ended(marker_->event.get());
    }
    context_of(marker_->device, "wait").queue().wait(marker_->event.get());
}

bool Event::done() const {
    if (!marker_ || detail::is_exiting()) return true;
    detail::require_driver();
    if (detail::query<cl_int>(detail::clGetEventInfo, marker_->event.get(),
                              CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE) {
        return false;
    }
    wait();  // returns at once, and reports work that failed
    return true;
}

double Event::seconds_since(const Event& earlier) const {
    if (!marker_ || !earlier.marker_ || marker_->device != earlier.marker_->device) {
        detail::fail("seconds_since: both events must come from mark() on one device");
    }
    context_of(marker_->device, "seconds_since").queue().require_profiling("seconds_since");
    wait();
    earlier.wait();
    return 1e-9 *
           static_cast<double>(static_cast<std::int64_t>(end_time(*marker_) - end_time(*earlier.marker_)));
}

}  // namespace clave
