#pragma once

// The cost model. Its unit is one simple instruction on one item. A GPU and a CPU both do about six of those
// in the time that a byte takes to or from memory.

#include "graph/node.hpp"

#include <algorithm>

namespace clave::detail {

constexpr std::uint32_t memory_work(std::size_t bytes) {
    return 6 * static_cast<std::uint32_t>(std::clamp<std::size_t>(bytes, 4, 16));
}
inline constexpr std::uint32_t cached_read_work = 2;
/// From this on, work is a call of a function, whose code is long.
inline constexpr std::uint32_t call_work = 16;
/// From this on, it is not repeated without a reason.
inline constexpr std::uint32_t heavy_work = 8;

inline std::uint32_t work_of(NodeKind kind, const Node* node) {
    switch (kind) {
        case NodeKind::map: return node->dtype.is_complex() ? node->map->complex_work : node->map->work;
        case NodeKind::function: return call_work;
        case NodeKind::lookup: return 2;
        case NodeKind::reduce: return 4;
        case NodeKind::constant:
        case NodeKind::reindex: return 0;
        default: return 1;
    }
}

/// Compilers slow down on long kernels, while one of this length already hides all its memory traffic.
inline constexpr std::uint32_t most_kernel_work = 768;
inline constexpr std::size_t most_outputs = 16;
/// Of the reductions that share a tree, counting each as a float at least.
inline constexpr std::size_t most_parts = 16;

/// Of a value with all that is fused into it.
struct Cost {
    /// Work that has run before counts many times, since each repeat also makes one more kernel to compile.
    static Cost of(std::uint32_t own_work, std::uint32_t runs) {
        return {own_work, own_work, 8 * own_work * std::min(runs, 64U)};
    }

    void add(const Cost& other) {
        work = std::min(work + other.work, most_kernel_work);
        cached = std::min(cached + other.cached, most_kernel_work);
        repeated = std::min(repeated + other.repeated, most_kernel_work);
    }

    std::uint32_t work = 0;
    std::uint32_t cached = 0;  ///< the same, if its inputs were in the cache
    std::uint32_t repeated = 0;
};

/// Storing a value takes a write, a read, and often a kernel that reads its inputs once more.
constexpr std::uint32_t most_shared_work(std::size_t item_bytes) { return 3 * memory_work(item_bytes); }

/// Work is moved to a kernel of its own only if broadcasting would repeat it so often.
inline constexpr std::uint64_t least_repeats = 64;

/// Whether a kernel of so many items meets each of its input's often enough to find it in the cache.
constexpr bool repeats_inputs(std::uint64_t items, std::uint64_t input_items) {
    return input_items != 0 && items / 4 >= input_items;
}

/// A node is computed again for each of so many windows, if all the repeats take half of this work. Windows
/// that repeat next to nothing may be more: `DeviceCosts::small_windows`.
inline constexpr std::size_t most_windows = 8;
inline constexpr std::uint32_t most_window_work = memory_work(8);
inline constexpr std::size_t most_small_windows = 64;
inline constexpr double negligible_repeats = 0.125;

/// How many turns of an inner loop its code has.
constexpr std::uint32_t unrolled_turns(std::uint32_t length) {
    return length <= 16 ? std::max(length, 1U) : 8;
}

/// What differs between devices.
struct DeviceCosts {
    std::uint64_t launch_work = 1 << 19;
    /// The values that a row may keep on chip.
    std::uint64_t row_bytes = 1 << 16;
    /// The same for each row, where neighbours in memory belong to different rows.
    std::uint64_t column_bytes = 1 << 10;
    /// Rows whose inputs are all in the cache are taken whole, if they are so many and no longer than this.
    std::uint64_t least_rows = 64;
    std::uint64_t most_row_items = 1 << 24;
    std::uint64_t most_inner_turns = 256;
    /// Up to `most_small_windows`. More of them spare passes over memory, and take longer to compile.
    std::uint64_t small_windows = most_small_windows;

    friend bool operator==(const DeviceCosts&, const DeviceCosts&) = default;
};

}  // namespace clave::detail
