#pragma once

#include <clave/range.hpp>

#include "core/layout.hpp"
#include "runtime/cl.hpp"

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

namespace clave::detail {

/// The in-order command queue. A size of zero does nothing here, since drivers refuse it in varying ways.
class Queue {
public:
    Queue(cl_context context, cl_device_id device, cl_command_queue_properties properties);
    /// Retains the user's queue; refuses one that is out of order.
    explicit Queue(cl_command_queue queue);

    cl_command_queue handle() const { return queue_.get(); }
    /// Refuses a queue whose events carry no times.
    void require_profiling(std::string_view operation) const;

    /// These three return when the host's side is complete.
    void read(cl_mem buffer, ByteRange range, void* host);
    void write(cl_mem buffer, ByteRange range, const void* host);
    void* map(cl_mem buffer, ByteRange range, bool for_writing);

    /// These two only queue the copy. With `done` they also start it, and give its event.
    void start_read(cl_mem buffer, ByteRange range, void* host, EventHandle* done = nullptr);
    void start_write(cl_mem buffer, ByteRange range, const void* host, EventHandle* done = nullptr);
    /// Waits, and maps a buffer for reading and writing.
    std::byte* map_whole(cl_mem buffer, std::uint64_t bytes, cl_int& status);
    /// Has the host memory under a buffer brought up to date, which OpenCL promises only for a mapping.
    void publish(cl_mem buffer, ByteRange range);

    void unmap(cl_mem buffer, void* host) noexcept;
    void copy(cl_mem from, ByteRange range, cl_mem to, std::uint64_t offset);
    void zero(cl_mem buffer, ByteRange range);
    /// Repeats a word over a range that starts and ends at multiples of 8.
    void fill(cl_mem buffer, ByteRange range, std::uint64_t word);
    /// Copies a whole image of these extents from or to packed pixels.
    void copy_to_image(cl_mem buffer, cl_mem image, const Extents& extents);
    void copy_from_image(cl_mem image, const Extents& extents, cl_mem buffer);
    /// Makes a driver that allocates lazily do so now, while a failure can still be handled.
    cl_int commit(cl_mem buffer);

    /// With `watch`, the launch's own event is checked at the next wait: for a kernel that never ran, some
    /// drivers report success everywhere else.
    cl_int launch(cl_kernel kernel, const RangeData& range, const std::string& name, bool watch);
    /// Launches, waits, and gives the kernel's own time on the device.
    cl_int launch_timed(cl_kernel kernel, const RangeData& range, const std::string& name, double& seconds);

    EventHandle mark();
    /// Holds later work back until another queue's event.
    void follow(cl_event event);
    void wait(cl_event event);
    void finish();
    /// `finish` without errors, for the end of the process.
    void drain() noexcept;

private:
    struct Watched {
        EventHandle event;
        std::string kernel;
    };

    cl_int enqueue(cl_kernel kernel, const RangeData& range, cl_event* event);
    void queued();
    void started(cl_event event, EventHandle* done);
    void check_watched();

    QueueHandle queue_;
    std::atomic<std::uint32_t> commands_{0};
    std::atomic<bool> watching_{false};
    std::mutex mapping_;  ///< PoCL lets an unmap free the record of a map that another thread is still in
    std::mutex mutex_;
    std::vector<Watched> watched_;
    EventHandle checkpoint_;
};

}  // namespace clave::detail
