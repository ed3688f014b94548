#include "core/thread_pool.hpp"

#include "os/os.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace clave::detail {
namespace {

thread_local std::uint64_t own_thread_number = 0;

class ThreadPool {
public:
    /// Never destroyed, since its threads live on through exit.
    static ThreadPool& instance() {
        static ThreadPool* const pool = [] {
            // A child has none of the threads, and one of them may have held the lock.
            os::after_fork([] { std::construct_at(&instance()); });
            return std::make_unique<ThreadPool>().release();
        }();
        return *pool;
    }

    void add(std::function<void()> job) {
        std::unique_lock lock(mutex_);
        if (idle_ == jobs_.size()) {
            std::thread([this] { serve(); }).detach();
            ++idle_;
        }
        jobs_.push_back(std::move(job));
        lock.unlock();
        wake_.notify_one();
    }

private:
    void serve() {
        constexpr std::size_t most_spare = 32;
        for (std::unique_lock lock(mutex_);; ++idle_) {
            wake_.wait(lock, [this] { return !jobs_.empty(); });
            const std::function<void()> job = std::move(jobs_.front());
            jobs_.pop_front();
            --idle_;
            lock.unlock();
            own_thread_number = 0;
            job();
            lock.lock();
            if (idle_ - jobs_.size() >= most_spare) return;
        }
    }

    std::mutex mutex_;
    std::condition_variable wake_;
    std::deque<std::function<void()>> jobs_;
    std::size_t idle_ = 0;  ///< threads; never fewer than the jobs
};

}  // namespace

std::uint64_t core_count() {
    static const std::uint64_t cores = std::max(std::thread::hardware_concurrency(), 1U);
    return cores;
}

std::uint64_t thread_number() {
    static std::atomic<std::uint64_t> last{0};
    if (own_thread_number == 0) own_thread_number = ++last;
    return own_thread_number;
}

void run_on_pool(std::function<void()> job) { ThreadPool::instance().add(std::move(job)); }

void Task::start(std::function<void()> work) {
    wait();
    work_ = std::move(work);
    const auto promise = std::make_shared<std::promise<void>>();
    std::future<void> done = promise->get_future();
    run_on_pool([this, promise] {
        try {
            work_();
        } catch (...) {
            error_ = std::current_exception();
        }
        promise->set_value();
    });
    done_ = std::move(done);
}

void Task::wait() {
    if (done_.valid()) done_.get();
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

void run_in_parallel(std::uint64_t most, const std::function<void(bool)>& work) {
    std::vector<Task> helpers(std::clamp<std::uint64_t>(most, 1, core_count()) - 1);
    for (Task& helper : helpers) helper.start([&] { work(false); });
    work(true);
    for (Task& helper : helpers) helper.wait();
}

}  // namespace clave::detail
