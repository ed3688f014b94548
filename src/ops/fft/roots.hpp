#pragma once

// Roots of unity, and the tables of them that a pass reads. They are computed in `long double`, and rounded
// once.

#include <clave/dtype.hpp>

#include <complex>
#include <cstdint>
#include <string>
#include <vector>

namespace clave::detail {

using Exact = std::complex<long double>;
using Roots = std::vector<Exact>;

/// exp(-2 pi i k / n), with exact quarter turns.
Exact root_of_unity(std::uint64_t k, std::uint64_t n);

/// For a stage that joins `radix` transforms of `span` items: item k of part r takes entry (r - 1) span + k.
void add_twiddles(Roots& table, std::uint64_t radix, std::uint64_t span);

/// Bluestein's chirp for a length, and then `size` items: the transform of its conjugate, over that size.
void add_chirp(Roots& table, std::uint64_t length, std::uint64_t size);

/// Root q of a period is a (1 + b), where a is entry 2^bits + (q >> bits), and b the entry of q's low bits.
void add_two_levels(Roots& table, std::uint64_t period, int bits);

/// As items of a complex type.
std::string rounded_bytes(const Roots& table, DType dtype);

}  // namespace clave::detail
