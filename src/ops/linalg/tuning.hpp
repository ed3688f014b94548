#pragma once

#include "tuning/family.hpp"

namespace clave::detail::matvec_tuning {

extern const Family family;

inline const Tunable vector_bytes("matvec.vector_bytes", {16}, {32, {16, 32, 64}}, power_of_two(1, 64));
/// That share each load of the vector.
inline const Tunable rows_at_once("matvec.rows_at_once", {4, {1, 2, 4}}, {4, {2, 4, 8}}, power_of_two(1, 16));
/// Of a row that is too long for one sum.
inline const Tunable segment_items("matvec.segment_items", {8192}, {32768}, power_of_two(128, 32768));
/// Of each column, that are summed together.
inline const Tunable strip_bytes("matvec.strip_bytes", {512, {256, 512, 1024}}, {16384, {4096, 16384, 65536}},
                                 power_of_two(1, 1 << 16));
inline const Tunable group_size("matvec.group_size", {256, {128, 256, 512}}, {}, work_group());
/// Vectors that a work-item has in flight; twice as many single items.
inline const Tunable row_loads("matvec.row_loads", {4, {2, 4, 8}}, {}, power_of_two(1, 16));
/// The same down columns.
inline const Tunable column_loads("matvec.column_loads", {8, {4, 8, 16}}, {}, power_of_two(1, 16));
/// Of a strip, for one group.
inline const Tunable tile_bytes("matvec.tile_bytes", {1 << 20}, {}, power_of_two(1, 1 << 24));
/// Tiles shrink until there are so many.
inline const Tunable least_groups("matvec.least_groups", {1024, {256, 1024, 4096}}, {});

}  // namespace clave::detail::matvec_tuning

namespace clave::detail::matmul_tuning {

extern const Family family;

/// Its class of size counts one item for so many multiplications. Stored rows rely on this.
inline constexpr std::uint64_t multiplications_per_item = 256;

/// Of the largest tile; in the CPU shape, of a work-item's block.
inline const Tunable tile_rows("matmul.tile_rows", {128, {64, 128}}, {256, {128, 256, 512}},
                               power_of_two(64, 1024));
inline const Tunable tile_columns("matmul.tile_columns", {128}, {256, {128, 256}}, power_of_two(128, 1024));
/// Of the inner axis.
inline const Tunable slice("matmul.slice", {8, {8, 16}}, {256, {64, 128, 256}}, power_of_two(4, 32),
                           power_of_two(16, 512));
/// Of a work-item's sums.
inline const Tunable own_rows("matmul.own_rows", {8, {4, 8}}, {}, power_of_two(4, 16));
inline const Tunable own_columns("matmul.own_columns", {8}, {}, power_of_two(4, 16));
/// Of a work-item on NVIDIA, at most.
inline const Tunable registers("matmul.registers", {128}, {});
/// Of the tile that is 64 wide.
inline const Tunable narrow_length("matmul.narrow_length", {256}, {}, power_of_two(64, 512));
inline const Tunable narrow_slice("matmul.narrow_slice", {8}, {}, power_of_two(4, 32));
inline const Tunable narrow_registers("matmul.narrow_registers", {128}, {});
/// Its long operand comes from memory and not from the cache, so it is asked for early.
inline const Tunable narrow_slices_ahead("matmul.narrow_slices_ahead", {2}, {});
inline const Tunable tf32_tile_rows("matmul.tf32_tile_rows", {128}, {}, power_of_two(64, 256));
inline const Tunable tf32_tile_columns("matmul.tf32_tile_columns", {128}, {}, power_of_two(64, 256));
inline const Tunable tf32_slice("matmul.tf32_slice", {16}, {}, power_of_two(8, 32));
inline const Tunable tf32_own_columns("matmul.tf32_own_columns", {8}, {}, power_of_two(8, 16));
inline const Tunable tf32_registers("matmul.tf32_registers", {128}, {});
/// For each 100 compute units, before smaller tiles are better.
inline const Tunable least_tiles("matmul.least_tiles", {90, {45, 90, 200}}, {200, {100, 200, 400}});
/// The inner axis is cut into segments until each compute unit has so many small tiles,
inline const Tunable segment_tiles("matmul.segment_tiles", {32}, {2}, power_of_two(1, 256));
/// or a segment is this short,
inline const Tunable least_segment("matmul.least_segment", {1024}, {2048}, power_of_two(256, 1 << 16));
/// or the partial results take one part in so many of the operands' size.
inline const Tunable segment_share("matmul.segment_share", {16}, {128}, power_of_two(1, 1024));

}  // namespace clave::detail::matmul_tuning
