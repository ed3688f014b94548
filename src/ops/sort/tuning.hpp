#pragma once

#include "tuning/family.hpp"

namespace clave::detail::sort_tuning {

extern const Family family;

inline const Tunable group_size("sort.group_size", {256}, {}, work_group(2));
/// Keys a work-item, at most.
inline const Tunable items("sort.items", {32, {8, 12, 16, 24, 32}}, {});
/// The same with values.
inline const Tunable pair_items("sort.pair_items", {32, {8, 12, 16, 20, 24, 32}}, {});
/// Keys a launch.
inline const Tunable portion("sort.portion", {1 << 29, {}, 1 << 24}, {}, power_of_two(1, 1 << 29));
/// For so many keys, the host asks which passes would move none.
inline const Tunable skip_from("sort.skip_from", {1 << 22}, {});
inline const Tunable least_block("sort.least_block", {}, {32768, {4096, 32768, 262144}},
                                 power_of_two(1, 1 << 30));
/// Rows up to this length are sorted by ranks, since a radix sort's tables would cost more than their items.
inline const Tunable short_row("sort.short_row", {64}, {64}, {1, 2048}, Bounds{1, 64});
/// A longer row gets a group in which each work-item has about so many keys, if that is a smaller one.
inline const Tunable row_items("sort.row_items", {8}, {8}, power_of_two(1, 32));
/// Rows of so many keys are sorted one by one, as vectors.
inline const Tunable long_row("sort.long_row", {1 << 24}, {1 << 18}, {2, 1 << 29});
/// `top_k` chooses among so many items at once: on a GPU, for each work-item.
inline const Tunable choice_items("sort.choice_items", {32}, {1 << 20}, power_of_two(4, 32),
                                  Bounds{8, 1 << 30});
/// It sorts instead, unless a choice keeps at most one item in so many.
inline const Tunable least_choice("sort.least_choice", {2}, {16}, {2, 1 << 30});
/// But from a vector of so many items it first drops those that a sample rules out.
inline const Tunable sample_from("sort.sample_from", {1 << 23}, {1 << 18}, {4096, UINT64_MAX});

}  // namespace clave::detail::sort_tuning
