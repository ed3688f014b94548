#pragma once

#include <clave/profile.hpp>

#include <array>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace clave::detail {

using WorkKind = Profile::Kind;

inline std::string_view kind_name(WorkKind kind) {
    constexpr std::array<std::string_view, 4> names{"build", "transfer", "launch", "wait"};
    return names.at(static_cast<std::size_t>(kind));
}

/// The clock of all slices, in nanoseconds.
inline std::int64_t host_time() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// A stretch of one thread's time, or one queue's.
struct Slice {
    WorkKind kind = WorkKind::launch;
    std::string name;
    std::uint64_t bytes = 0;  ///< 0 where they are not known
    std::uint64_t work_items = 0;
    std::uint64_t group_size = 0;

    std::uint32_t track = 0;
    std::int64_t begin = 0;
    std::int64_t end = 0;
    std::uint64_t link = 0;  ///< if not 0, shared by a call and the command that it queued

    bool on_device = false;
    /// Whether the bytes moved in this very stretch, rather than being queued in it.
    bool has_rate = false;
    /// False for a step of a call that a profile counts as a whole.
    bool is_counted = true;
    std::int64_t issued = 0;  ///< when that call began, which decides the profiles that it belongs to
};

}  // namespace clave::detail
