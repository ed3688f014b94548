#pragma once

#include <clave/device.hpp>

#include "tuning/rows.hpp"

#include <cstdint>
#include <string_view>

namespace clave::detail {

/// Bounds on the chunks that host data travels in.
struct ChunkSizes {
    std::uint64_t least = 0;
    std::uint64_t most = 0;

    /// Enough chunks to overlap, but none too small to pay its way.
    std::uint64_t size_for(std::uint64_t bytes) const;
};

/// How the built-in kernels divide their work on one device. The values come from rows.hpp.
struct Tuning {
    /// Many small work-items in groups, rather than one long-running item a group.
    bool gpu_shape = false;
    /// Leaves out every vendor path of the prelude.
    bool portable = false;
    /// Backs large buffers with the host's huge pages.
    bool huge_pages = false;
    /// In the CPU shape, outputs of this size and more bypass the cache.
    std::uint64_t stream_from_bytes = 0;
    /// In the CPU shape, how far ahead of a read its line is asked for.
    std::uint64_t prefetch_bytes = 0;
    /// How much local memory a group may use.
    std::uint64_t local_bytes = 0;
    /// How many built-in kernels a context keeps.
    std::uint64_t kept_kernels = 0;

    struct {
        std::uint64_t vector_bytes = 0;
        std::uint64_t per_group = 0;    ///< work-items in the GPU shape, array items in the CPU shape
        std::uint64_t tile_group = 0;   ///< work-items for one tile, in the GPU shape
        std::uint64_t tile_height = 0;  ///< at most, in rows of the output
        std::uint64_t tile_bytes = 0;   ///< of all transposed inputs together
    } elementwise;
    /// None of these changes a result's bits.
    struct {
        std::uint64_t vector_bytes = 0;
        std::uint64_t group_size = 0;   ///< GPU shape
        std::uint64_t rounds = 0;       ///< GPU shape: of four cells a work-item
        std::uint64_t free_rounds = 0;  ///< the same where their order does not matter
        std::uint64_t interleaved_rounds =
            0;  ///< the same for long rows; doubled for costly cells and for free ones
        std::uint64_t side_by_side =
            0;                          ///< GPU shape: vectors of outputs in a group, where they lie together
        std::uint64_t per_group = 0;    ///< CPU shape: items
        std::uint64_t strip_bytes = 0;  ///< CPU shape: of outputs that lie together
    } reduce;
    struct {
        std::uint64_t vector_bytes = 0;
        std::uint64_t rows_at_once = 0;   ///< that share each load of the vector
        std::uint64_t segment_items = 0;  ///< of a row that is too long for one sum
        std::uint64_t strip_bytes = 0;    ///< of each column, that are summed together
        std::uint64_t group_size = 0;     ///< GPU shape, as are the rest
        std::uint64_t row_loads = 0;  ///< vectors that a work-item has in flight; twice as many single items
        std::uint64_t column_loads = 0;  ///< the same down columns
        std::uint64_t tile_bytes = 0;    ///< of a strip, for one group
        std::uint64_t least_groups = 0;  ///< tiles shrink until there are so many
    } matvec;
    struct {
        std::uint64_t one_group_items = 0;  ///< up to this, one group does it all in one launch
        std::uint64_t groups_per_unit = 0;  ///< at most
        std::uint64_t copies = 0;           ///< of a group's counters, at most
        std::uint64_t group_size = 0;       ///< GPU shape
        std::uint64_t vector_bytes = 0;     ///< GPU shape
        std::uint64_t in_flight = 0;        ///< GPU shape: vectors that a work-item loads at once
    } histogram;
    struct {
        std::uint64_t one_group_items = 0;  ///< up to this, one group checks and moves in one launch
        std::uint64_t groups_per_unit = 0;  ///< at most
        std::uint64_t group_size = 0;       ///< GPU shape
        std::uint64_t in_flight = 0;        ///< items or searches that a work-item has under way
        /// GPU shape: from this many indices on, a scatter's table of ranks outgrows the cache, and it first
        /// looks for repeats.
        std::uint64_t survey_from = 0;
    } indexing;
    struct {
        std::uint64_t per_group = 0;
    } vertices;
    struct {
        std::uint64_t upload_from_bytes = 0;  ///< smaller copies are left to the driver
        std::uint64_t download_from_bytes = 0;
        ChunkSizes chunks;
        std::uint64_t threads = 0;
        std::uint64_t bypass_from_bytes =
            0;  ///< the host's copies for a transfer this large bypass its cache
    } transfer;
    struct {
        std::uint64_t tile_rows = 0;  ///< of the largest tile; in the CPU shape, of a work-item's block
        std::uint64_t tile_columns = 0;
        std::uint64_t slice = 0;     ///< of the inner axis
        std::uint64_t own_rows = 0;  ///< GPU shape: of a work-item's sums
        std::uint64_t own_columns = 0;
        std::uint64_t registers = 0;  ///< of a work-item on NVIDIA, at most
        std::uint64_t tf32_tile_rows = 0;
        std::uint64_t tf32_tile_columns = 0;
        std::uint64_t tf32_slice = 0;
        std::uint64_t tf32_own_columns = 0;
        std::uint64_t tf32_registers = 0;
        std::uint64_t least_tiles = 0;  ///< for each 100 compute units, before smaller tiles are better
    } matmul;
    struct {
        ChunkSizes chunks;
    } pipeline;
    /// From this many items on, kernels count in 64 bits.
    std::uint64_t wide_positions_from = 0;
    struct {
        std::uint64_t patience = 0;     ///< asks for another tile's total before computing it
        std::uint64_t first_pause = 0;  ///< nanoseconds before a scan's tile first asks
        std::uint64_t pause = 0;        ///< and before it asks again
        bool reversed = false;          ///< starts the tiles last to first, for tests of that
    } look_back;
    struct {
        std::uint64_t group_size = 0;  ///< GPU shape, as are the next three
        std::uint64_t rounds = 0;      ///< of 16 bytes a work-item
        std::uint64_t compress_group_size = 0;
        std::uint64_t compress_rounds = 0;
        std::uint64_t tile_bytes = 0;   ///< CPU shape
        std::uint64_t registers = 0;    ///< of a work-item on NVIDIA, at most, for plain numbers
        std::uint64_t ahead_bytes = 0;  ///< GPU shape: how far ahead a tile asks the cache for items
        std::uint64_t fan = 0;          ///< children of a node in the look-back's tree
    } scan;
    struct {
        std::uint64_t group_size = 0;  ///< GPU shape, as are all but the last
        std::uint64_t items = 0;       ///< keys a work-item, at most
        std::uint64_t pair_items = 0;  ///< the same with values
        std::uint64_t portion = 0;     ///< keys a launch
        std::uint64_t skip_from = 0;   ///< for so many keys, the host asks which passes would move none
        std::uint64_t least_block = 0;
    } sort;
    struct {
        std::uint64_t group_size = 0;  ///< 1 in the CPU shape
        std::uint64_t items = 0;       ///< entries and ends of rows a work-item, at most
    } sparse;
};

/// The tuning for a device. `overrides` is the text of CLAVE_TESTING, `name=value` pairs that replace
/// tuning values or lower the limits in `info`; docs/development.md lists them. They come before `tuned`.
Tuning choose_tuning(DeviceInfo& info, std::string_view overrides, TuningValues tuned = {});

}  // namespace clave::detail
