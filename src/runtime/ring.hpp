#pragma once

#include "runtime/host_copy.hpp"
#include "runtime/pinned.hpp"
#include "runtime/queue.hpp"

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

namespace clave::detail {

/// A few pinned chunks that data passes through in turn, so that the host's copies overlap the bus's.
class Ring {
public:
    static constexpr std::uint64_t depth = 5;
    static constexpr std::size_t flag_words = 4;

    explicit Ring(Context& context) : context_(context) {}
    Ring(const Ring&) = delete;
    Ring& operator=(const Ring&) = delete;
    /// Waits for the uploads that still read its memory, whose address an unmap makes void.
    ~Ring();

    /// One chunk's place in the ring.
    class Slot {
    public:
        std::byte* memory() const { return pinned_->data(); }
        HostCopies copies;
        /// The last command that uses the memory, if it may still be running.
        EventHandle busy;

    private:
        friend class Ring;
        std::optional<PinnedMemory> pinned_;
    };

    /// Takes chunks 0 to `count - 1` through three stages, each called with a chunk and its slot of `bytes`:
    /// `fill` starts copies into the slot; `send`, after those, queues commands and sets `busy`; `drain`, if
    /// there is one, starts copies out of it after those. Without `drain` the commands may still be running
    /// on return, and the queue must watch them.
    template <class Drain>
    void run(std::uint64_t count, std::uint64_t bytes, auto fill, auto send, Drain drain) {
        constexpr std::uint64_t lag = depth - 2;
        // Only uploads leave slots busy. Other runs start at the first, so that a repeated one pins no more.
        const std::uint64_t start = std::is_null_pointer_v<Drain> ? std::exchange(next_, next_ + count) : 0;
        const auto slot = [&](std::uint64_t chunk) -> Slot& { return slots_.at((start + chunk) % depth); };
        try {
            for (std::uint64_t step = 0; step < count + lag; ++step) {
                if (step < count) fill(step, reclaim(slot(step), bytes));
                if (step - 1 < count) {
                    slot(step - 1).copies.wait();
                    send(step - 1, slot(step - 1));
                }
                if constexpr (!std::is_null_pointer_v<Drain>) {
                    if (step >= lag) drain(step - lag, settle(slot(step - lag)));
                }
            }
        } catch (...) {
            abandon();
            throw;
        }
        for (Slot& each : slots_) each.copies.wait();
    }

    /// Queues beside the device's own, one for each direction of the bus. They keep times only for a
    /// trace, since that costs NVIDIA 6 us a copy.
    Queue& upward();
    Queue& downward();
    /// The words of `StatusFlags`, which start as 0, and pinned memory to copy them to.
    cl_mem flags();
    std::byte* flags_copy();

private:
    friend class Rings;

    Queue& side_queue(std::optional<Queue>& queue, std::string_view role);
    /// Drops the idle queues if tracing has begun or ended since they were made.
    void follow_tracing();
    Slot& settle(Slot& slot);
    Slot& reclaim(Slot& slot, std::uint64_t bytes);
    /// Lets nothing touch the caller's memory any more.
    void abandon() noexcept;

    Context& context_;
    std::array<Slot, depth> slots_;
    std::uint64_t next_ = 0;
    std::optional<Queue> upward_;
    std::optional<Queue> downward_;
    MemoryHandle flags_;
    std::optional<PinnedMemory> flags_copy_;
};

/// A context's rings: one for each transfer in progress, kept for the next.
class Rings {
    struct GiveBack {
        Rings* rings;
        void operator()(Ring* ring) const noexcept;
    };

public:
    using Lease = std::unique_ptr<Ring, GiveBack>;

    explicit Rings(Context& context) : context_(context) {}

    Lease lease();
    /// Frees the idle ones.
    void trim();

private:
    Context& context_;
    std::mutex mutex_;
    /// Pinning is slow, so there is room for a ring from each of many threads.
    std::array<std::unique_ptr<Ring>, 16> idle_;
};

}  // namespace clave::detail
