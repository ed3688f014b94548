#include "runtime/queue.hpp"

#include "core/fail.hpp"

#include <algorithm>
#include <array>

namespace clave::detail {
namespace {

/// The host runs at most twice this many commands ahead, so that the driver's queue has bounded memory.
constexpr std::uint32_t commands_per_checkpoint = 2048;

std::array<std::size_t, 3> sizes(const Extents& extents) {
    return {extents.values[0], extents.values[1], extents.values[2]};
}

[[noreturn]] void fail_not_run(const std::string& kernel, cl_int status) {
    throw DeviceError(
        fmt::format("the driver did not run kernel '{}' (status {}); PoCL does this when there is no "
                    "linker, 'ld', on PATH",
                    kernel, status),
        status);
}

bool has_property(cl_command_queue queue, cl_command_queue_properties property) {
    return (query<cl_command_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES) &
            property) != 0;
}

}  // namespace

Queue::Queue(cl_context context, cl_device_id device, cl_command_queue_properties properties) {
    cl_int status = CL_SUCCESS;
    queue_.reset(clCreateCommandQueue(context, device, properties, &status));
    check(status, "creating a command queue");
}

Queue::Queue(cl_command_queue queue) {
    if (has_property(queue, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) {
        fail("adopt: the queue is out of order, and Clave relies on work running in the order issued");
    }
    check(clRetainCommandQueue(queue), "retaining a queue");
    queue_.reset(queue);
}

void Queue::require_profiling(std::string_view operation) const {
    require_driver();
    if (!has_property(handle(), CL_QUEUE_PROFILING_ENABLE)) {
        fail("{}: the adopted queue was made without CL_QUEUE_PROFILING_ENABLE", operation);
    }
}

void Queue::read(cl_mem buffer, ByteRange range, void* host) {
    if (range.size() == 0) return;
    require_driver();
    check(clEnqueueReadBuffer(queue_.get(), buffer, CL_TRUE, range.begin, range.size(), host, 0, nullptr,
                              nullptr),
          "copying from the device");
    check_watched();
}

void Queue::write(cl_mem buffer, ByteRange range, const void* host) {
    if (range.size() == 0) return;
    require_driver();
    check(clEnqueueWriteBuffer(queue_.get(), buffer, CL_TRUE, range.begin, range.size(), host, 0, nullptr,
                               nullptr),
          "copying to the device");
}

void* Queue::map(cl_mem buffer, ByteRange range, bool for_writing) {
    require_driver();
    cl_int status = CL_SUCCESS;
    const cl_map_flags flags = for_writing ? CL_MAP_READ | CL_MAP_WRITE : CL_MAP_READ;
    std::unique_lock lock(mapping_);
    void* host = clEnqueueMapBuffer(queue_.get(), buffer, CL_TRUE, flags, range.begin, range.size(), 0,
                                    nullptr, nullptr, &status);
    lock.unlock();
    check(status, "mapping an array");
    try {
        check_watched();
    } catch (...) {
        unmap(buffer, host);
        throw;
    }
    return host;
}

void Queue::start_read(cl_mem buffer, ByteRange range, void* host, EventHandle* done) {
    require_driver();
    cl_event event = nullptr;
    check(clEnqueueReadBuffer(queue_.get(), buffer, CL_FALSE, range.begin, range.size(), host, 0, nullptr,
                              done != nullptr ? &event : nullptr),
          "copying from the device");
    started(event, done);
}

void Queue::start_write(cl_mem buffer, ByteRange range, const void* host, EventHandle* done) {
    require_driver();
    cl_event event = nullptr;
    check(clEnqueueWriteBuffer(queue_.get(), buffer, CL_FALSE, range.begin, range.size(), host, 0, nullptr,
                               done != nullptr ? &event : nullptr),
          "copying to the device");
    started(event, done);
}

void Queue::started(cl_event event, EventHandle* done) {
    if (done != nullptr) {
        done->reset(event);
        check(clFlush(queue_.get()), "starting the queued work");
    }
    queued();
}

std::byte* Queue::map_whole(cl_mem buffer, std::uint64_t bytes, cl_int& status) {
    return static_cast<std::byte*>(clEnqueueMapBuffer(
        queue_.get(), buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr, &status));
}

void Queue::publish(cl_mem buffer, ByteRange range) {
    cl_int status = CL_SUCCESS;
    void* host = clEnqueueMapBuffer(queue_.get(), buffer, CL_FALSE, CL_MAP_READ, range.begin, range.size(), 0,
                                    nullptr, nullptr, &status);
    check(status, "mapping the results");
    unmap(buffer, host);
}

void Queue::unmap(cl_mem buffer, void* host) noexcept {
    if (!driver_is_alive()) return;
    const std::scoped_lock lock(mapping_);
    clEnqueueUnmapMemObject(queue_.get(), buffer, host, 0, nullptr, nullptr);
}

void Queue::copy(cl_mem from, ByteRange range, cl_mem to, std::uint64_t offset) {
    if (range.size() == 0) return;
    require_compiler();  // drivers copy and fill with kernels of their own
    check(clEnqueueCopyBuffer(queue_.get(), from, to, range.begin, offset, range.size(), 0, nullptr, nullptr),
          "copying on the device");
    queued();
}

void Queue::zero(cl_mem buffer, ByteRange range) {
    if (range.size() == 0) return;
    require_compiler();
    // The widest pattern that the range allows: drivers fill one pattern at a time.
    const std::array<cl_ulong, 2> zeros{};
    std::size_t pattern = sizeof zeros;
    while ((range.begin | range.end) % pattern != 0) pattern /= 2;
    check(clEnqueueFillBuffer(queue_.get(), buffer, zeros.data(), pattern, range.begin, range.size(), 0,
                              nullptr, nullptr),
          "zeroing an array");
    queued();
}

void Queue::fill(cl_mem buffer, ByteRange range, std::uint64_t word) {
    if (range.size() == 0) return;
    require_compiler();
    check(clEnqueueFillBuffer(queue_.get(), buffer, &word, sizeof word, range.begin, range.size(), 0, nullptr,
                              nullptr),
          "filling an array");
    queued();
}

void Queue::copy_to_image(cl_mem buffer, cl_mem image, const Extents& extents) {
    require_compiler();
    const std::array<std::size_t, 3> origin{};
    check(clEnqueueCopyBufferToImage(queue_.get(), buffer, image, 0, origin.data(), sizes(extents).data(), 0,
                                     nullptr, nullptr),
          "copying to an image");
    queued();
}

void Queue::copy_from_image(cl_mem image, const Extents& extents, cl_mem buffer) {
    require_compiler();
    const std::array<std::size_t, 3> origin{};
    check(clEnqueueCopyImageToBuffer(queue_.get(), image, buffer, origin.data(), sizes(extents).data(), 0, 0,
                                     nullptr, nullptr),
          "copying from an image");
    queued();
}

cl_int Queue::commit(cl_mem buffer) {
    const cl_uint zero = 0;
    return clEnqueueFillBuffer(queue_.get(), buffer, &zero, sizeof zero, 0, sizeof zero, 0, nullptr, nullptr);
}

cl_int Queue::enqueue(cl_kernel kernel, const RangeData& range, cl_event* event) {
    const auto global = sizes(range.global);
    const auto local = sizes(range.local);
    const auto offset = sizes(range.offset);
    return clEnqueueNDRangeKernel(queue_.get(), kernel, static_cast<cl_uint>(range.global.rank),
                                  range.offset.rank == 0 ? nullptr : offset.data(), global.data(),
                                  local.data(), 0, nullptr, event);
}

cl_int Queue::launch_timed(cl_kernel kernel, const RangeData& range, const std::string& name,
                           double& seconds) {
    cl_event event = nullptr;
    if (const cl_int status = enqueue(kernel, range, &event); status != CL_SUCCESS) return status;
    const EventHandle owner(event);
    finish();
    const auto state = query<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (state < 0) fail_not_run(name, state);
    const auto time = [event](cl_uint key) { return query<cl_ulong>(clGetEventProfilingInfo, event, key); };
    seconds = 1e-9 * static_cast<double>(time(CL_PROFILING_COMMAND_END) - time(CL_PROFILING_COMMAND_START));
    return CL_SUCCESS;
}

cl_int Queue::launch(cl_kernel kernel, const RangeData& range, const std::string& name, bool watch) {
    cl_event event = nullptr;
    const cl_int status = enqueue(kernel, range, watch ? &event : nullptr);
    if (status != CL_SUCCESS) return status;
    if (watch) {
        Watched watched{EventHandle(event), name};
        watch_thread();
        const std::scoped_lock lock(mutex_);
        watched_.push_back(std::move(watched));
        watching_ = true;
    }
    queued();
    return status;
}

EventHandle Queue::mark() {
    require_driver();
    cl_event event = nullptr;
    check(clEnqueueMarkerWithWaitList(queue_.get(), 0, nullptr, &event), "marking the queue");
    EventHandle marker(event);
    check(clFlush(queue_.get()), "starting the queued work");
    return marker;
}

void Queue::follow(cl_event event) {
    check(clEnqueueBarrierWithWaitList(queue_.get(), 1, &event, nullptr), "ordering two queues");
}

void Queue::wait(cl_event event) {
    if (is_exiting()) return;
    require_driver();
    const cl_int status = clWaitForEvents(1, &event);
    check_watched();
    check(status, "waiting for the device");
}

void Queue::finish() {
    if (is_exiting()) return;
    require_driver();
    const cl_int status = clFinish(queue_.get());
    check_watched();
    check(status, "waiting for the device");
}

void Queue::drain() noexcept { clFinish(queue_.get()); }

void Queue::queued() {
    if ((commands_.fetch_add(1, std::memory_order_relaxed) + 1) % commands_per_checkpoint != 0) return;
    EventHandle checkpoint = mark();
    {
        const std::scoped_lock lock(mutex_);
        checkpoint_.swap(checkpoint);
    }
    if (checkpoint) wait(checkpoint.get());
}

void Queue::check_watched() {
    if (!watching_) return;
    const std::scoped_lock lock(mutex_);
    cl_int failure = CL_SUCCESS;
    std::string kernel;
    std::erase_if(watched_, [&](const Watched& launch) {
        const auto state =
            query<cl_int>(clGetEventInfo, launch.event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
        if (state < 0 && failure == CL_SUCCESS) {
            failure = state;
            kernel = launch.kernel;
        }
        return state <= CL_COMPLETE;
    });
    watching_ = !watched_.empty();
    if (failure != CL_SUCCESS) fail_not_run(kernel, failure);
}

}  // namespace clave::detail
