#pragma once

#include <clave/range.hpp>

#include "core/layout.hpp"
#include "runtime/cl.hpp"
#include "runtime/fault_records.hpp"
#include "runtime/watchlist.hpp"

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace clave::detail {

class Pool;
class Span;
class Timeline;

inline std::uint64_t volume(const Extents& extents) {
    return extents.values[0] * extents.values[1] * extents.values[2];
}

/// What a trace says of a launch.
struct Work {
    std::string name;
    std::uint64_t bytes = 0;  ///< read and written; 0 where that is not known
};

/// The in-order command queue. A size of zero does nothing here, since drivers refuse it in varying ways.
/// A command that is refused for want of memory is tried again once the pool has made room.
class Queue {
public:
    /// `role` tells its track from that of the device's own queue.
    Queue(Pool& pool, cl_context context, cl_device_id device, cl_command_queue_properties properties,
          std::string_view role = {});
    /// Retains the user's queue; refuses one that is out of order.
    Queue(Pool& pool, cl_command_queue queue);

    cl_command_queue handle() const { return queue_.get(); }
    bool keeps_times() const { return timeline_ != nullptr; }
    /// Refuses a queue whose events carry no times.
    void require_profiling(std::string_view operation) const;

    /// These three return when the host's side is complete.
    void read(cl_mem buffer, ByteRange range, void* host);
    void write(cl_mem buffer, ByteRange range, const void* host);
    /// `moved` is how many bytes a trace should say that it copies.
    void* map(cl_mem buffer, ByteRange range, bool for_writing, std::uint64_t moved = 0);

    /// These two only queue the copy. With `done` they also start it, and give its event.
    void start_read(cl_mem buffer, ByteRange range, void* host, EventHandle* done = nullptr);
    void start_write(cl_mem buffer, ByteRange range, const void* host, EventHandle* done = nullptr);
    /// Waits, and maps a buffer for reading and writing.
    std::byte* map_whole(cl_mem buffer, std::uint64_t bytes, cl_int& status);
    /// Has the host memory under a buffer brought up to date, which OpenCL promises only for a mapping.
    void publish(cl_mem buffer, ByteRange range);

    /// These two end a mapping, the driver's or a copy, with no wait. A failure is reported at the next wait.
    void unmap(cl_mem buffer, void* host, std::uint64_t moved = 0) noexcept;
    void write_back(cl_mem buffer, ByteRange range, const std::shared_ptr<void>& host) noexcept;

    void copy(cl_mem from, ByteRange range, cl_mem to, std::uint64_t offset);
    void zero(cl_mem buffer, ByteRange range);
    /// Repeats a word over a range that starts and ends at multiples of 8.
    void fill(cl_mem buffer, ByteRange range, std::uint64_t word);
    /// Copies a whole image of these extents from or to so many bytes of packed pixels.
    void copy_to_image(cl_mem buffer, cl_mem image, const Extents& extents, std::uint64_t bytes);
    void copy_from_image(cl_mem image, const Extents& extents, cl_mem buffer, std::uint64_t bytes);
    /// Makes a driver that allocates lazily do so now, while a failure can still be handled.
    cl_int commit(cl_mem buffer);

    /// With `watch`, the launch's own event is checked at the next wait: for a kernel that never ran, some
    /// drivers report success everywhere else. With `work`, it is traced.
    cl_int launch(cl_kernel kernel, const RangeData& range, const std::string& name, const Work* work,
                  bool watch);
    /// Launches, waits, and gives the kernel's own time on the device.
    cl_int launch_timed(cl_kernel kernel, const RangeData& range, const std::string& name, const Work* work,
                        double& seconds);

    /// Each wait reports what has failed on it.
    Watchlist& watchlist() { return watchlist_; }
    FaultRecords& fault_records() { return fault_records_; }

    EventHandle mark();
    /// Holds later work back until another queue's event.
    void follow(cl_event event);
    void wait(cl_event event, std::string_view reason = "event");
    /// The same for a watched command, whose failure may have been reported already.
    void wait_for_watched(cl_event event, std::string_view reason);
    /// If a trace is on, waits for earlier work, whose time would otherwise count as the coming transfer's.
    void trace_wait(std::string_view transfer);
    /// Within an `InterruptScope`, waits for the work so far in a way that it can end; else does nothing.
    /// Call it before a call that would block, where the work uses no memory that an exception would free.
    void catch_up(std::string_view reason);
    /// `catch_up` spares a short wait its cost, unless it has heard of work that may take long.
    void note_long_work() { has_long_work_.store(true, std::memory_order_relaxed); }
    /// Gives the handle to other code, whose work may take any time.
    cl_command_queue share() {
        is_shared_ = true;
        return handle();
    }
    void finish();
    /// `finish` without errors, for the end of the process.
    void drain() noexcept;

private:
    /// Each takes a function that queues a command, given a place for its event or null.
    cl_int traced(const Span& span, cl_event* event, auto command);
    cl_int queue_transfer(std::string_view name, std::uint64_t bytes, auto command,
                          cl_event* event = nullptr);
    cl_int await_transfer(std::string_view name, std::uint64_t bytes, auto command);
    void end_mapping(std::uint64_t moved, cl_event* event, auto command) noexcept;

    cl_int enqueue(cl_kernel kernel, const RangeData& range, const Work* work, cl_event* event);
    cl_int enqueue(cl_kernel kernel, const RangeData& range, cl_event* event);
    void queued();
    void started(cl_event event, EventHandle* done);
    cl_int await(cl_event event, std::string_view reason);

    Pool& pool_;
    QueueHandle queue_;
    std::shared_ptr<Timeline> timeline_;  ///< null if the queue keeps no times
    std::atomic<std::uint32_t> commands_{0};
    std::atomic<std::uint32_t> caught_up_at_{0};  ///< `commands_` at the last `catch_up`
    std::atomic<bool> has_long_work_{false};
    std::atomic<bool> is_shared_{false};
    Watchlist watchlist_;
    FaultRecords fault_records_;
    std::mutex mapping_;  ///< PoCL lets an unmap free the record of a map that another thread is still in
    std::mutex mutex_;
    EventHandle checkpoint_;
};

}  // namespace clave::detail
