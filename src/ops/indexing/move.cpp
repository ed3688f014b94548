#include "ops/indexing/move.hpp"

#include "core/embedded.hpp"
#include "core/math.hpp"
#include "fusion/evaluate.hpp"
#include "ops/indexing/checks.hpp"
#include "ops/indexing/words.hpp"
#include "ops/operands.hpp"
#include "ops/sequence.hpp"

#include <fmt/format.h>

#include <bit>

namespace clave::detail {
namespace {

/// What one launch does. These are the kernels' CHECK and MOVE.
constexpr std::uint32_t check_phase = 1;
constexpr std::uint32_t move_phase = 2;

/// How a move's work is divided.
struct Division {
    std::uint64_t length = 0;  ///< rows that an index may pick
    std::uint64_t words = 1;   ///< in a row
    bool gpu_shape = false;
    bool has_gaps = false;  ///< within a row of the target
    /// Where work-items that meet in a row would tear it or lose a sum: in the CPU shape each owns some rows,
    /// and in the GPU shape the first index to claim a row wins.
    bool exclusive = false;
};

/// Whether the GPU shape can add to this type.
bool has_atomic_add(const Context& context, DType dtype) {
    return dtype != ScalarType::float64 ||
           (!context.tuning().portable && context.info().has_extension("cl_khr_int64_base_atomics"));
}

/// Where each word lies within its row of the target, over the shape of the values.
AnyExpr places_in_row(const AnyView& target, const Shape& shape) {
    const Layout& layout = Access::layout(target);
    auto node = std::make_shared<Node>(*position_node(target.device(), shape, ScalarType::int64));
    node->layout = {shape};
    const int row_rank = layout.shape.rank() - 1;
    std::copy_n(layout.strides + 1, row_rank, node->layout.strides + shape.rank() - row_rank);
    return make_expr(std::move(node));
}

bool has_dense_rows(const AnyView& target) { return target.slice(0, 1).is_contiguous(); }

/// A plain view is broadcast here, since its words are chosen by its strides.
AnyExpr spread(const AnyExpr& values, const Shape& shape) {
    if (Access::node(values)->kind != NodeKind::input || values.shape() == shape) return values;
    auto node = std::make_shared<Node>(*Access::node(values));
    node->layout = broadcast_layout(node->layout, shape);
    return make_expr(std::move(node));
}

/// Turns the operands into words where it can, and gives the values as a kernel looks them up.
Sequence::Table lay_out(Move& move, Division& division) {
    if (move.motion == Motion::gather) {
        see_as_words(move.target, move.values, move.values.shape().rank() - 1);
        division.length = move.values.shape()[0];
        division.words = move.values.shape().size() / division.length;
        return {move.values.shape(), {{"value", move.values}}};
    }
    if (move.motion == Motion::scatter) {
        move.values = spread(move.values, joined(move.indices.shape(), move.target.shape(), 1));
        see_as_words(move.target, move.values, move.target.shape().rank() - 1);
    }
    division.length = move.target.shape()[0];
    division.words = move.target.size() / division.length;
    division.has_gaps = !has_dense_rows(move.target);
    Sequence::Table table{joined(move.indices.shape(), move.target.shape(), 1), {{"value", move.values}}};
    if (division.has_gaps) table.parts.push_back({"place", places_in_row(move.target, table.shape)});
    return table;
}

KernelPtr kernel_of(const Sequence& sequence, const Move& move, const Division& division,
                    const Tuning& tuning) {
    std::string key;
    add_bytes(key, move.motion, division.gpu_shape, division.words > 1, division.has_gaps,
              division.exclusive);
    return sequence.kernel(key, "clave_move", [&] {
        const DType dtype = move.target.dtype();
        return fmt::format(
            "#define GATHERS {:d}\n#define ADDS {:d}\n#define HAS_ROWS {:d}\n#define HAS_GAPS {:d}\n"
            "#define EXCLUSIVE {:d}\n#define WRAPS {:d}\n#define WORD {}\n#define WORD_BYTES {}\n"
            "#define IS_NUMBER {:d}\n"
            "#define IS_FLOAT {:d}\n#define IS_BOOL {:d}\n#define GROUP {}\n#define IN_FLIGHT {}\n{}{}{}",
            move.motion == Motion::gather, move.motion == Motion::add, division.words > 1, division.has_gaps,
            division.exclusive, move.indices.dtype().is_signed(), type_name(dtype, 1), dtype.size(),
            dtype.is_number(), dtype.is_float(), dtype == ScalarType::boolean, tuning.indexing.group_size,
            tuning.indexing.in_flight, embedded("ops/indexing/move.cl"),
            division.gpu_shape && move.motion == Motion::add ? embedded("ops/indexing/atomic_add.cl") : "",
            embedded(division.gpu_shape ? "ops/indexing/move_gpu.cl" : "ops/indexing/move_cpu.cl"));
    });
}

/// How many groups share so many items.
std::uint64_t groups_for(const Context& context, bool gpu_shape, std::uint64_t items) {
    const auto& tuning = context.tuning().indexing;
    const std::uint64_t least_run =
        gpu_shape ? tuning.group_size * tuning.in_flight : divide_up(tuning.one_group_items, 4);
    return std::min(divide_up(items, least_run), context.info().compute_units * tuning.groups_per_unit);
}

}  // namespace

void run(Move move) {
    const std::string_view operation = move.operation;
    const AnyView written = move.target;
    Storage& storage = writable_storage_of(written, operation);
    Context& context = storage.context();
    const TuningScope scope(context.tuned(Family::indexing, move.indices.shape().size()));
    const Tuning& tuning = context.tuning();

    Division division;
    Sequence::Table table = lay_out(move, division);
    const DType word = move.target.dtype();
    const bool adds = move.motion == Motion::add;
    division.gpu_shape = tuning.gpu_shape && (!adds || has_atomic_add(context, word));
    division.exclusive = adds ? !division.gpu_shape
                              : move.motion == Motion::scatter && (division.words > 1 || word.size() > 8 ||
                                                                   !std::has_single_bit(word.size()));
    const Sequence sequence(operation, storage.device(), move.indices.shape(), {{"index", move.indices}},
                            tuning.gpu_shape ? 1 : 16, std::move(table));
    const KernelPtr kernel = kernel_of(sequence, move, division, tuning);
    cl_mem target = storage.buffer(operation, Use::write);

    // A bit for each row that is claimed, and then one for each index that came too late.
    Buffer claims;
    if (division.gpu_shape && division.exclusive) {
        const std::uint64_t bytes = round_up(divide_up(division.length + sequence.count(), 8), 16);
        claims = context.pool().allocate(bytes);
        context.queue().zero(claims.get(), {0, bytes});
    }
    const bool streams =
        offset_of(move.target) % 16 == 0 && move.target.size() * word.size() >= tuning.stream_from_bytes;
    const std::uint64_t total = sequence.count() * division.words;
    const Alarm alarm(context);
    const auto launch = [&](std::uint32_t phases, std::uint64_t groups) {
        Launch call(kernel);
        sequence.add_arguments(call);
        call.arg(phases).arg(division.length).arg(division.words);
        call.arg(target).arg(offset_of(move.target)).arg(Access::layout(move.target).strides[0]);
        alarm.add_arguments(call);
        division.gpu_shape ? call.arg(claims.get()) : call.arg(cl_uint{streams});
        call.describe([&] {
            if (phases == check_phase) return Work{step_title(operation, "check"), sequence.work(0).bytes};
            return sequence.work(total * word.size(), total);
        });
        call.run(groups, division.gpu_shape ? tuning.indexing.group_size : 1);
    };
    const auto refuse_if_raised = [&] {
        if (alarm.raised()) require_inside(operation, move.indices, division.length);
    };

    std::uint64_t groups = groups_for(context, division.gpu_shape, total);
    // Each owner of rows reads every index, so more owners than cores only add work.
    if (division.exclusive && !division.gpu_shape)
        groups = std::min({groups, division.length, std::uint64_t{context.info().compute_units}});
    if (!move.keeps_target) {
        launch(move_phase, groups);
        refuse_if_raised();
    } else if (total <= tuning.indexing.one_group_items) {
        launch(check_phase | move_phase, 1);
        refuse_if_raised();
    } else {
        launch(check_phase, groups_for(context, division.gpu_shape, sequence.count()));
        refuse_if_raised();
        launch(move_phase, groups);
    }
    mark_written(written);
}

}  // namespace clave::detail
