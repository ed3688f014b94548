#include "runtime/queue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace clave::detail {
namespace {

/// The host runs at most twice this many commands ahead, so that the driver's queue has bounded memory.
constexpr std::uint32_t commands_per_checkpoint = 2048;

std::array<std::size_t, 3> sizes(const Extents& extents) {
    return {extents.values[0], extents.values[1], extents.values[2]};
}

}  // namespace

Queue::Queue(cl_context context, cl_device_id device) {
    cl_int status = CL_SUCCESS;
    queue_.reset(clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status));
    check(status, "creating a command queue");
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
    void* host = clEnqueueMapBuffer(queue_.get(), buffer, CL_TRUE, flags, range.begin, range.size(), 0,
                                    nullptr, nullptr, &status);
    check(status, "mapping an array");
    try {
        check_watched();
    } catch (...) {
        unmap(buffer, host);
        throw;
    }
    return host;
}

void Queue::unmap(cl_mem buffer, void* host) noexcept {
    if (driver_is_alive()) clEnqueueUnmapMemObject(queue_.get(), buffer, host, 0, nullptr, nullptr);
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

cl_int Queue::commit(cl_mem buffer) {
    const cl_uint zero = 0;
    return clEnqueueFillBuffer(queue_.get(), buffer, &zero, sizeof zero, 0, sizeof zero, 0, nullptr, nullptr);
}

cl_int Queue::launch(cl_kernel kernel, const RangeData& range, const std::string& name, bool watch) {
    const auto global = sizes(range.global);
    const auto local = sizes(range.local);
    const auto offset = sizes(range.offset);
    cl_event event = nullptr;
    const cl_int status =
        clEnqueueNDRangeKernel(queue_.get(), kernel, static_cast<cl_uint>(range.global.rank),
                               range.offset.rank == 0 ? nullptr : offset.data(), global.data(), local.data(),
                               0, nullptr, watch ? &event : nullptr);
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
    if (failure != CL_SUCCESS) {
        throw DeviceError(fmt::format("the driver did not run kernel '{}' (status {}); PoCL does this when "
                                      "there is no linker, 'ld', on PATH",
                                      kernel, failure),
                          failure);
    }
}

}  // namespace clave::detail
