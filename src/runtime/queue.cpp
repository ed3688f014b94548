#include "runtime/queue.hpp"

#include "core/fail.hpp"
#include "core/interrupt.hpp"
#include "core/size.hpp"
#include "runtime/detour.hpp"
#include "runtime/interruptible_wait.hpp"
#include "runtime/pool.hpp"
#include "runtime/recording.hpp"
#include "runtime/trace/timeline.hpp"

#include <array>

namespace clave::detail {
namespace {

/// The host runs at most twice this many commands ahead, so that the driver's queue has bounded memory.
constexpr std::uint32_t commands_per_checkpoint = 2048;

/// So many small launches and transfers of at most so many bytes end well within an interrupt's delay.
constexpr std::uint32_t most_brief_commands = 32;
constexpr std::uint64_t most_brief_bytes = 1 << 20;

std::array<std::size_t, 3> sizes(const Extents& extents) {
    return {to_size(extents.values[0]), to_size(extents.values[1]), to_size(extents.values[2])};
}

bool has_property(cl_command_queue queue, cl_command_queue_properties property) {
    return (query<cl_command_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES) &
            property) != 0;
}

std::shared_ptr<Timeline> timeline_of(cl_command_queue queue, std::string_view role) {
    if (!has_property(queue, CL_QUEUE_PROFILING_ENABLE)) return nullptr;
    auto* device = query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
    return Timeline::create(fmt::format("{}{}: {}", role.empty() ? "" : ", ", role,
                                        query_text(clGetDeviceInfo, device, CL_DEVICE_NAME)));
}

}  // namespace

Queue::Queue(Pool& pool, cl_context context, cl_device_id device, cl_command_queue_properties properties,
             std::string_view role)
    : pool_(pool) {
    cl_int status = CL_SUCCESS;
    queue_.reset(clCreateCommandQueue(context, device, properties, &status));
    check(status, "creating a command queue");
    timeline_ = timeline_of(handle(), role);
}

Queue::Queue(Pool& pool, cl_command_queue queue) : pool_(pool), is_shared_(true) {
    if (has_property(queue, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) {
        fail("adopt: the queue is out of order, and Clave relies on work running in the order issued");
    }
    check(clRetainCommandQueue(queue), "retaining a queue");
    queue_.reset(queue);
    timeline_ = timeline_of(queue, "adopted");
}

cl_int Queue::traced(const Span& span, cl_event* event, auto command) {
    return span && timeline_ ? timeline_->add(span, event, std::cref(command)) : command(event);
}

cl_int Queue::queue_transfer(std::string_view name, std::uint64_t bytes, auto command, cl_event* event) {
    if (bytes > most_brief_bytes) note_long_work();
    const Span span(WorkKind::transfer, name, bytes);
    return pool_.with_room([&] { return traced(span, event, command); });
}

cl_int Queue::await_transfer(std::string_view name, std::uint64_t bytes, auto command) {
    if (!tracing()) return pool_.with_room([&] { return command(nullptr); });
    trace_wait(name);
    const Span span(WorkKind::transfer, name, bytes);
    if (!timeline_) span.moves_bytes();
    return pool_.with_room([&] { return traced(span, nullptr, command); });
}

void Queue::trace_wait(std::string_view transfer) {
    if (!tracing() || Span::is_open() || is_exiting()) return;
    require_driver();
    const Span span(WorkKind::wait, fmt::format("before {}", transfer));
    cl_event event = nullptr;
    // A failure is left for the transfer itself to report.
    if (clEnqueueMarkerWithWaitList(handle(), 0, nullptr, &event) != CL_SUCCESS) return;
    const EventHandle marker(event);
    clWaitForEvents(1, &event);
}

void Queue::require_profiling(std::string_view operation) const {
    require_driver();
    if (!keeps_times()) {
        fail("{}: the adopted queue was made without CL_QUEUE_PROFILING_ENABLE", operation);
    }
}

void Queue::read(cl_mem buffer, ByteRange range, void* host) {
    if (range.size() == 0) return;
    Recording::forbid("reading an array's items on the host");
    require_driver();
    fault_records_.send(handle(), watchlist_, /*waits=*/true);
    const auto command = [&](cl_event* event) {
        return clEnqueueReadBuffer(handle(), buffer, CL_TRUE, range.begin, range.size(), host, 0, nullptr,
                                   event);
    };
    check_device(await_transfer("download", range.size(), command), "copying from the device");
    watchlist_.report();
}

void Queue::write(cl_mem buffer, ByteRange range, const void* host) {
    if (range.size() == 0) return;
    require_driver();
    const auto command = [&](cl_event* event) {
        return clEnqueueWriteBuffer(handle(), buffer, CL_TRUE, range.begin, range.size(), host, 0, nullptr,
                                    event);
    };
    pool_.require(await_transfer("upload", range.size(), command), "copying to the device");
}

void* Queue::map(cl_mem buffer, ByteRange range, bool for_writing, std::uint64_t moved) {
    Recording::forbid("mapping an array");
    require_driver();
    fault_records_.send(handle(), watchlist_, /*waits=*/true);
    const cl_map_flags flags = for_writing ? CL_MAP_READ | CL_MAP_WRITE : CL_MAP_READ;
    void* host = nullptr;
    const auto command = [&](cl_event* event) {
        const std::scoped_lock lock(mapping_);
        cl_int status = CL_SUCCESS;
        host = clEnqueueMapBuffer(handle(), buffer, CL_TRUE, flags, range.begin, range.size(), 0, nullptr,
                                  event, &status);
        return status;
    };
    pool_.require(await_transfer("map", moved, command), "mapping an array");
    try {
        watchlist_.report();
    } catch (...) {
        unmap(buffer, host);
        throw;
    }
    return host;
}

void Queue::start_read(cl_mem buffer, ByteRange range, void* host, EventHandle* done) {
    Recording::forbid("a copy between the host and the device that nobody waits for");
    require_driver();
    fault_records_.send(handle(), watchlist_);
    cl_event event = nullptr;
    const auto command = [&](cl_event* place) {
        return clEnqueueReadBuffer(handle(), buffer, CL_FALSE, range.begin, range.size(), host, 0, nullptr,
                                   place);
    };
    check_device(queue_transfer("download", range.size(), command, done != nullptr ? &event : nullptr),
                 "copying from the device");
    started(event, done);
}

void Queue::start_write(cl_mem buffer, ByteRange range, const void* host, EventHandle* done) {
    Recording::forbid("a copy between the host and the device that nobody waits for");
    require_driver();
    cl_event event = nullptr;
    const auto command = [&](cl_event* place) {
        return clEnqueueWriteBuffer(handle(), buffer, CL_FALSE, range.begin, range.size(), host, 0, nullptr,
                                    place);
    };
    pool_.require(queue_transfer("upload", range.size(), command, done != nullptr ? &event : nullptr),
                  "copying to the device");
    started(event, done);
}

void Queue::started(cl_event event, EventHandle* done) {
    if (done != nullptr) {
        done->reset(event);
        check_device(clFlush(queue_.get()), "starting the queued work");
    }
    queued();
}

std::byte* Queue::map_whole(cl_mem buffer, std::uint64_t bytes, cl_int& status) {
    void* host = nullptr;
    await_transfer("map", 0, [&](cl_event* event) {
        host = clEnqueueMapBuffer(handle(), buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr,
                                  event, &status);
        return status;
    });
    return static_cast<std::byte*>(host);
}

void Queue::publish(cl_mem buffer, ByteRange range) {
    cl_int status = CL_SUCCESS;
    void* host = nullptr;
    queue_transfer("map", 0, [&](cl_event* event) {
        host = clEnqueueMapBuffer(handle(), buffer, CL_FALSE, CL_MAP_READ, range.begin, range.size(), 0,
                                  nullptr, event, &status);
        return status;
    });
    check_device(status, "mapping the results");
    unmap(buffer, host);
}

void Queue::end_mapping(std::uint64_t moved, cl_event* event, auto command) noexcept {
    if (!driver_is_alive()) return;
    const Span span(WorkKind::transfer, "unmap", moved);
    if (traced(span, event, command) == CL_SUCCESS) return;
    // No caller could try again, and what the host wrote would be lost.
    pool_.trim();
    drain();
    if (const cl_int status = traced(span, event, command); status != CL_SUCCESS)
        watchlist_.add_failed_unmap(status);
}

void Queue::unmap(cl_mem buffer, void* host, std::uint64_t moved) noexcept {
    end_mapping(moved, nullptr, [&](cl_event* event) {
        const std::scoped_lock lock(mapping_);
        return clEnqueueUnmapMemObject(handle(), buffer, host, 0, nullptr, event);
    });
}

void Queue::write_back(cl_mem buffer, ByteRange range, const std::shared_ptr<void>& host) noexcept {
    const cl_bool waits = is_exiting() ? CL_TRUE : CL_FALSE;  // at exit nothing may be left in the queue
    cl_event done = nullptr;
    end_mapping(range.size(), &done, [&](cl_event* event) {
        return clEnqueueWriteBuffer(handle(), buffer, waits, range.begin, range.size(), host.get(), 0,
                                    nullptr, event);
    });
    if (done != nullptr) watchlist_.add(EventHandle(done), {}, host);
}

void Queue::copy(cl_mem from, ByteRange range, cl_mem to, std::uint64_t offset) {
    if (range.size() == 0) return;
    require_compiler();  // drivers copy and fill with kernels of their own
    const auto command = [&](cl_event* event) {
        return clEnqueueCopyBuffer(handle(), from, to, range.begin, offset, range.size(), 0, nullptr, event);
    };
    pool_.require(queue_transfer("copy", 2 * range.size(), command), "copying on the device");
    if (Recording* recording = Recording::current()) recording->copied(from, range, to, offset);
    queued();
}

void Queue::zero(cl_mem buffer, ByteRange range) {
    if (range.size() == 0) return;
    require_compiler();
    // The widest pattern that the range allows: drivers fill one pattern at a time.
    const std::array<cl_ulong, 2> zeros{};
    std::size_t pattern = sizeof zeros;
    while ((range.begin | range.end) % pattern != 0) pattern /= 2;
    const auto command = [&](cl_event* event) {
        return clEnqueueFillBuffer(handle(), buffer, zeros.data(), pattern, range.begin, range.size(), 0,
                                   nullptr, event);
    };
    pool_.require(queue_transfer("zero", range.size(), command), "zeroing an array");
    if (Recording* recording = Recording::current()) recording->filled(buffer, range, 0);
    queued();
}

void Queue::fill(cl_mem buffer, ByteRange range, std::uint64_t word) {
    if (range.size() == 0) return;
    require_compiler();
    const auto command = [&](cl_event* event) {
        return clEnqueueFillBuffer(handle(), buffer, &word, sizeof word, range.begin, range.size(), 0,
                                   nullptr, event);
    };
    pool_.require(queue_transfer("fill", range.size(), command), "filling an array");
    if (Recording* recording = Recording::current()) recording->filled(buffer, range, word);
    queued();
}

void Queue::copy_to_image(cl_mem buffer, cl_mem image, const Extents& extents, std::uint64_t bytes) {
    Recording::forbid("filling an image");
    require_compiler();
    const std::array<std::size_t, 3> origin{};
    const auto command = [&](cl_event* event) {
        return clEnqueueCopyBufferToImage(handle(), buffer, image, 0, origin.data(), sizes(extents).data(), 0,
                                          nullptr, event);
    };
    pool_.require(queue_transfer("copy to an image", 2 * bytes, command), "copying to an image");
    queued();
}

void Queue::copy_from_image(cl_mem image, const Extents& extents, cl_mem buffer, std::uint64_t bytes) {
    Recording::forbid("copying an image");
    require_compiler();
    const std::array<std::size_t, 3> origin{};
    const auto command = [&](cl_event* event) {
        return clEnqueueCopyImageToBuffer(handle(), image, buffer, origin.data(), sizes(extents).data(), 0, 0,
                                          nullptr, event);
    };
    pool_.require(queue_transfer("copy from an image", 2 * bytes, command), "copying from an image");
    queued();
}

cl_int Queue::commit(cl_mem buffer) {
    const cl_uint zero = 0;
    return clEnqueueFillBuffer(queue_.get(), buffer, &zero, sizeof zero, 0, sizeof zero, 0, nullptr, nullptr);
}

cl_int Queue::enqueue(cl_kernel kernel, const RangeData& range, const Work* work, cl_event* event) {
    if (work == nullptr) return enqueue(kernel, range, event);
    const Span span(WorkKind::launch, work->name, work->bytes);
    if (span) {
        span->work_items = volume(range.global);
        span->group_size = volume(range.local);
    }
    return traced(span, event, [&](cl_event* place) { return enqueue(kernel, range, place); });
}

cl_int Queue::enqueue(cl_kernel kernel, const RangeData& range, cl_event* event) {
    const auto global = sizes(range.global);
    const auto local = sizes(range.local);
    const auto offset = sizes(range.offset);
    return clEnqueueNDRangeKernel(
        Detour::route(*this).handle(), kernel, static_cast<cl_uint>(range.global.rank),
        range.offset.rank == 0 ? nullptr : offset.data(), global.data(), local.data(), 0, nullptr, event);
}

cl_int Queue::launch_timed(cl_kernel kernel, const RangeData& range, const std::string& name,
                           const Work* work, double& seconds) {
    cl_event event = nullptr;
    if (const cl_int status = enqueue(kernel, range, work, &event); status != CL_SUCCESS) return status;
    const EventHandle owner(event);
    catch_up("finish");
    finish();
    const auto state = query<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (state < 0) fail_not_run(name, state);
    const auto time = [event](cl_uint key) { return query<cl_ulong>(clGetEventProfilingInfo, event, key); };
    seconds = 1e-9 * static_cast<double>(time(CL_PROFILING_COMMAND_END) - time(CL_PROFILING_COMMAND_START));
    return CL_SUCCESS;
}

cl_int Queue::launch(cl_kernel kernel, const RangeData& range, const std::string& name, const Work* work,
                     bool watch) {
    cl_event event = nullptr;
    const cl_int status = enqueue(kernel, range, work, watch ? &event : nullptr);
    if (status != CL_SUCCESS) return status;
    if (watch) {
        watchlist_.add(EventHandle(event), name);
        watch_thread();
    }
    queued();
    return status;
}

EventHandle Queue::mark() {
    require_driver();
    fault_records_.send(handle(), watchlist_);
    cl_event event = nullptr;
    check_device(clEnqueueMarkerWithWaitList(queue_.get(), 0, nullptr, &event), "marking the queue");
    EventHandle marker(event);
    check_device(clFlush(queue_.get()), "starting the queued work");
    return marker;
}

void Queue::follow(cl_event event) {
    check_device(clEnqueueBarrierWithWaitList(queue_.get(), 1, &event, nullptr), "ordering two queues");
}

cl_int Queue::await(cl_event event, std::string_view reason) {
    if (is_exiting()) return CL_SUCCESS;
    require_driver();
    const Span span(WorkKind::wait, reason);
    const cl_int status = clWaitForEvents(1, &event);
    watchlist_.report();
    return status;
}

void Queue::wait(cl_event event, std::string_view reason) {
    check_device(await(event, reason), "waiting for the device");
}

void Queue::wait_for_watched(cl_event event, std::string_view reason) {
    const cl_int status = await(event, reason);
    if (status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        check_device(status, "waiting for the device");
}

void Queue::catch_up(std::string_view reason) {
    if (!is_interruptible() || is_exiting()) return;
    poll_interrupt();
    const std::uint32_t commands = commands_;
    const bool are_many = commands - caught_up_at_.exchange(commands) > most_brief_commands;
    if (!has_long_work_.exchange(false) && !are_many && !is_shared_) return;
    try {
        const Span span(WorkKind::wait, reason);
        watch_until_ended(mark().get());
    } catch (...) {
        note_long_work();
        throw;
    }
}

void Queue::finish() {
    if (is_exiting()) return;
    require_driver();
    const Span span(WorkKind::wait, "finish");
    fault_records_.send(handle(), watchlist_);
    const cl_int status = clFinish(queue_.get());
    if (status != CL_SUCCESS) drain();  // the caller may be about to free memory that the work uses
    watchlist_.report();
    check_device(status, "waiting for the device");
}

void Queue::drain() noexcept { clFinish(queue_.get()); }

void Queue::queued() {
    StepwiseWrite::note_step();
    if ((commands_.fetch_add(1, std::memory_order_relaxed) + 1) % commands_per_checkpoint != 0) return;
    EventHandle checkpoint = mark();
    {
        const std::scoped_lock lock(mutex_);
        checkpoint_.swap(checkpoint);
    }
    if (!checkpoint) return;
    defer_wait(checkpoint) ? watchlist_.report() : wait(checkpoint.get(), "full queue");
}

}  // namespace clave::detail
