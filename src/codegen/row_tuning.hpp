#pragma once

#include "schedule/costs.hpp"
#include "tuning/tuning.hpp"

namespace clave::detail::row_tuning {

// None of these changes a result's bits.

/// Work-items that exchange cells at once: 0 for a warp where there are warps, and else one.
inline const Tunable gang("rows.gang", {0}, {}, {0, 32});
/// Words that a work-item holds in registers, usually and at most.
inline const Tunable items("rows.items", {16}, {}, power_of_two(1, 64));
inline const Tunable most_items("rows.most_items", {32}, {}, power_of_two(1, 64));
inline const Tunable group_size("rows.group_size", {256}, {}, work_group());
inline const Tunable largest_group("rows.largest_group", {1024}, {}, work_group());
/// Work-items that keep the whole device busy.
inline const Tunable busy("rows.busy", {1 << 18}, {1}, positive_count);
/// Where the inputs are in the cache: a work-item's rows, the items of its block, and the teams of a group.
inline const Tunable cached_lanes("rows.cached_lanes", {1}, {}, power_of_two(1, 4));
inline const Tunable cached_items("rows.cached_items", {8}, {}, power_of_two(1, 64));
inline const Tunable cached_teams("rows.cached_teams", {32}, {}, power_of_two(1, 64));
/// A work-item's rows, which share what an inner loop reads.
inline const Tunable inner_lanes("rows.inner_lanes", {2}, {}, power_of_two(1, 4));
/// Turns of a work-item in a map without an inner loop; and in one with, in all and in a block.
inline const Tunable tile("rows.tile", {8}, {}, power_of_two(1, 64));
inline const Tunable inner_tile("rows.inner_tile", {256}, {32}, power_of_two(1, 1024));
inline const Tunable inner_unroll("rows.inner_unroll", {4}, {}, power_of_two(1, 64));
/// Items from which a map without one goes by rows.
inline const Tunable least_map("rows.least_map", {1 << 16}, {});
/// Items of a CPU's work-item.
inline const Tunable per_group("rows.per_group", {}, {65536, {}, 1024}, positive_count);

// The members of `DeviceCosts`. With large local memory, a row may have `large_bytes`.
inline const Tunable launch_work("launch_work", {1 << 26}, {1 << 19});
inline const Tunable bytes("rows.bytes", {64 << 10}, {256 << 10, {}, 16 << 10});
inline const Tunable large_bytes("rows.large_bytes", {208 << 10}, {});
inline const Tunable column_bytes("rows.column_bytes", {8192}, {1024});
inline const Tunable least_cached("rows.least_cached", {2048}, {64});
inline const Tunable longest_cached("rows.longest_cached", {1 << 24, {}, 512}, {1 << 24, {}, 512},
                                    positive_count);
inline const Tunable inner_turns("rows.inner_turns", {128, {}, 16}, {256, {}, 16}, {0, 256});
inline const Tunable small_windows("small_windows", {most_small_windows}, {24}, {0, most_small_windows});

inline DeviceCosts costs(const Tuning& tuning, bool has_large_local_memory) {
    return {tuning[launch_work],    tuning[has_large_local_memory && tuning.gpu_shape ? large_bytes : bytes],
            tuning[column_bytes],   tuning[least_cached],
            tuning[longest_cached], tuning[inner_turns],
            tuning[small_windows]};
}

}  // namespace clave::detail::row_tuning
