#pragma once

// How a length divides into passes, and a pass into butterflies.

#include <cstdint>
#include <vector>

namespace clave::detail {

using Factors = std::vector<std::uint64_t>;

/// Primes up to this have butterflies of their own.
inline constexpr std::uint64_t largest_prime_radix = 31;

/// Largest first.
Factors prime_factors(std::uint64_t length);

/// The least length from this on whose factors are 2, 3 and 5.
std::uint64_t smooth_length(std::uint64_t least);

/// The items that a line takes on chip: its own, or those of Bluestein's convolution.
std::uint64_t size_on_chip(std::uint64_t length);

/// As few as can be, the largest first. Only a prime exceeds `largest`.
Factors radices_of(std::uint64_t size, std::uint64_t largest);

/// How many items a line may take on chip, where it is read alone and where it is one of a strip of columns.
struct ChipLimits {
    std::uint64_t row;
    std::uint64_t column;
};

/// The lengths of as few passes as can be; none if some prime is too large for a pass.
Factors passes_of(std::uint64_t length, bool is_row, const ChipLimits& limits);

}  // namespace clave::detail
