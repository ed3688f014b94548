#pragma once

#include <clave/device.hpp>

#include "runtime/cl.hpp"

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace clave::detail {

class Context;
class Pool;

/// Device memory that returns to its pool. Work still queued on it is safe, because the queue is in order.
class Buffer {
public:
    Buffer() = default;
    Buffer(Buffer&& other) noexcept { swap(other); }
    Buffer& operator=(Buffer other) noexcept {
        swap(other);
        return *this;
    }
    ~Buffer();
    /// Retains the user's buffer, which belongs to no pool.
    static Buffer adopt(cl_mem memory, std::uint64_t size);
    /// A buffer that is the caller's host memory, and belongs to no pool either.
    static Buffer around(Context& context, void* host, std::uint64_t size, bool writable);

    /// Keeps it out of the pool for good, because other code may hold its handle.
    void share() { shared_ = true; }

    bool is_pooled() const { return pool_ != nullptr && !shared_; }

    /// Null for a size of zero, which drivers refuse.
    cl_mem get() const { return memory_.get(); }
    std::uint64_t size() const { return size_; }

private:
    friend class Pool;
    void swap(Buffer& other) noexcept;

    Pool* pool_ = nullptr;
    MemoryHandle memory_;
    std::uint64_t size_ = 0;
    bool shared_ = false;
};

/// Keeps freed buffers for reuse, since a driver's allocation costs far more than a launch.
class Pool {
public:
    explicit Pool(Context& context) : context_(context) {}

    /// At least `bytes`, with any contents.
    Buffer allocate(std::uint64_t bytes);
    /// The size of `count` items; throws `OutOfMemory` if one buffer cannot hold them.
    std::uint64_t checked_size(std::uint64_t count, std::uint64_t item_size) const;
    /// Gives every cached buffer back to the driver.
    void trim();
    MemoryUse use() const;

    /// Makes a memory object, and sets the status.
    using Maker = std::function<cl_mem(cl_int&)>;
    /// Makes memory that is not the pool's, with a second try after making room. Its `OutOfMemory` says
    /// "cannot <verb> <size>".
    MemoryHandle create(std::string_view verb, std::uint64_t size, const Maker& make);

    /// Takes a function that gives a status, since a driver may allocate in any command. If memory was short,
    /// makes room and calls it again.
    cl_int with_room(auto command) {
        const cl_int status = command();
        if (!is_shortage(status)) return status;
        make_room();
        return command();
    }
    /// `check`, with the sizes if memory was short.
    void require(cl_int status, std::string_view attempt) const;

private:
    friend class Buffer;

    MemoryHandle reuse_or_make_room(std::uint64_t size);
    MemoryHandle create_own(std::uint64_t size);
    /// Null if memory is short at both tries.
    MemoryHandle try_create(std::string_view verb, std::uint64_t size, const Maker& make);
    void make_room();
    std::string holdings(std::uint64_t held) const;
    [[noreturn]] void fail_short(std::string_view verb, std::uint64_t size, std::uint64_t held) const;
    void recycle(MemoryHandle memory, std::uint64_t size, bool reusable) noexcept;
    void evict_down_to(std::uint64_t bytes);

    Context& context_;
    mutable std::mutex mutex_;
    std::map<std::pair<std::uint64_t, std::uint64_t>, MemoryHandle> cached_;  ///< by size, then by age
    std::uint64_t clock_ = 0;
    MemoryUse use_;
};

}  // namespace clave::detail
