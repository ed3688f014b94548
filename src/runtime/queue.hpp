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
    Queue(cl_context context, cl_device_id device);

    /// These three return when the host's side is complete.
    void read(cl_mem buffer, ByteRange range, void* host);
    void write(cl_mem buffer, ByteRange range, const void* host);
    void* map(cl_mem buffer, ByteRange range, bool for_writing);

    void unmap(cl_mem buffer, void* host) noexcept;
    void copy(cl_mem from, ByteRange range, cl_mem to, std::uint64_t offset);
    void zero(cl_mem buffer, ByteRange range);
    /// Makes a driver that allocates lazily do so now, while a failure can still be handled.
    cl_int commit(cl_mem buffer);

    /// With `watch`, the launch's own event is checked at the next wait: for a kernel that never ran, some
    /// drivers report success everywhere else.
    cl_int launch(cl_kernel kernel, const RangeData& range, const std::string& name, bool watch);

    EventHandle mark();
    void wait(cl_event event);
    void finish();
    /// `finish` without errors, for the end of the process.
    void drain() noexcept;

private:
    struct Watched {
        EventHandle event;
        std::string kernel;
    };

    void queued();
    void check_watched();

    QueueHandle queue_;
    std::atomic<std::uint32_t> commands_{0};
    std::atomic<bool> watching_{false};
    std::mutex mutex_;
    std::vector<Watched> watched_;
    EventHandle checkpoint_;
};

}  // namespace clave::detail
