#include "core/thread_pool.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <latch>
#include <set>
#include <stdexcept>
#include <thread>
#include <vector>

namespace clave::detail {
namespace {

TEST(ThreadPool, TasksMayAllWaitForEachOther) {
    constexpr int count = 100;
    std::set<std::uint64_t> distinct{thread_number()};
    for (int round = 0; round < 3; ++round) {
        std::latch all_started(count);
        std::vector<std::uint64_t> numbers(count);
        std::vector<Task> tasks(count);
        for (int i = 0; i < count; ++i) {
            tasks[i].start([&, i] {
                all_started.arrive_and_wait();
                numbers[i] = thread_number();
            });
        }
        for (Task& task : tasks) task.wait();
        distinct.insert(numbers.begin(), numbers.end());
    }
    EXPECT_EQ(distinct.size(), 3 * count + 1);
}

TEST(ThreadPool, ThreadsAreReused) {
    std::set<pid_t> threads;
    Task task;
    for (int i = 0; i < 1000; ++i) task.start([&] { threads.insert(gettid()); });
    task.wait();
    EXPECT_LT(threads.size(), 100);
}

TEST(ThreadPool, AnErrorIsThrownOnce) {
    Task task;
    task.start([] { throw std::range_error("bad"); });
    EXPECT_THROW(task.wait(), std::range_error);
    EXPECT_NO_THROW(task.wait());
}

TEST(ThreadPool, TheCallersErrorWaitsForItsHelpers) {
    std::atomic<std::uint64_t> finished = 0;
    const auto work = [&](bool is_caller) {
        if (is_caller) throw std::range_error("bad");
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        ++finished;
    };
    EXPECT_THROW(run_in_parallel(UINT64_MAX, work), std::range_error);
    EXPECT_EQ(finished, core_count() - 1);
}

#ifndef __SANITIZE_THREAD__  // which allows no thread after a fork
TEST(ThreadPool, WorksInAForkedChild) {
    Task task;
    task.start([] {});
    task.wait();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));  // until its thread is idle
    const pid_t child = fork();
    if (child == 0) {
        alarm(10);
        task.start([] { _exit(7); });
        task.wait();
    }
    int status = 0;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_TRUE(testing::ExitedWithCode(7)(status));
}
#endif

}  // namespace
}  // namespace clave::detail
