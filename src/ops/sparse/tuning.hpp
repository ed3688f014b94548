#pragma once

#include "tuning/family.hpp"

namespace clave::detail::sparse_tuning {

extern const Family family;

inline const Tunable group_size("sparse.group_size", {256, {64, 128, 256, 512}}, {1}, work_group(),
                                Bounds{1, 1});
/// Entries and ends of rows a work-item, at most.
inline const Tunable items("sparse.items", {8, {4, 8, 16}}, {16384, {4096, 16384, 65536}, 4096},
                           power_of_two(1, 16), power_of_two(1, 1 << 20));

}  // namespace clave::detail::sparse_tuning
