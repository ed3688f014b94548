#pragma once

#include "array/storage.hpp"
#include "schedule/schedule.hpp"

#include <clave/any_array.hpp>

#include <thread>

namespace clave::detail {

class BuildAhead;

/// One schedule on its way through the device. While it lives, other threads' writes to its inputs wait.
class Run {
public:
    /// The device outlives its kernels.
    Run(const Device& device, std::span<const Root> roots, std::string_view operation,
        const std::optional<OperandKernel>& operands = {});
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;
    ~Run();

    /// Queues every kernel. If this throws, every node is as it was.
    void launch();
    /// Has `heir` take over the buffer of a root's target at the end. Its readers keep its old buffer.
    void bequeath(std::size_t root, Storage& heir);
    /// Has the nodes that the schedule keeps remember their items. Pending arrays take their buffers only if
    /// the caller does not want them.
    void finish(bool gives_results);

    AnyArray take_result(std::size_t root) { return std::move(made_[schedule_.results[root].buffer]); }
    /// The last body of a schedule for an `OperandKernel`.
    Body take_operands() { return std::move(schedule_.kernels.back().bodies[0]); }

    /// Whether this thread has a run, and whether it is within one of that run's kernels.
    static bool is_open();
    static bool is_launching();
    /// Waits until no other thread's run reads the range. The lock is held just once.
    static void await_readers(std::unique_lock<std::recursive_mutex>& lock, const Storage& storage,
                              ByteRange range);

private:
    Storage& bind(int buffer);
    /// Whether it writes an array of the caller's.
    bool writes_target(const ScheduledKernel& kernel) const;
    void launch(ScheduledKernel& kernel);
    void rehearse(BuildAhead& builds);
    void dispatch(ScheduledKernel& kernel);
    void launch_call(const ScheduledKernel& kernel);
    void close();
    void count_reads(int change);
    void hand_over(int buffer, Storage& heir);

    const Device& device_;
    std::string_view operation_;
    const std::thread::id thread_ = std::this_thread::get_id();
    bool is_open_ = true;
    bool is_new_ = false;  ///< no schedule like it has run lately, so its kernels may need building
    Schedule schedule_;
    RecycledVector<AnyArray> made_;  ///< for each buffer that the schedule makes
    std::vector<std::pair<int, Storage*>> heirs_;
};

ScheduleOptions schedule_options(const Device& device);

}  // namespace clave::detail
