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

}  // namespace clave::detail::sort_tuning
