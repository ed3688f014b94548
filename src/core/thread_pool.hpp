#pragma once

// The library's threads. A job never waits for a free one, so it may block, also on another job.

#include <cstdint>
#include <exception>
#include <functional>
#include <future>

namespace clave::detail {

/// At least 1.
std::uint64_t core_count();

/// Never given to another thread, unlike an id. One of the pool takes a new number for each job.
std::uint64_t thread_number();

/// Starts a job that throws nothing, on an idle thread or else a new one. Throws `std::system_error` if the
/// system refuses that.
void run_on_pool(std::function<void()> job);

/// Work on the pool that its owner waits for, at the latest when this is destroyed.
class Task {
public:
    Task() = default;
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;
    ~Task() {
        if (done_.valid()) done_.wait();
    }

    /// First waits for the earlier work.
    void start(std::function<void()> work);
    /// Throws what the work threw.
    void wait();

private:
    std::function<void()> work_;  ///< kept here, so that what it holds is not released after the wait
    std::exception_ptr error_;
    std::future<void> done_;
};

/// Calls `work` on up to `most` threads at once, but on no more than there are cores, and waits. One of them
/// is the caller, which alone hears interrupts.
void run_in_parallel(std::uint64_t most, const std::function<void(bool is_caller)>& work);

}  // namespace clave::detail
