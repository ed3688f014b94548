#pragma once

#include "core/thread_pool.hpp"

#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

namespace clave::detail {

/// Builds kernels on the pool of threads before they are needed. Whoever then asks for one waits for its
/// build, or does it if it has not begun or has failed.
class BuildAhead {
public:
    /// While it lives, this thread's `Context::builtin` only starts a build, and gives a kernel whose launch
    /// does nothing.
    class Rehearsal {
    public:
        explicit Rehearsal(BuildAhead& builds) { current = &builds; }
        Rehearsal(const Rehearsal&) = delete;
        Rehearsal& operator=(const Rehearsal&) = delete;
        ~Rehearsal() { current = nullptr; }
    };

    BuildAhead() = default;
    BuildAhead(const BuildAhead&) = delete;
    BuildAhead& operator=(const BuildAhead&) = delete;
    /// Drops the builds that have not begun, and waits for the others.
    ~BuildAhead();

    /// Null outside a rehearsal.
    static BuildAhead* rehearsing() { return current; }
    /// True the first time that it is asked for a key.
    bool is_new(std::string_view key) { return keys_.emplace(key).second; }
    void start(std::function<void()> build);

private:
    void serve();

    static inline thread_local BuildAhead* current = nullptr;
    std::set<std::string> keys_;
    std::mutex mutex_;
    std::deque<std::function<void()>> waiting_;
    std::uint64_t serving_ = 0;
    std::list<Task> threads_;
};

}  // namespace clave::detail
