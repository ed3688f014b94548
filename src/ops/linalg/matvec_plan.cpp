#include "ops/linalg/matvec_plan.hpp"

#include "core/math.hpp"
#include "ops/linalg/tuning.hpp"
#include "runtime/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace clave::detail {
namespace {

/// Longer rows are summed in segments, which spreads a few of them over the device and bounds the rounding
/// error.
constexpr std::uint64_t longest_row = 32768;

/// Of the matrix, for one work-item of the CPU shape. For an epilogue it holds its sums, so those must be
/// few.
std::uint64_t cpu_run_items(const MatvecProblem& problem) {
    return problem.has_epilogue ? 8192 * std::clamp<std::uint64_t>(problem.columns, 1, 16) : 131072;
}

/// Keeps the segments' sums under 2% of the matrix, which may serve many vectors.
std::uint64_t shortest_segment(const MatvecProblem& problem) {
    const std::uint64_t vectors = problem.a.batch_bits == 0 ? problem.batches : 1;
    return std::bit_ceil(std::min(128 * vectors * problem.sum_size / problem.item_size, longest_row));
}

void cut_rows(MatvecPlan& plan, const MatvecProblem& problem, std::uint64_t segment_length) {
    plan.segment_length = segment_length;
    plan.segments = std::max<std::uint64_t>(divide_up(problem.columns, segment_length), 1);
}

/// Cuts rows for a kernel that goes along them, and gives the length of a segment, at least 1.
std::uint64_t cut_long_rows(MatvecPlan& plan, const MatvecProblem& problem, const Tuning& tuning) {
    cut_rows(plan, problem,
             problem.columns > longest_row ? tuning[matvec_tuning::segment_items] : longest_row);
    return std::clamp<std::uint64_t>(problem.columns, 1, plan.segment_length);
}

std::uint64_t widest_piece(const MatvecProblem& problem, const Tuning& tuning) {
    const std::uint64_t bytes = tuning[matvec_tuning::vector_bytes];
    if (!tuning.gpu_shape)
        return std::clamp<std::uint64_t>(bytes / problem.sum_size, 2, 64 / problem.sum_size);
    return std::clamp<std::uint64_t>(bytes / problem.item_size, problem.item_size < 16 ? 2 : 1,
                                     64 / problem.sum_size);
}

/// Whether a piece is a single item that takes less than a full load.
bool is_narrow_load(const MatvecProblem& problem, std::uint64_t width) {
    return width == 1 && problem.item_size < 16;
}

bool are_multiples(std::initializer_list<std::int64_t> values, std::uint64_t width) {
    return std::ranges::all_of(
        values, [width](std::int64_t value) { return static_cast<std::uint64_t>(value) % width == 0; });
}

bool has_strided_rows(const MatvecProblem& problem) {
    return problem.columns > 1 && (problem.a.column != 1 || problem.x.column != 1);
}

std::string common_definitions(std::uint64_t width, bool strided) {
    return fmt::format("#define WIDTH {}\n#define STRIDED {:d}\n", width, strided);
}

MatvecPlan rows_on_gpu(const MatvecProblem& problem, const Tuning& tuning) {
    const auto& [item_size, sum_size, batches, rows, columns, a, x, has_epilogue] = problem;
    MatvecPlan plan;
    plan.file = "ops/linalg/matvec_rows_gpu.cl";
    plan.group_size = tuning[matvec_tuning::group_size];
    const std::uint64_t bytes = cut_long_rows(plan, problem, tuning) * item_size;
    const bool strided = has_strided_rows(problem);
    // Narrow items must leave registers for the sums of several rows.
    std::uint64_t width = std::min(widest_piece(problem, tuning), 32 / sum_size);
    if (strided || !are_multiples({a.offset, a.batch_bits, a.row, x.offset, x.batch_bits}, width)) width = 1;

    // A row that gives a whole group enough loads goes alone, unless x is too long to stay in the cache.
    const std::uint64_t loads = tuning[matvec_tuning::row_loads] * (is_narrow_load(problem, width) ? 2 : 1);
    const bool alone =
        !is_narrow_load(problem, width) && plan.segments == 1 && columns >= plan.group_size * loads * width;
    // In a batch each row brings its own x, which doubles the loads.
    const std::uint64_t most_rows = divide_up(tuning[matvec_tuning::rows_at_once], batches > 1 ? 2 : 1);
    const std::uint64_t at_once = alone ? 1 : std::min(most_rows, std::bit_ceil(batches * rows));
    // More than 32 bytes of a short row for one work-item would thrash the cache.
    const std::uint64_t wanted = std::max(std::min<std::uint64_t>(divide_up(bytes, 32), 16), bytes / 128);
    const std::uint64_t team = alone ? plan.group_size : std::min(std::bit_ceil(wanted), plan.group_size);

    const std::uint64_t blocks = divide_up(batches * rows, plan.group_size / team * at_once);
    plan.groups = blocks * plan.segments;
    plan.arguments = {blocks};
    plan.definitions = common_definitions(width, strided) +
                       fmt::format(
                           "#define GROUP {}\n#define TEAM {}\n#define ROWS {}\n#define LOADS {}\n#define "
                           "BATCHED {:d}\n#define NARROW {:d}\n",
                           plan.group_size, team, at_once, divide_up(loads, at_once), batches > 1,
                           batches * rows < tuning[settings::wide_positions_from]);
    return plan;
}

MatvecPlan columns_on_gpu(const MatvecProblem& problem, const Tuning& tuning) {
    const auto& [item_size, sum_size, batches, rows, columns, a, x, has_epilogue] = problem;
    MatvecPlan plan;
    plan.file = "ops/linalg/matvec_columns_gpu.cl";
    plan.group_size = tuning[matvec_tuning::group_size];
    std::uint64_t width = widest_piece(problem, tuning);
    if (a.row != 1 || rows % width != 0 || !are_multiples({a.offset, a.batch_bits, a.column}, width))
        width = 1;

    const std::uint64_t piece_bytes = width * item_size;
    const std::uint64_t loads =
        tuning[matvec_tuning::column_loads] * (is_narrow_load(problem, width) ? 2 : 1);
    const std::uint64_t across =
        std::min({std::bit_ceil(rows / width), divide_up(tuning[matvec_tuning::strip_bytes], piece_bytes),
                  plan.group_size});
    // Where a strip is narrower than a sector, a work-item's own loads would lie too close together.
    const std::uint64_t least_loads = across * piece_bytes < 32 && width > 1 ? 2 : 2 * loads;
    const std::uint64_t depth =
        std::min(plan.group_size / across, std::bit_ceil(divide_up(columns, least_loads)));
    const std::uint64_t strips = divide_up(rows / width, across);
    const auto groups = [&] {
        return divide_up(problem.batches * plan.segments * strips, plan.group_size / (across * depth));
    };

    const std::uint64_t shortest = std::max(shortest_segment(problem), depth * 2 * loads);
    cut_rows(plan, problem, std::max(tuning[matvec_tuning::tile_bytes] / (across * piece_bytes), shortest));
    while (groups() < tuning[matvec_tuning::least_groups] && plan.segment_length > shortest) {
        cut_rows(plan, problem, plan.segment_length / 2);
    }
    plan.groups = groups();
    const auto shift_of = [](std::uint64_t power) {
        return static_cast<std::uint64_t>(std::bit_width(power - 1));
    };
    plan.arguments = {strips, shift_of(across), shift_of(depth)};
    plan.definitions = common_definitions(width, false) +
                       fmt::format("#define GROUP {}\n#define LOADS {}\n", plan.group_size, loads);
    return plan;
}

MatvecPlan rows_on_cpu(const MatvecProblem& problem, const Tuning& tuning) {
    MatvecPlan plan;
    plan.file = "ops/linalg/matvec_rows_cpu.cl";
    const std::uint64_t length = cut_long_rows(plan, problem, tuning);
    const std::uint64_t block_rows =
        round_up(divide_up(cpu_run_items(problem), length), tuning[matvec_tuning::rows_at_once]);
    const std::uint64_t blocks = divide_up(problem.rows, block_rows);
    const std::uint64_t tasks_per_item = divide_up(block_rows, problem.rows);
    plan.groups = divide_up(problem.batches * blocks * plan.segments, tasks_per_item);
    plan.arguments = {blocks, block_rows, tasks_per_item};
    plan.definitions = common_definitions(widest_piece(problem, tuning), has_strided_rows(problem)) +
                       fmt::format("#define ROWS {}\n", tuning[matvec_tuning::rows_at_once]);
    return plan;
}

MatvecPlan short_rows_on_cpu(const MatvecProblem& problem) {
    MatvecPlan plan;
    plan.file = "ops/linalg/matvec_short_cpu.cl";
    const std::uint64_t rows_per_item = cpu_run_items(problem) / problem.columns;
    plan.groups = divide_up(problem.batches * problem.rows, rows_per_item);
    plan.arguments = {rows_per_item};
    plan.definitions = common_definitions(1, has_strided_rows(problem)) +
                       fmt::format("#define COLUMNS {}\n", problem.columns);
    return plan;
}

MatvecPlan columns_on_cpu(const MatvecProblem& problem, const Tuning& tuning) {
    MatvecPlan plan;
    plan.file = "ops/linalg/matvec_columns_cpu.cl";
    cut_rows(plan, problem, std::max<std::uint64_t>(shortest_segment(problem), 512));
    const std::uint64_t width = std::min(widest_piece(problem, tuning), std::bit_floor(problem.rows));
    const std::uint64_t strip = divide_up(tuning[matvec_tuning::strip_bytes], width * problem.sum_size);
    const std::uint64_t strips = divide_up(problem.rows, strip * width);
    const std::uint64_t task_items =
        std::min(problem.rows, strip * width) * std::min(problem.columns, plan.segment_length);
    const std::uint64_t tasks_per_item = divide_up(cpu_run_items(problem), task_items);
    plan.groups = divide_up(problem.batches * plan.segments * strips, tasks_per_item);
    plan.arguments = {strips, tasks_per_item};
    plan.definitions =
        common_definitions(width, width > 1 && problem.a.row != 1) + fmt::format("#define STRIP {}\n", strip);
    return plan;
}

}  // namespace

bool MatvecProblem::lies_by_columns() const { return rows > 1 && std::abs(a.row) < std::abs(a.column); }

MatvecPlan plan_matvec_by_columns(const MatvecProblem& problem, const Tuning& tuning) {
    return tuning.gpu_shape ? columns_on_gpu(problem, tuning) : columns_on_cpu(problem, tuning);
}

MatvecPlan plan_matvec(const MatvecProblem& problem, const Tuning& tuning) {
    const bool by_columns = problem.lies_by_columns();
    const bool is_short = problem.columns > 0 && problem.columns < 16 && (!by_columns || problem.rows < 16);
    if (!tuning.gpu_shape && is_short) return short_rows_on_cpu(problem);
    if (by_columns) return plan_matvec_by_columns(problem, tuning);
    return tuning.gpu_shape ? rows_on_gpu(problem, tuning) : rows_on_cpu(problem, tuning);
}

}  // namespace clave::detail
