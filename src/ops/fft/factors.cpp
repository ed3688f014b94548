#include "ops/fft/factors.hpp"

#include <algorithm>
#include <bit>
#include <functional>

namespace clave::detail {
namespace {

/// Deals the primes to so many products, each to the least so far.
Factors dealt(const Factors& primes, std::size_t count) {
    Factors products(count, 1);
    for (const std::uint64_t prime : primes) *std::ranges::min_element(products) *= prime;
    std::ranges::sort(products, std::greater());
    return products;
}

Factors fewest_that(const Factors& primes, std::size_t least, const auto& fits) {
    for (std::size_t count = least; count <= primes.size(); ++count) {
        if (Factors products = dealt(primes, count); std::ranges::all_of(products, fits)) return products;
    }
    return {};
}

}  // namespace

Factors prime_factors(std::uint64_t length) {
    // What is left beyond these is too large for a pass, whether it is prime or not.
    constexpr std::uint64_t most_tried = 1 << 16;
    Factors primes;
    for (std::uint64_t prime = 2; prime * prime <= length && prime < most_tried; ++prime) {
        for (; length % prime == 0; length /= prime) primes.push_back(prime);
    }
    if (length > 1) primes.push_back(length);
    std::ranges::reverse(primes);
    return primes;
}

std::uint64_t smooth_length(std::uint64_t least) {
    std::uint64_t best = std::bit_ceil(least);
    for (std::uint64_t fives = 1; fives < best; fives *= 5) {
        for (std::uint64_t odd = fives; odd < best; odd *= 3)
            best = std::min(best, odd * std::bit_ceil((least + odd - 1) / odd));
    }
    return best;
}

std::uint64_t size_on_chip(std::uint64_t length) {
    if (length == 1 || prime_factors(length)[0] <= largest_prime_radix) return length;
    // Powers of two have the cheapest and most exact butterflies.
    const std::uint64_t power = std::bit_ceil(2 * length - 1);
    return power / 4 * 3 >= 2 * length - 1 ? power / 4 * 3 : power;
}

Factors radices_of(std::uint64_t size, std::uint64_t largest) {
    const Factors primes = prime_factors(size);
    return fewest_that(primes, 1, [&](std::uint64_t radix) {
        return radix <= largest || std::ranges::count(primes, radix) != 0;
    });
}

Factors passes_of(std::uint64_t length, bool is_row, const ChipLimits& limits) {
    if (length <= limits.row && size_on_chip(length) <= (is_row ? limits.row : limits.column))
        return {length};
    return fewest_that(prime_factors(length), 2, [&](std::uint64_t part) {
        return part <= limits.column && size_on_chip(part) <= limits.column;
    });
}

}  // namespace clave::detail
