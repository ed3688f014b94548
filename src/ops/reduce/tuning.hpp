#pragma once

#include "tuning/family.hpp"

namespace clave::detail::reduce_tuning {

extern const Family family;

// None of these changes a result's bits.

inline const Tunable vector_bytes("reduce.vector_bytes", {16}, {64, {32, 64}}, power_of_two(1, 64));
inline const Tunable group_size("reduce.group_size", {256, {128, 256, 512}}, {}, work_group());
/// Of four cells a work-item.
inline const Tunable rounds("reduce.rounds", {4, {1, 2, 4}}, {}, power_of_two(1, 64));
/// The same where their order does not matter.
inline const Tunable free_rounds("reduce.free_rounds", {8}, {}, power_of_two(1, 64));
/// The same for long rows; doubled for costly cells and for free ones.
inline const Tunable interleaved_rounds("reduce.interleaved_rounds", {1, {1, 2, 4}}, {}, power_of_two(1, 64));
/// Vectors of outputs in a group, where they lie together.
inline const Tunable side_by_side("reduce.side_by_side", {16, {8, 16, 32}}, {}, power_of_two(1, 256));
/// Items.
inline const Tunable per_group("reduce.per_group", {}, {65536, {16384, 65536, 262144}, 1024},
                               power_of_two(1, 1 << 30));
/// Of outputs that lie together.
inline const Tunable strip_bytes("reduce.strip_bytes", {}, {16384, {4096, 16384}, 256},
                                 power_of_two(1, 1 << 16));

}  // namespace clave::detail::reduce_tuning
