#pragma once

#include "tuning/family.hpp"

namespace clave::detail::histogram_tuning {

extern const Family family;

/// Up to this, one group does it all in one launch.
inline const Tunable one_group_items("histogram.one_group_items", {32768}, {65536, {8192, 65536, 262144}},
                                     positive_count);
/// At most.
inline const Tunable groups_per_unit("histogram.groups_per_unit", {8, {1, 2, 4, 8}, 1024}, {8, {1, 2, 8}},
                                     positive_count);
/// Of a group's counters, at most.
inline const Tunable copies("histogram.copies", {32, {2, 8, 32}}, {8, {1, 2, 4, 8}}, power_of_two(1, 32));
inline const Tunable group_size("histogram.group_size", {1024, {128, 256, 512, 1024}}, {}, work_group());
inline const Tunable vector_bytes("histogram.vector_bytes", {16}, {}, power_of_two(1, 64));
/// Vectors that a work-item loads at once.
inline const Tunable in_flight("histogram.in_flight", {2, {2, 4, 8}}, {}, power_of_two(1, 16));

}  // namespace clave::detail::histogram_tuning
