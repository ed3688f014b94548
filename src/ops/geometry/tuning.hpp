#pragma once

#include "tuning/family.hpp"

namespace clave::detail::vertices_tuning {

extern const Family family;

inline const Tunable per_group("vertices.per_group", {128, {64, 128, 256}},
                               {16384, {4096, 16384, 65536}, 512}, work_group(), power_of_two(1, 1 << 30));

}  // namespace clave::detail::vertices_tuning
