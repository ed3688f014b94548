#pragma once

#include "tuning/family.hpp"

namespace clave::detail::fft_tuning {

extern const Family family;

/// A group takes more lines until it has so many work-items.
inline const Tunable group_size("fft.group_size", {128, {64, 128, 256}}, {}, work_group());
inline const Tunable largest_group("fft.largest_group", {512}, {}, work_group());
/// How wide a group's strip of columns is, if there is room.
inline const Tunable column_bytes("fft.column_bytes", {256, {64, 128, 256}}, {256, {64, 128, 256, 512}},
                                  power_of_two(16, 1024));
/// Of a work-item on NVIDIA, at most, for each 128 bytes of items that it holds.
inline const Tunable registers("fft.registers", {64}, {});

// These change a result's last bits, so they are not searched.
inline const Tunable radix("fft.radix", {16}, {16}, {4, 32});
/// The lines that a group has on chip. On a CPU that is one vector of them.
inline const Tunable tile_bytes("fft.tile_bytes", {128 << 10}, {256 << 10}, {8 << 10, 1 << 20});

}  // namespace clave::detail::fft_tuning
