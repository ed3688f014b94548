#pragma once

#include "tuning/family.hpp"

namespace clave::detail::look_back_tuning {

/// Asks for another tile's total before computing it.
inline const Tunable patience("look_back.patience", {4096, {}, 16}, {4096, {}, 16});
/// Nanoseconds before a scan's tile first asks, and before it asks again.
inline const Tunable first_pause("look_back.first_pause", {1500, {0, 500, 1500}}, {});
inline const Tunable pause("look_back.pause", {300}, {});
/// Starts the tiles last to first, for tests of that.
inline const Tunable reversed("look_back.reversed", {}, {}, {0, 1});

}  // namespace clave::detail::look_back_tuning

namespace clave::detail::scan_tuning {

extern const Family family;
extern const Family compress_family;

inline const Tunable group_size("scan.group_size", {256, {128, 256, 512}}, {}, work_group());
/// Of 16 bytes a work-item.
inline const Tunable rounds("scan.rounds", {8, {2, 4, 8}}, {}, power_of_two(1, 8));
inline const Tunable compress_group_size("scan.compress_group_size", {256, {128, 256, 512}}, {},
                                         work_group());
inline const Tunable compress_rounds("scan.compress_rounds", {8, {2, 4, 8}}, {}, power_of_two(1, 8));
inline const Tunable tile_bytes("scan.tile_bytes", {}, {262144, {16384, 65536, 262144}, 2048},
                                power_of_two(1, 1 << 20));
/// Of a work-item on NVIDIA, at most, for plain numbers.
inline const Tunable registers("scan.registers", {80}, {});
/// How far ahead a tile asks the cache for items.
inline const Tunable ahead_bytes("scan.ahead_bytes", {2 << 20}, {});
/// Children of a node in the look-back's tree.
inline const Tunable fan("scan.fan", {64, {16, 32, 64}}, {4}, power_of_two(2, 64));

// Along an axis.
inline const Tunable row_group_size("scan.row_group_size", {256}, {}, work_group());
inline const Tunable column_group_size("scan.column_group_size", {512}, {}, work_group());
/// Vectors of 16 bytes that a work-item takes in a step.
inline const Tunable row_depth("scan.row_depth", {4}, {}, power_of_two(1, 8));
inline const Tunable column_depth("scan.column_depth", {8}, {}, power_of_two(1, 8));
/// How wide a group's strip of columns is, unless there are too few for that.
inline const Tunable column_bytes("scan.column_bytes", {256}, {}, power_of_two(1, 4096));
/// With more groups than this for each compute unit, fewer work-items share a line.
inline const Tunable groups_a_unit("scan.groups_a_unit", {16}, {}, positive_count);
/// Sums in a chain, which bounds a float's error. A longer line is cut in parts.
inline const Tunable most_steps("scan.most_steps", {1024, {}, 128}, {16384, {}, 256}, {2, 1 << 30});
/// Rows of so many items are scanned one by one, as vectors.
inline const Tunable long_row("scan.long_row", {1 << 23}, {1 << 18}, {1, UINT64_MAX});

}  // namespace clave::detail::scan_tuning
