#pragma once

#include <array>
#include <cstdint>

namespace clave::test {

using PhiloxWords = std::array<std::uint32_t, 4>;

/// Philox 4x32-10 on the host. The key's first word is the seed's lower half.
inline PhiloxWords philox(PhiloxWords counter, std::uint64_t seed) {
    const auto low = [](std::uint64_t value) { return static_cast<std::uint32_t>(value); };
    std::array key{low(seed), low(seed >> 32)};
    for (int round = 0; round < 10; ++round) {
        const std::uint64_t first = std::uint64_t{0xD2511F53} * counter[0];
        const std::uint64_t second = std::uint64_t{0xCD9E8D57} * counter[2];
        counter = {low(second >> 32) ^ counter[1] ^ key[0], low(second),
                   low(first >> 32) ^ counter[3] ^ key[1], low(first)};
        key = {key[0] + 0x9E3779B9, key[1] + 0xBB67AE85};
    }
    return counter;
}

}  // namespace clave::test
