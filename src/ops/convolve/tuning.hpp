#pragma once

#include "tuning/tuning.hpp"

namespace clave::detail::convolve_tuning {

inline const Tunable group_size("convolve.group_size", {128}, {1}, work_group());
/// Results that a work-item adds up at once, and that share their reads.
inline const Tunable strip("convolve.strip", {8}, {8}, power_of_two(1, 16));
/// So many such strips lie behind each other, where windows overlap that way too.
inline const Tunable strip_depth("convolve.strip_depth", {4}, {2}, power_of_two(1, 4));
/// Of a work-item on NVIDIA, at most, for items of four bytes.
inline const Tunable registers("convolve.registers", {64}, {});
/// A tile's results, and how many of them lie along the last axis at most.
inline const Tunable tile_items("convolve.tile_items", {2048}, {16384, {}, 1024}, power_of_two(64, 1 << 16));
inline const Tunable tile_width("convolve.tile_width", {64}, {1024, {}, 64}, power_of_two(16, 1 << 16));
/// More go through the FFT.
inline const Tunable most_weights("convolve.most_weights", {256}, {256, {}, 16});

}  // namespace clave::detail::convolve_tuning
