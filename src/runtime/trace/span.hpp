#pragma once

#include "runtime/trace/slice.hpp"

#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>

namespace clave::detail {

/// The trace file and the living profiles.
inline std::atomic<std::uint32_t> trace_listeners{0};

/// All that tracing costs when it is off.
inline bool tracing() { return trace_listeners.load(std::memory_order_relaxed) != 0; }

/// Records its own lifetime on this thread's track, if anyone listens. One within another is a step of it.
class Span {
public:
    Span(WorkKind kind, std::string_view name, std::uint64_t bytes = 0) {
        if (tracing()) open(kind, name, bytes);
    }
    Span(const Span&) = delete;
    Span& operator=(const Span&) = delete;
    ~Span() {
        if (slice_) close();
    }

    /// Whether it records, and so has a slice to fill in.
    explicit operator bool() const { return slice_ != nullptr; }
    Slice* operator->() const { return slice_.get(); }

    /// Says that the bytes have moved by its end.
    void moves_bytes() const {
        if (slice_) slice_->has_rate = true;
    }
    /// The slice of a command that it queues, still without times.
    Slice command() const;

    /// Whether this thread is within one that records.
    static bool is_open();

private:
    void open(WorkKind kind, std::string_view name, std::uint64_t bytes) noexcept;
    void close() noexcept;

    std::unique_ptr<Slice> slice_;
};

/// A build's span, whose name ends with how it went.
class BuildSpan {
public:
    enum class Outcome : std::uint8_t { compiled, cached };

    explicit BuildSpan(std::string_view name);
    /// Without this call, the build failed. `name` replaces the first one, unless it is empty.
    void succeed(Outcome outcome, std::string_view name = {}) const;

private:
    Span span_;
};

}  // namespace clave::detail
