#pragma once

#include "runtime/cl.hpp"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>

namespace clave::detail {

class Context;
class Queue;

/// Host memory that a device reaches with no copy in between: a driver's host buffer, kept mapped.
class PinnedMemory {
public:
    /// `bytes` is not 0.
    PinnedMemory(Context& context, std::uint64_t bytes);
    PinnedMemory(const PinnedMemory&) = delete;
    PinnedMemory& operator=(const PinnedMemory&) = delete;
    /// No queued transfer may still use `data`: OpenCL ends a mapping's use when its unmapping is queued.
    ~PinnedMemory();

    std::byte* data() const { return data_; }
    std::uint64_t size() const { return size_; }

private:
    Context& context_;
    MemoryHandle buffer_;
    std::byte* data_ = nullptr;
    std::uint64_t size_;
    bool is_nv_buffer_ = false;
};

/// Where a context's HostArrays lie, so that a plain span can be recognised.
class PinnedRanges {
public:
    void add(const PinnedMemory& memory);
    /// Waits for the queue, if a copy was noted on this memory.
    void remove(const PinnedMemory& memory, Queue& queue);
    bool contains(const void* data, std::uint64_t bytes) const;

    /// Notes a copy that was queued on contained memory, and that nobody waits for.
    void note_copy(const void* data);
    /// Waits for those copies, before the library reads or writes a user's memory on the host.
    void await_copies(Queue& queue);

private:
    struct Range {
        std::uint64_t size = 0;
        bool was_copied = false;
    };

    std::atomic<std::uint64_t> copies_{0};
    std::atomic<std::uint64_t> awaited_{0};
    mutable std::mutex mutex_;
    std::map<std::uintptr_t, Range> ranges_;  ///< by address
};

}  // namespace clave::detail
