#pragma once

#include "runtime/cl.hpp"

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace clave::detail {

/// For a command whose event ended with this negative status. An empty name stands for a copy.
[[noreturn]] void fail_not_run(const std::string& kernel, cl_int status);

/// A queue's commands whose failure no call would report, since nobody waits for them.
class Watchlist {
public:
    /// An empty name stands for a copy. `source` lives until the command has ended.
    void add(EventHandle event, std::string kernel, std::shared_ptr<void> source = nullptr);
    /// Retains the event.
    void add_copy(cl_event event);
    /// A read of what a thread's kernels say of their items. Once it has ended, `judge` gives the error, or
    /// null.
    /// One that has ended already needs no event.
    using Judge = std::function<std::exception_ptr()>;
    void add_report(EventHandle read, std::uint64_t thread, Judge judge);
    void add_failed_unmap(cl_int status) noexcept;

    /// Throws for what has failed so far: once to the first thread that asks, and once to the thread whose
    /// command it was, which would otherwise go on with items that were never written.
    void report() {
        if (has_entries_) report_entries();
    }
    /// How many commands have failed. A kernel that failed may fail again, and so needs watching again.
    std::uint32_t failures() const { return failures_.load(std::memory_order_relaxed); }

private:
    struct Command {
        EventHandle event;
        std::string kernel;  ///< empty for a copy
        std::uint64_t thread = 0;
        std::shared_ptr<void> source;
        Judge judge{};
    };
    struct Failure {
        cl_int status = CL_SUCCESS;
        std::string kernel;
        bool is_unmap = false;
        std::uint64_t thread = 0;
        std::exception_ptr misuse{};
        bool is_unreported = true;  ///< to any thread
    };

    void note(Failure failure);
    /// Moves failed commands to the failures, and gives the status of a question that the driver refused.
    cl_int poll();
    void report_entries();

    std::atomic<bool> has_entries_{false};
    std::atomic<std::uint32_t> failures_{0};
    std::mutex mutex_;
    std::vector<Command> commands_;
    std::vector<Failure> failed_;  ///< the first of each thread that has not heard of it
};

}  // namespace clave::detail
