#pragma once

// What one kernel can take, and where it can write.

#include "schedule/schedule.hpp"

namespace clave::detail {

/// What a kernel's arguments leave room for.
struct KernelRoom {
    std::uint32_t rank;
    std::uint32_t other_bytes = 0;
    /// Clave's own skeletons can share arguments between streams, and run inner loops. A call's cannot.
    bool is_generated = false;
};

/// What a kernel's source and arguments must hold. OpenCL promises only 1024 bytes of arguments.
struct KernelSize {
    std::uint32_t work = 0;
    std::uint32_t streams = 0;
    std::uint32_t constants = 0;
    /// Over all streams: the different buffers, and the axes along which each moves.
    std::uint32_t buffers = 0;
    std::uint32_t strides = 0;

    /// Counts a buffer for each stream.
    static KernelSize of(const Body& body);
    void add(const KernelSize& other);
    void add_stream(std::uint32_t moving_axes, bool has_new_buffer);

    /// A stream takes a pointer, an offset and a stride an axis.
    std::uint32_t argument_bytes(const KernelRoom& room) const {
        const std::uint32_t for_streams =
            room.is_generated ? streams + buffers + strides : streams * (2 + room.rank);
        return 8 * (1 + room.rank + for_streams + constants) + room.other_bytes;
    }
    bool fits(const KernelRoom& room) const {
        return work <= most_kernel_work && argument_bytes(room) <= 1024;
    }
};

/// How many axes a kernel over a shape may have.
std::uint32_t rank_for(const Shape& shape);

/// What a map's kernel takes besides its body's arguments, if it goes by rows.
inline constexpr std::uint32_t own_map_bytes = 24;
/// What a reduction's kernel takes besides its bodies' arguments, and the same with its least epilogue.
inline constexpr std::uint32_t own_reduction_bytes = 96;
inline std::uint32_t reduction_bytes(const Shape& result) {
    return KernelSize{.streams = 1}.argument_bytes({rank_for(result), own_reduction_bytes});
}
/// What a call's kernel takes besides one of so many operands.
inline std::uint32_t call_bytes(std::size_t operands) {
    return static_cast<std::uint32_t>(1024 - (1024 - 128) / operands);
}

/// Whether a body reads what a kernel writes to a place. If `may_coincide`, reading the very item that is
/// about to be written does not count.
bool races(const Body& body, const BufferView& place, bool may_coincide);
bool call_can_write(const Schedule& schedule, const ScheduledKernel& call, const BufferView& place);

/// How many streams read each buffer.
std::vector<std::uint32_t> count_reads(const Schedule& schedule);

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
