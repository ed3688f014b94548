#pragma once

// These change a result's last bits, so `clave tune` does not search them.

#include "tuning/tuning.hpp"

namespace clave::detail::solver_tuning {

/// The group that factors a panel.
inline const Tunable panel_group("solvers.panel_group", {1024}, {}, work_group(64));
/// That makes one reflector.
inline const Tunable group_size("solvers.group_size", {512}, {}, work_group(64));
/// That takes one column in a reduction's sweep, a block of row exchanges, or a triangle.
inline const Tunable column_group("solvers.column_group", {256}, {}, work_group(64));
/// Matrices with at most so many rows and columns get one work-item each.
inline const Tunable small_side("solvers.small_side", {8}, {8}, {0, 8});
/// Columns that one launch factors. On chip, LU takes up to twice as many.
inline const Tunable lu_panel("solvers.lu_panel", {16}, {16}, power_of_two(4, 32));
inline const Tunable qr_panel("solvers.qr_panel", {32}, {16}, power_of_two(4, 64));
/// The side of a triangle that one launch factors or solves, for items of 4 bytes. Wider ones get half.
inline const Tunable leaf("solvers.leaf", {64}, {32}, power_of_two(8, 64));
/// Columns that are factored before the rest of the matrix is updated.
inline const Tunable lu_block("solvers.lu_block", {256}, {256}, power_of_two(16, 1024));
inline const Tunable qr_block("solvers.qr_block", {128}, {128}, power_of_two(16, 1024));
inline const Tunable cholesky_block("solvers.cholesky_block", {1024}, {256}, power_of_two(16, 4096));
/// A band is halved until it has at most so many rows.
inline const Tunable band_leaf("solvers.band_leaf", {48}, {48}, {16, 1024});
/// A tall matrix is factored as a batch of chunks of at least so many rows.
inline const Tunable chunk_rows("solvers.chunk_rows", {2048}, {2048}, power_of_two(16, 1 << 20));

}  // namespace clave::detail::solver_tuning
