#pragma once

#include "tuning/family.hpp"

namespace clave::detail::indexing_tuning {

extern const Family family;

/// Up to this, one group checks and moves in one launch.
inline const Tunable one_group_items("indexing.one_group_items", {4096}, {65536, {8192, 65536, 262144}, 4096},
                                     positive_count);
/// At most.
inline const Tunable groups_per_unit("indexing.groups_per_unit", {64, {16, 64, 256}, 8192},
                                     {16, {2, 16}, 1 << 24}, positive_count);
inline const Tunable group_size("indexing.group_size", {256, {128, 256, 512}}, {}, work_group());
/// Items or searches that a work-item has under way.
inline const Tunable in_flight("indexing.in_flight", {4, {1, 2, 4, 8}}, {16, {4, 16, 64}},
                               power_of_two(1, 64));
/// From this many indices on, a scatter's table of ranks outgrows the cache, and it first looks for repeats.
inline const Tunable survey_from("indexing.survey_from", {6 << 20}, {});
/// From this many indices and rows on, `put` sorts its indices.
inline const Tunable sort_from("indexing.sort_from", {10 << 20}, {});

}  // namespace clave::detail::indexing_tuning
