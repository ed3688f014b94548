#pragma once

// What one kernel can take, and where it can write.

#include "schedule/schedule.hpp"

namespace clave::detail {

/// The work of one item, in simple instructions.
constexpr std::uint32_t costly_work = 8;
inline std::uint32_t work_of(NodeKind kind, const Node* node) {
    return kind == NodeKind::function || (kind == NodeKind::map && node->map->is_costly) ? costly_work : 1;
}

/// What a kernel's source and arguments must hold. Compilers slow down on long kernels, and OpenCL promises
/// only 1024 bytes of arguments.
struct KernelSize {
    std::uint32_t steps = 0;
    std::uint32_t streams = 0;
    std::uint32_t constants = 0;

    /// A stream takes a pointer, an offset and a stride an axis.
    std::uint32_t argument_bytes(std::uint32_t rank) const {
        return 8 * (1 + rank + streams * (2 + rank) + constants);
    }
    bool fits(std::uint32_t rank, std::uint32_t other_bytes) const {
        return steps <= 128 && argument_bytes(rank) + other_bytes <= 1024;
    }
};

/// How many axes a kernel over a shape may have.
std::uint32_t rank_for(const Shape& shape);

/// What a reduction's kernel takes besides its bodies' arguments, and the same with its least epilogue.
inline constexpr std::uint32_t own_reduction_bytes = 96;
inline std::uint32_t reduction_bytes(const Shape& result) {
    return own_reduction_bytes + KernelSize{.streams = 1}.argument_bytes(rank_for(result));
}
/// What a call's kernel takes besides one of so many operands.
inline std::uint32_t call_bytes(std::size_t operands) {
    return static_cast<std::uint32_t>(1024 - (1024 - 128) / operands);
}

/// Whether a body reads what a kernel writes to a place. If `may_coincide`, reading the very item that is
/// about to be written does not count.
bool races(const Body& body, const BufferView& place, bool may_coincide);
bool call_can_write(const Schedule& schedule, const ScheduledKernel& call, const BufferView& place);

/// The buffer of a schedule that is this storage, which it adds if it is new to the walk, and may read a
/// range of.
int buffer_of(Schedule& schedule, const std::shared_ptr<GraphStorage>& storage, std::uint64_t walk,
              ByteRange read = {});

/// Moves each map that alone reads a call's temporary result, item for item, into that call if it takes an
/// epilogue. It must come after the schedule has said what it keeps.
void fuse_epilogues(Schedule& schedule);

/// Schedules a graph that plainly is one kernel. Else it gives false, and leaves the schedule spoilt.
bool make_lone_kernel(std::span<const Root> roots, const ScheduleOptions& options, Schedule& schedule);

}  // namespace clave::detail
