#pragma once

// The parameters of the runtime itself, and those that all kernels share.

#include "core/math.hpp"
#include "os/os.hpp"
#include "tuning/tuning.hpp"

#include <algorithm>

namespace clave::detail::settings {

inline std::uint64_t allows_huge_pages(const DeviceInfo& info) {
    return info.kind == DeviceKind::cpu && os::has_huge_pages ? 1 : 0;
}

/// Drivers keep a little for themselves.
inline std::uint64_t usable_local_memory(const DeviceInfo& info) { return info.local_memory * 15 / 16; }

/// A ring's chunks must leave most of the device to the user.
inline std::uint64_t largest_chunk(const DeviceInfo& info) {
    return std::min(info.max_allocation / 2, info.global_memory / 32);
}

/// Leaves out every vendor path of the prelude.
inline const Tunable portable("portable", {}, {});
/// 0 stores every node of a graph, for tests that fusing changes no bit.
inline const Tunable fuses("fuses", {1}, {1});
/// Backs large buffers with the host's huge pages.
inline const Tunable huge_pages("huge_pages", {}, {1}, {.device_limit = allows_huge_pages});
/// Outputs of this size and more bypass the cache.
inline const Tunable stream_from_bytes("stream_from_bytes", {}, {16 << 20, {2 << 20, 16 << 20, 1ULL << 40}});
/// How far ahead of a read its line is asked for.
inline const Tunable prefetch_bytes("prefetch_bytes", {}, {4096, {1024, 4096}});
/// How much local memory a group may use.
inline const Tunable local_bytes("local_bytes", {45056}, {1 << 20}, {.device_limit = usable_local_memory},
                                 Bounds{});
/// The same for a kernel that declares it in the CPU shape too, where others count private memory.
inline std::uint64_t declared_local_bytes(const Tuning& tuning, const DeviceInfo& info) {
    return std::min(tuning[local_bytes], usable_local_memory(info));
}
/// Builds a schedule's kernels side by side on any driver, for tests.
inline const Tunable builds_ahead("builds_ahead", {}, {});
/// How many built-in kernels a context keeps.
inline const Tunable kept_kernels("kept_kernels", {1024}, {1024});
/// From this many items on, kernels count in 64 bits.
inline const Tunable wide_positions_from("wide_positions_from", {UINT32_MAX}, {UINT32_MAX}, {0, UINT32_MAX});

/// Smaller copies are left to the driver.
inline const Tunable upload_from_bytes("transfer.upload_from_bytes", {}, {4 << 20});
inline const Tunable download_from_bytes("transfer.download_from_bytes", {}, {4 << 20});
inline const Tunable copy_threads("transfer.threads", {12}, {8});
/// The host's copies for a transfer this large bypass its cache.
inline const Tunable bypass_from_bytes("transfer.bypass_from_bytes", {16 << 20}, {16 << 20});

/// Bounds on the chunks that host data travels in.
struct ChunkSizes {
    Tunable least;
    Tunable most;

    /// Enough chunks to overlap, but none too small to pay its way.
    std::uint64_t size_for(const Tuning& tuning, std::uint64_t bytes) const {
        return std::min(std::max(round_up(bytes / 8 + 1, 4096), tuning[least]), tuning[most]);
    }
};

inline constexpr Bounds chunk_bounds{1, UINT64_MAX, true, largest_chunk};
inline const ChunkSizes transfer_chunks{{"transfer.least_chunk_bytes", {1 << 20}, {1 << 20}},
                                        {"transfer.chunk_bytes", {8 << 20}, {8 << 20}, chunk_bounds}};
inline const ChunkSizes pipeline_chunks{{"pipeline.least_chunk_bytes", {4 << 20}, {4 << 20}},
                                        {"pipeline.chunk_bytes", {16 << 20}, {128 << 20}, chunk_bounds}};

}  // namespace clave::detail::settings
