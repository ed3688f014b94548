#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace clave::detail {

/// Copies within host memory that run on several threads, since one core cannot keep up with a bus.
class HostCopies {
public:
    HostCopies() = default;
    HostCopies(const HostCopies&) = delete;
    HostCopies& operator=(const HostCopies&) = delete;
    ~HostCopies() { wait(); }

    /// `threads` counts the caller's. With `bypass_cache` the target's old lines are not read first.
    void start(void* to, const void* from, std::size_t bytes, std::uint64_t threads, bool bypass_cache);
    /// Joins in until these copies are done.
    void wait() noexcept;

private:
    std::atomic<std::size_t> pending_{0};
};

}  // namespace clave::detail
