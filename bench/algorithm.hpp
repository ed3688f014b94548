#pragma once

// What the contenders of the algorithm jobs agree on. nvcc reads it too.

#include <cstdint>

namespace bench {

/// Items are `uint`, unless said otherwise.
enum class Algorithm : std::uint8_t {
    scan,                ///< inclusive sums, which wrap
    compress,            ///< keeps the items under `kept_below`
    unique_consecutive,  ///< of runs of 1 to 8 items
    reduce_by_key,       ///< sums of floats over such runs
    gather,              ///< values, then indices
    scatter,             ///< the same, and each index occurs once
    histogram,           ///< floats from -1 to 1, into `bin_count` int64 counts
    sort,
    sort_wide,   ///< 64-bit keys
    sort_pairs,  ///< keys, then values
    merge_sort,  ///< by a function that the library cannot see through
};

inline constexpr std::uint32_t kept_below = 1U << 31;
inline constexpr int bin_count = 256;
inline constexpr const char* before_source = "bool before(uint a, uint b) { return a < b; }";

}  // namespace bench
