#include "runtime/build_ahead.hpp"

#include <exception>
#include <system_error>
#include <utility>

namespace clave::detail {

BuildAhead::~BuildAhead() {
    const std::scoped_lock lock(mutex_);
    waiting_.clear();
}

void BuildAhead::start(std::function<void()> build) {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(build));
    if (serving_ == core_count()) return;
    try {
        threads_.emplace_back().start([this] { serve(); });
        ++serving_;
    } catch (const std::system_error&) {
        return;  // the kernel is built when it is needed
    }
}

void BuildAhead::serve() {
    std::unique_lock lock(mutex_);
    while (!waiting_.empty()) {
        const std::function<void()> build = std::move(waiting_.front());
        waiting_.pop_front();
        lock.unlock();
        try {
            build();
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it comes again to whoever asks
        }
        lock.lock();
    }
    --serving_;
}

}  // namespace clave::detail
