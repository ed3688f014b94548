#include "tuning/tuning.hpp"

#include "core/fail.hpp"
#include "core/math.hpp"
#include "core/text.hpp"
#include "os/os.hpp"
#include "tuning/mesa.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

namespace clave::detail {
namespace {

TuningValues parse_overrides(std::string_view text) {
    TuningValues values;
    for (const std::string_view pair : split(text, ", ")) {
        const auto parts = split(pair, "=");
        std::uint64_t value = 0;
        if (parts.size() != 2 ||
            std::from_chars(parts[1].begin(), parts[1].end(), value).ptr != parts[1].end()) {
            fail("CLAVE_TESTING: '{}' is not name=number", pair);
        }
        values[std::string(parts[0])] = value;
    }
    return values;
}

/// These bound a work-item's turns of all loops, however long the arrays are.
TuningValues values_for_short_loops(bool gpu_shape) {
    if (gpu_shape) {
        return {{"histogram.groups_per_unit", 1024},
                {"indexing.groups_per_unit", 8192},
                {"look_back.patience", 16},
                {"sort.portion", 1 << 24}};
    }
    return {{"elementwise.per_group", 1024},    {"elementwise.tile_bytes", 4096},
            {"reduce.per_group", 1024},         {"reduce.strip_bytes", 256},
            {"indexing.one_group_items", 4096}, {"indexing.groups_per_unit", 1 << 24},
            {"vertices.per_group", 512},        {"look_back.patience", 16},
            {"scan.tile_bytes", 2048},          {"sparse.items", 4096}};
}

}  // namespace

std::uint64_t ChunkSizes::size_for(std::uint64_t bytes) const {
    return std::min(std::max(round_up(bytes / 8 + 1, 4096), least), most);
}

Tuning choose_tuning(DeviceInfo& info, std::string_view overrides, TuningValues tuned) {
    TuningValues values = parse_overrides(overrides);
    const bool gpu = values.contains("gpu_shape") ? values["gpu_shape"] != 0
                                                  : info.kind != DeviceKind::cpu || is_llvmpipe(info);
    if (limits_loops(info)) values.merge(values_for_short_loops(gpu));
    values.merge(tuned);
    values.merge(default_values(gpu));

    const auto take = [&values](const char* name, std::uint64_t absent = 0) {
        const auto entry = values.extract(name);
        return entry ? entry.mapped() : absent;
    };
    const auto cap = [&take](const char* name, std::uint64_t& limit) {
        limit = std::min(limit, take(name, limit));
    };
    cap("global_memory", info.global_memory);
    cap("max_allocation", info.max_allocation);
    cap("local_memory", info.local_memory);
    cap("max_work_group_size", info.max_work_group_size);
    info.unified_memory = take("unified_memory", 1) != 0 && info.unified_memory;
    info.has_double = take("has_double", 1) != 0 && info.has_double;

    const std::uint64_t largest_group = std::min(info.max_work_group_size, info.max_work_item_sizes.at(0));
    const auto power_of_two = [&take](const char* name, std::uint64_t most) {
        return std::bit_floor(std::max<std::uint64_t>(std::min(take(name), most), 1));
    };
    const std::uint64_t per_group = gpu ? largest_group : INT32_MAX;

    Tuning tuning;
    tuning.gpu_shape = take("gpu_shape") != 0;
    tuning.portable = take("portable") != 0;
    tuning.huge_pages = take("huge_pages") != 0 && info.kind == DeviceKind::cpu && os::has_huge_pages;
    tuning.stream_from_bytes = take("stream_from_bytes");
    tuning.prefetch_bytes = take("prefetch_bytes");
    tuning.kept_kernels = take("kept_kernels", 1024);
    tuning.elementwise = {
        power_of_two("elementwise.vector_bytes", 64), power_of_two("elementwise.per_group", per_group),
        power_of_two("elementwise.tile_group", largest_group), power_of_two("elementwise.tile_height", 1024),
        power_of_two("elementwise.tile_bytes", 1 << 20)};
    // Drivers keep a little local memory for themselves.
    tuning.local_bytes = std::min(take("local_bytes"), gpu ? info.local_memory * 15 / 16 : UINT64_MAX);
    tuning.reduce = {power_of_two("reduce.vector_bytes", 64),
                     power_of_two("reduce.group_size", largest_group),
                     power_of_two("reduce.rounds", 64),
                     power_of_two("reduce.free_rounds", 64),
                     power_of_two("reduce.interleaved_rounds", 64),
                     power_of_two("reduce.side_by_side", 256),
                     power_of_two("reduce.per_group", 1 << 30),
                     power_of_two("reduce.strip_bytes", 1 << 16)};
    tuning.matvec = {power_of_two("matvec.vector_bytes", 64),
                     power_of_two("matvec.rows_at_once", 16),
                     std::max<std::uint64_t>(power_of_two("matvec.segment_items", 32768), 128),
                     power_of_two("matvec.strip_bytes", 1 << 16),
                     power_of_two("matvec.group_size", largest_group),
                     power_of_two("matvec.row_loads", 16),
                     power_of_two("matvec.column_loads", 16),
                     power_of_two("matvec.tile_bytes", 1 << 24),
                     take("matvec.least_groups")};
    const auto positive = [&take](const char* name) {
        return std::clamp<std::uint64_t>(take(name), 1, 1 << 30);
    };
    tuning.histogram = {
        positive("histogram.one_group_items"),      positive("histogram.groups_per_unit"),
        power_of_two("histogram.copies", 32),       power_of_two("histogram.group_size", largest_group),
        power_of_two("histogram.vector_bytes", 64), power_of_two("histogram.in_flight", 16)};
    tuning.indexing = {positive("indexing.one_group_items"), positive("indexing.groups_per_unit"),
                       power_of_two("indexing.group_size", largest_group),
                       power_of_two("indexing.in_flight", 64), take("indexing.survey_from")};
    tuning.vertices = {power_of_two("vertices.per_group", per_group)};
    // A ring's chunks must leave most of the device to the user.
    const std::uint64_t largest_chunk = std::min(info.max_allocation / 2, info.global_memory / 32);
    tuning.transfer = {
        take("transfer.upload_from_bytes"),
        take("transfer.download_from_bytes"),
        {take("transfer.least_chunk_bytes"), power_of_two("transfer.chunk_bytes", largest_chunk)},
        take("transfer.threads"),
        take("transfer.bypass_from_bytes")};
    const auto between = [&](const char* name, std::uint64_t least, std::uint64_t most) {
        return std::max(power_of_two(name, most), least);
    };
    tuning.matmul = {between("matmul.tile_rows", 64, 1024),
                     between("matmul.tile_columns", 128, 1024),
                     between("matmul.slice", gpu ? 4 : 16, gpu ? 32 : 512),
                     between("matmul.own_rows", 4, 16),
                     between("matmul.own_columns", 4, 16),
                     take("matmul.registers"),
                     between("matmul.tf32_tile_rows", 64, 256),
                     between("matmul.tf32_tile_columns", 64, 256),
                     between("matmul.tf32_slice", 8, 32),
                     between("matmul.tf32_own_columns", 8, 16),
                     take("matmul.tf32_registers"),
                     take("matmul.least_tiles")};
    tuning.pipeline = {
        {take("pipeline.least_chunk_bytes"), power_of_two("pipeline.chunk_bytes", largest_chunk)}};
    tuning.wide_positions_from = std::min<std::uint64_t>(take("wide_positions_from", UINT32_MAX), UINT32_MAX);
    tuning.look_back = {take("look_back.patience"), take("look_back.first_pause"), take("look_back.pause"),
                        take("look_back.reversed") != 0};
    tuning.scan = {power_of_two("scan.group_size", largest_group),
                   power_of_two("scan.rounds", 8),
                   power_of_two("scan.compress_group_size", largest_group),
                   power_of_two("scan.compress_rounds", 8),
                   power_of_two("scan.tile_bytes", 1 << 20),
                   take("scan.registers"),
                   take("scan.ahead_bytes"),
                   std::max<std::uint64_t>(power_of_two("scan.fan", 64), 2)};
    tuning.sort = {std::max<std::uint64_t>(power_of_two("sort.group_size", largest_group), 2),
                   take("sort.items"),
                   take("sort.pair_items"),
                   power_of_two("sort.portion", 1 << 29),
                   take("sort.skip_from"),

                   power_of_two("sort.least_block", 1 << 30)};
    tuning.sparse = {power_of_two("sparse.group_size", gpu ? largest_group : 1),
                     power_of_two("sparse.items", gpu ? 16 : 1 << 20)};
    if (!values.empty()) fail("CLAVE_TESTING: there is no setting '{}'", values.begin()->first);
    return tuning;
}

}  // namespace clave::detail
