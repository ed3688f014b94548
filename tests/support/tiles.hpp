#pragma once

#include <cstddef>
#include <vector>

namespace clave::test {

/// Sizes on both sides of every power of two up to `most`, and of three times each. Every tile of a scan is
/// such a size, whatever the tuning.
inline std::vector<std::size_t> tile_edges(std::size_t most) {
    std::vector<std::size_t> sizes{0};
    for (std::size_t power = 2; power <= most; power *= 2) {
        sizes.insert(sizes.end(), {power - 1, power, power + 1});
        if (3 * power <= most) sizes.push_back(3 * power + 5);
    }
    return sizes;
}

}  // namespace clave::test
