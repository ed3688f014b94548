#pragma once

#include "tuning/family.hpp"

namespace clave::detail::elementwise_tuning {

extern const Family family;

inline const Tunable vector_bytes("elementwise.vector_bytes", {16, {8, 16}}, {64, {32, 64}},
                                  power_of_two(1, 64));
/// Work-items in the GPU shape, array items in the CPU shape.
inline const Tunable per_group("elementwise.per_group", {256, {64, 128, 256, 512}},
                               {65536, {16384, 65536, 262144}, 1024}, work_group(), power_of_two(1, 1 << 30));
/// Work-items for one tile.
inline const Tunable tile_group("elementwise.tile_group", {512, {128, 256, 512}}, {}, work_group());
/// At most, in rows of the output.
inline const Tunable tile_height("elementwise.tile_height", {64}, {64}, power_of_two(1, 1024));
/// Of all transposed inputs together.
inline const Tunable tile_bytes("elementwise.tile_bytes", {32768, {8192, 16384, 32768}},
                                {65536, {16384, 65536, 262144}, 4096}, power_of_two(1, 1 << 20));
/// From an output of this size on, a GPU's `take` keeps its indices and results out of the cache.
inline const Tunable gather_bytes("elementwise.gather_bytes", {8 << 20}, {});

}  // namespace clave::detail::elementwise_tuning
