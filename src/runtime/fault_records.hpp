#pragma once

// Where kernels leave the errors that they find in their items, such as a bad index. Each thread has one
// record for all its launches, which is read just before the next wait. So a launch that may fault costs no
// more than any other.

#include "runtime/cl.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <vector>

namespace clave::detail {

class Context;
class Watchlist;

/// They start as zeros.
using FaultWords = std::array<std::int64_t, 3>;
/// Gives the error in a record, or null.
using FaultReader = std::exception_ptr (*)(const FaultWords& words);

class FaultRecords {
public:
    struct Record {
        MemoryHandle buffer;
        std::uint64_t thread = 0;
        FaultReader reader = nullptr;
        bool is_due = false;                ///< a kernel has had it since it was last read
        std::atomic<bool> is_spent{false};  ///< it has an error, which has been found
    };

    /// This thread's.
    std::shared_ptr<Record> own(Context& context, FaultReader reader);
    /// Comes after the launch.
    void note_use(Record& record);

    bool are_due() const { return are_due_.load(std::memory_order_relaxed); }
    /// Queues a read of each record that is due, for the watchlist to judge.
    /// A caller that is about to block `waits`, since Rusticl 22.3 may end its read before an earlier one.
    void send(cl_command_queue queue, Watchlist& watchlist, bool waits = false);

private:
    std::atomic<bool> are_due_{false};
    std::mutex mutex_;
    std::vector<std::shared_ptr<Record>> records_;
};

}  // namespace clave::detail
