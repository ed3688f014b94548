// Chooses a kernel and its tiles for a product of matrices.

#include "ops/linalg/gemm_launch.hpp"

#include "codegen/tuning.hpp"
#include "core/embedded.hpp"
#include "core/fail.hpp"
#include "core/math.hpp"
#include "ops/linalg/arithmetic.hpp"
#include "ops/linalg/epilogue.hpp"
#include "ops/linalg/tuning.hpp"
#include "ops/operands.hpp"
#include "runtime/settings.hpp"
#include "tuning/mesa.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdlib>

namespace clave::detail {
namespace {

using fmt::format;

/// Leaves some of 65,535 turns for the stores.
constexpr std::uint64_t most_slices_in_limited_loop = 60000;
/// Of a block whose sums a CPU's work-item keeps on the stack.
constexpr std::uint64_t most_kept_rows = 256;

/// A GPU's tile.
struct Tile {
    std::uint64_t rows, columns, slice, own_rows, own_columns;
    bool tensor_cores = false;
    std::uint64_t registers = 0;
    std::uint64_t slices_ahead = 0;

    std::uint64_t group() const { return rows * columns / (own_rows * own_columns); }
};

/// Whether every vector of `lanes` along an axis is whole and aligned.
bool has_vectors(const AnyView& matrix, std::int64_t batch_bits, int axis, std::uint64_t lanes) {
    const Layout& layout = Access::layout(matrix);
    const auto others = static_cast<std::uint64_t>(layout.offset | batch_bits | layout.strides[1 - axis]);
    return layout.strides[axis] == 1 && (others | matrix.shape()[axis]) % lanes == 0;
}

class Launcher {
public:
    Launcher(const Gemm& gemm, const Scaling& scaling)
        : gemm_(gemm),
          scaling_(scaling),
          context_(storage_of(gemm.a, gemm.operation).context()),
          tuning_(context_.tuning()),
          tasks_(gemm.batch.count() * gemm.segments),
          rows_(gemm.c.shape()[0]),
          columns_(gemm.c.shape()[1]),
          depth_(gemm.a.shape()[1]),
          sum_bytes_(sum_type(gemm.a.dtype()).size()),
          is_small_(depth_ == 0 || (rows_ * columns_ <= (tuning_.gpu_shape ? 256 : 36) && depth_ <= 64)),
          ending_(gemm.operation, gemm.a, gemm.c.dtype(), scaling,
                  is_small_ ? Ending::Places::flat : Ending::Places::rows) {}

    void run() const {
        if (is_small_) return run_small();
        tuning_.gpu_shape ? run_on_gpu() : run_on_cpu();
    }

private:
    KernelPtr kernel(std::string_view file, const std::string& defines, std::uint64_t registers = 0) const {
        const std::string head = format("// {}\n{}{}", file, gemm_.batch.definitions(), defines);
        const auto source = [&] {
            return format("{}{}{}{}", head, embedded("runtime/cooperation.cl"),
                          embedded("ops/linalg/gemm.cl"), embedded(file));
        };
        return ending_.kernel(
            head, "gemm", source, [this] { return std::string(gemm_.operation); }, registers);
    }

    /// Passes GEMM_PARAMETERS.
    Launch& add_arguments(Launch& launch) const {
        launch.arg(rows_).arg(columns_).arg(depth_).arg(
            round_up(divide_up(depth_, gemm_.segments), gemm_.segment_step));
        launch.arg(static_cast<std::uint32_t>(gemm_.segments));
        const auto add_strides = [&](const AnyView& matrix, std::int64_t between_tasks) {
            launch.arg(between_tasks)
                .arg(Access::layout(matrix).strides[0])
                .arg(Access::layout(matrix).strides[1]);
        };
        const Batch& batch = gemm_.batch;
        add_array(launch, gemm_.a, Use::read, gemm_.operation);
        add_strides(gemm_.a, batch.stride(Batch::left));
        add_array(launch, gemm_.b, Use::read, gemm_.operation);
        add_strides(gemm_.b, batch.stride(Batch::right));
        ending_.add_output(launch, gemm_.c);
        add_strides(gemm_.c, between_outputs());
        batch.add_to(launch);
        ending_.add_to(launch);
        return launch.describe([&] {
            const std::uint64_t bytes = bytes_of(gemm_.a) * batch.distinct(Batch::left) +
                                        bytes_of(gemm_.b) * batch.distinct(Batch::right);
            return ending_.work({std::string(gemm_.operation), bytes}, tasks_ * bytes_of(gemm_.c));
        });
    }

    std::int64_t between_outputs() const {
        return gemm_.segments == 1 ? gemm_.batch.stride(Batch::output)
                                   : static_cast<std::int64_t>(gemm_.c.size());
    }

    std::uint64_t least_tiles() const {
        return divide_up(context_.info().compute_units * tuning_[matmul_tuning::least_tiles], 100);
    }

    void run_small() const {
        const std::uint64_t group = tuning_.gpu_shape ? tuning_[elementwise_tuning::per_group] : 1;
        const std::uint64_t run = tuning_.gpu_shape ? 1 : 16384;
        Launch launch(
            kernel("ops/linalg/gemm_small.cl", format("#define GROUP {}\n#define RUN {}\n", group, run)));
        const std::uint64_t outputs = tasks_ * gemm_.c.size();
        add_arguments(launch).arg(outputs).run(divide_up(outputs, group * run), group);
    }

    void run_on_cpu() const {
        const std::uint64_t block_columns = tuning_[matmul_tuning::tile_columns] * 4 / sum_bytes_;
        const std::uint64_t across = tasks_ * divide_up(columns_, block_columns);
        const DType output = gemm_.c.dtype();
        const bool keeps_sums =
            scaling_.epilogue != nullptr || output != sum_type(output) || output.is_complex();
        const std::uint64_t most_rows =
            std::min(tuning_[matmul_tuning::tile_rows], keeps_sums ? most_kept_rows : UINT64_MAX);
        const std::uint64_t down = std::max(divide_up(rows_, most_rows), divide_up(least_tiles(), across));
        const std::uint64_t block_rows = std::max<std::uint64_t>(round_up(divide_up(rows_, down), 12), 48);
        std::string defines = format("#define BLOCK_COLUMNS {}\n#define SLICE {}\n", block_columns,
                                     tuning_[matmul_tuning::slice] / (output.is_complex() ? 2 : 1));
        if (keeps_sums) defines += format("#define KEPT_ROWS {}\n", round_up(most_rows, 12));
        Launch launch(kernel("ops/linalg/gemm_cpu.cl", defines));
        add_arguments(launch).arg(block_rows).run(across * divide_up(rows_, block_rows), 1);
    }

    /// The largest tile that fits the device, fills it, and is not mostly past the edges.
    Tile choose_tile() const {
        const bool tensor_cores = gemm_.precision == Precision::tf32 && context_.ptx_level() >= 80;
        const std::array<Tile, 3> tf32{
            {{tuning_[matmul_tuning::tf32_tile_rows], tuning_[matmul_tuning::tf32_tile_columns],
              tuning_[matmul_tuning::tf32_slice], 8, tuning_[matmul_tuning::tf32_own_columns], true,
              tuning_[matmul_tuning::tf32_registers]},
             {64, 128, 16, 8, 8, true},
             {64, 64, 16, 8, 8, true}}};
        // A narrow output takes a tile of the same area that is as narrow.
        Tile narrow{tuning_[matmul_tuning::narrow_length],
                    64,
                    tuning_[matmul_tuning::narrow_slice],
                    8,
                    8,
                    false,
                    sum_bytes_ == 4 ? tuning_[matmul_tuning::narrow_registers] : 0,
                    tuning_[matmul_tuning::narrow_slices_ahead]};
        if (rows_ < columns_) std::swap(narrow.rows, narrow.columns);
        const std::array<Tile, 6> full{
            {{tuning_[matmul_tuning::tile_rows], tuning_[matmul_tuning::tile_columns],
              tuning_[matmul_tuning::slice], tuning_[matmul_tuning::own_rows],
              tuning_[matmul_tuning::own_columns], false,
              sum_bytes_ == 4 ? tuning_[matmul_tuning::registers] : 0},
             narrow,
             {64, 128, 16, 4, 8},
             {64, 64, 16, 4, 4},
             {32, 32, 16, 4, 4},
             {16, 32, 8, 4, 4}}};
        Tile chosen = full.back();
        for (Tile tile : tensor_cores ? std::span<const Tile>(tf32) : full) {
            // Items of 16 bytes fill local memory with a short slice, and registers with a few factors.
            const bool is_huge = sum_bytes_ > 8;
            if (is_huge) tile.slice = std::min<std::uint64_t>(tile.slice, 8);
            const bool fits = tile.group() <= context_.info().max_work_group_size &&
                              tile.own_rows * tile.own_columns * sum_bytes_ <= (is_huge ? 256 : 512) &&
                              2 * tile.slice * (tile.rows + tile.columns + 10) * sum_bytes_ <=
                                  tuning_[settings::local_bytes];
            if (!fits) continue;
            chosen = tile;
            const std::uint64_t tiles = divide_up(rows_, tile.rows) * divide_up(columns_, tile.columns);
            if (tasks_ * tiles >= least_tiles() &&
                2 * tiles * tile.rows * tile.columns <= 3 * rows_ * columns_)
                break;
            if (tile.rows <= 32) break;
        }
        return chosen;
    }

    void run_on_gpu() const {
        const Tile tile = choose_tile();
        if (limits_loops(context_.info()) &&
            depth_ / gemm_.segments / tile.slice > most_slices_in_limited_loop) {
            fail(
                "{}: the driver of {} ends a loop over an inner axis of {} too soon; it needs Mesa 25 or "
                "later",
                gemm_.operation, context_.info().name, depth_);
        }
        std::string defines = format(
            "#define TILE_ROWS {}\n#define TILE_COLUMNS {}\n#define SLICE {}\n#define OWN_ROWS {}\n#define "
            "OWN_COLUMNS {}\n#define GROUP {}\n#define TENSOR_CORES {:d}\n",
            tile.rows, tile.columns, tile.slice, tile.own_rows, tile.own_columns, tile.group(),
            tile.tensor_cores);
        defines +=
            format("#define SLICES_AHEAD {}\n#define STORES_VECTORS {:d}\n", tile.slices_ahead,
                   has_vectors(gemm_.c, between_outputs() | gemm_.batch.stride_bits(Batch::output), 1, 4));
        // Adding to the old values takes a sixth of the time to compile.
        defines += format("#define IS_BETA_ZERO {:d}\n", scaling_.beta.is_zero());
        std::int64_t widest_stride = 0;
        for (const Batch::Operand side : {Batch::left, Batch::right}) {
            const AnyView& matrix = side == Batch::left ? gemm_.a : gemm_.b;
            const std::int64_t outer = std::abs(Access::layout(matrix).strides[0]);
            const std::int64_t inner = std::abs(Access::layout(matrix).strides[1]);
            const bool by_inner = inner <= outer;
            const std::uint64_t lanes = 16 / sum_bytes_;
            defines += format(
                "#define {0}_BY_INNER {1:d}\n#define {0}_LANES {2}\n", side == Batch::left ? 'A' : 'B',
                by_inner,
                has_vectors(matrix, gemm_.batch.stride_bits(side), by_inner ? 1 : 0, lanes) ? lanes : 1);
            widest_stride = std::max({widest_stride, outer, inner});
        }
        // An offset spans one tile of up to 1024 lines.
        defines += format("#define OFFSET {}\n", static_cast<std::uint64_t>(widest_stride) <
                                                         tuning_[settings::wide_positions_from] >> 12
                                                     ? "int"
                                                     : "long");
        const auto down = static_cast<std::uint32_t>(divide_up(rows_, tile.rows));
        const auto across = static_cast<std::uint32_t>(divide_up(columns_, tile.columns));
        Launch launch(kernel("ops/linalg/gemm_gpu.cl", defines, tile.registers));
        add_arguments(launch).arg(down).arg(across).run(tasks_ * down * across, tile.group());
    }

    const Gemm& gemm_;
    const Scaling& scaling_;
    Context& context_;
    const Tuning& tuning_;
    std::uint64_t tasks_;
    std::uint64_t rows_;
    std::uint64_t columns_;
    std::uint64_t depth_;
    std::uint64_t sum_bytes_;
    bool is_small_;
    Ending ending_;
};

}  // namespace

std::uint64_t segments_for(const Gemm& gemm, std::uint64_t least) {
    const Context& context = storage_of(gemm.a, gemm.operation).context();
    const Shape& shape = gemm.c.shape();
    const std::uint64_t depth = gemm.a.shape()[1];
    const bool on_gpu = context.tuning().gpu_shape;
    const std::uint64_t tiles =
        gemm.batch.count() * divide_up(shape[0], on_gpu ? 32 : 48) * divide_up(shape[1], on_gpu ? 32 : 256);
    const std::uint64_t wanted =
        context.info().compute_units * context.tuning()[matmul_tuning::segment_tiles] / tiles;
    // The partial results stay small beside the operands, and a segment is long enough to pay for its sum.
    const DType dtype = gemm.a.dtype();
    const std::uint64_t room = (gemm.a.size() + gemm.b.size()) / (sum_type(dtype).size() / dtype.size());
    const std::uint64_t most = std::min(room / context.tuning()[matmul_tuning::segment_share] / gemm.c.size(),
                                        depth / context.tuning()[matmul_tuning::least_segment]);
    const std::uint64_t segments = std::max(std::min(wanted, most), least);
    return segments < 2 ? 1 : divide_up(depth, round_up(divide_up(depth, segments), gemm.segment_step));
}

void launch_gemm(const Gemm& gemm, const Scaling& scaling) {
    const std::uint64_t items = gemm.batch.count() * gemm.segments * gemm.c.size() * gemm.a.shape()[1] /
                                matmul_tuning::multiplications_per_item;
    const TuningScope scope(storage_of(gemm.a, gemm.operation).context().tuned(matmul_tuning::family, items));
    Launcher(gemm, scaling).run();
}

}  // namespace clave::detail
