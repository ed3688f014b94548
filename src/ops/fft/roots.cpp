#include "ops/fft/roots.hpp"

#include <algorithm>
#include <array>
#include <numbers>

namespace clave::detail {
namespace {

/// Of a size whose factors are 2 and 3.
Roots exact_transform(const Roots& items) {
    const std::size_t size = items.size();
    Roots roots(size);
    for (std::size_t k = 0; k < size; ++k) roots[k] = root_of_unity(k, size);
    Roots from = items;
    for (std::size_t span = 1; span < size;) {
        const std::size_t radix = size / span % 2 == 0 ? 2 : 3;
        const std::size_t joined = span * radix;
        Roots to(size);
        for (std::size_t k = 0; k < size; ++k) {
            for (std::size_t r = 0; r < radix; ++r)
                to[k] += from[k / joined * span + k % span + r * (size / radix)] *
                         roots[k * r % joined * (size / joined)];
        }
        from = std::move(to);
        span = joined;
    }
    return from;
}

template <class Part>
std::string bytes_as(const Roots& table) {
    const std::vector<std::complex<Part>> items(table.begin(), table.end());
    return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof items[0]};
}

}  // namespace

Exact root_of_unity(std::uint64_t k, std::uint64_t n) {
    const std::uint64_t quarters = (4 * (k % n) + n / 2) / n;
    const auto rest = static_cast<std::int64_t>(4 * (k % n) - quarters * n);
    const Exact near = std::polar(1.0L, -std::numbers::pi_v<long double> / 2 *
                                            static_cast<long double>(rest) / static_cast<long double>(n));
    constexpr std::array<Exact, 4> turns{Exact(1, 0), Exact(0, -1), Exact(-1, 0), Exact(0, 1)};
    return near * turns.at(quarters % 4);
}

void add_twiddles(Roots& table, std::uint64_t radix, std::uint64_t span) {
    for (std::uint64_t r = 1; r < radix; ++r) {
        for (std::uint64_t k = 0; k < span; ++k) table.push_back(root_of_unity(r * k, radix * span));
    }
}

void add_chirp(Roots& table, std::uint64_t length, std::uint64_t size) {
    Roots filter(size);
    for (std::uint64_t j = 0; j < length; ++j) {
        table.push_back(root_of_unity(j * j, 2 * length));
        filter[j] = filter[(size - j) % size] = std::conj(table.back()) / static_cast<long double>(size);
    }
    std::ranges::copy(exact_transform(filter), std::back_inserter(table));
}

void add_two_levels(Roots& table, std::uint64_t period, int bits) {
    const std::uint64_t step = std::uint64_t{1} << bits;
    for (std::uint64_t q = 0; q < step; ++q) table.push_back(root_of_unity(q, period) - 1.0L);
    for (std::uint64_t q = 0; q < period; q += step) table.push_back(root_of_unity(q, period));
}

std::string rounded_bytes(const Roots& table, DType dtype) {
    return dtype == ScalarType::complex64 ? bytes_as<float>(table) : bytes_as<double>(table);
}

}  // namespace clave::detail
