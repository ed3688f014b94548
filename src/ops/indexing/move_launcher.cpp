#include "ops/indexing/move_launcher.hpp"

#include "core/embedded.hpp"
#include "core/math.hpp"
#include "evaluate/evaluate.hpp"
#include "ops/indexing/tuning.hpp"
#include "ops/indexing/words.hpp"
#include "ops/operands.hpp"

#include <fmt/format.h>

namespace clave::detail {
namespace {

/// Where each word lies within its row of the target, over the shape of the values.
AnyExpr places_in_row(const AnyView& target, const Shape& shape) {
    const Layout& layout = Access::layout(target);
    Layout places{shape};
    const int row_rank = layout.shape.rank() - 1;
    std::copy_n(layout.strides + 1, row_rank, places.strides + shape.rank() - row_rank);
    return make_expr(position_node(target.device(), places, ScalarType::int64));
}

bool has_dense_rows(const AnyView& target) { return target.slice(0, 1).is_contiguous(); }

/// Broadcasts the values, since a plain view's words are chosen by its strides.
AnyExpr spread(const AnyExpr& values, const Shape& shape) {
    return make_expr(
        reindex_node(Access::node(values), broadcast_layout(dense_layout(values.shape()), shape), "scatter"));
}

/// Whether every index of a scatter has the same row of values.
bool has_one_row(const Move& move) {
    const Shape& shape = move.values.shape();
    const int index_axes = std::max(shape.rank() - (move.target.shape().rank() - 1), 0);
    return std::all_of(shape.begin(), shape.begin() + index_axes,
                       [](std::uint64_t extent) { return extent == 1; });
}

bool is_order_needed(const Move& move, bool gpu_shape) {
    if (move.motion == Motion::gather || move.indices.shape().size() == 1) return false;
    if (move.motion == Motion::scatter) return !has_one_row(move);
    return !gpu_shape || move.target.dtype().is_float();  // a GPU adds integers with atomics
}

}  // namespace

MoveLauncher::MoveLauncher(Move move)
    : move_(std::move(move)),
      context_(writable_storage_of(move_.target, move_.operation).context()),
      needs_order_(is_order_needed(move_, context_.tuning().gpu_shape)),
      sequence_(move_.operation, move_.target.device(), move_.indices.shape(), {{"index", move_.indices}},
                context_.tuning().gpu_shape ? 1 : 16, lay_out()),
      target_(move_.motion == Motion::gather
                  ? buffer_to_fill(move_.target, move_.operation)
                  : storage_of(move_.target, move_.operation).buffer(move_.operation, Use::write)) {
    constexpr std::uint64_t flag_bytes = Ring::flag_words * sizeof(std::uint64_t);
    if (move_.waits) {
        flags_.emplace(context_);
        return;
    }
    own_flags_ = context_.pool().allocate(flag_bytes);
    // Only a GPU's kernels that keep an order read them.
    if (needs_order_ && context_.tuning().gpu_shape) context_.queue().zero(own_flags_.get(), {0, flag_bytes});
}

Sequence::Table MoveLauncher::lay_out() {
    AnyView& target = move_.target;
    AnyExpr& values = move_.values;
    if (move_.motion == Motion::gather) {
        see_as_words(target, values, values.shape().rank() - 1);
        length_ = values.shape()[0];
        words_ = values.shape().size() / length_;
        return {values.shape(), {{"value", values}}};
    }
    if (move_.motion == Motion::scatter) {
        values = spread(values, joined(move_.indices.shape(), target.shape(), 1));
        see_as_words(target, values, target.shape().rank() - 1);
    }
    length_ = target.shape()[0];
    words_ = target.size() / length_;
    has_gaps_ = !has_dense_rows(target);
    Sequence::Table table{joined(move_.indices.shape(), target.shape(), 1), {{"value", values}}};
    if (has_gaps_) table.parts.push_back({"place", places_in_row(target, table.shape)});
    return table;
}

std::string MoveLauncher::source(const Step& step) const {
    const Tuning& tuning = context_.tuning();
    const DType dtype = move_.target.dtype();
    const bool adds = move_.motion == Motion::add;
    return fmt::format(
        "#define GATHERS {:d}\n#define ADDS {:d}\n#define HAS_ROWS {:d}\n#define HAS_GAPS {:d}\n"
        "#define WRAPS {:d}\n#define WORD {}\n#define WORD_BYTES {}\n#define IS_NUMBER {:d}\n"
        "#define IS_FLOAT {:d}\n#define IS_BOOL {:d}\n#define GROUP {}\n#define IN_FLIGHT {}\n{}{}{}{}",
        move_.motion == Motion::gather, adds, words_ > 1, has_gaps_, move_.indices.dtype().is_signed(),
        type_name(dtype, 1), dtype.size(), dtype.is_number() && !dtype.is_complex(), dtype.is_float(),
        dtype == ScalarType::boolean, tuning[indexing_tuning::group_size], tuning[indexing_tuning::in_flight],
        step.defines, embedded("ops/indexing/move.cl"),
        tuning.gpu_shape && adds && !dtype.is_float() ? embedded("ops/indexing/atomic_add.cl") : "",
        embedded(step.file));
}

std::uint64_t MoveLauncher::groups_for(std::uint64_t items) const {
    const Tuning& tuning = context_.tuning();
    const std::uint64_t least_run =
        tuning.gpu_shape ? tuning[indexing_tuning::group_size] * tuning[indexing_tuning::in_flight]
                         : divide_up(tuning[indexing_tuning::one_group_items], 4);
    return std::min(divide_up(items, least_run),
                    context_.info().compute_units * tuning[indexing_tuning::groups_per_unit]);
}

void MoveLauncher::launch(const Step& step, const std::function<void(Launch&)>& add_arguments) const {
    if (step.file != kernel_file_) {
        std::string key(step.file);
        key += step.defines;
        add_bytes(key, move_.motion, words_ > 1, has_gaps_);
        kernel_ = sequence_.kernel(std::move(key), "clave_move", [&] { return source(step); });
        kernel_file_ = step.file;
    }
    Launch call(kernel_);
    sequence_.add_arguments(call);
    call.arg(step.phases).arg(length_).arg(words_);
    call.arg(target_).arg(offset_of(move_.target)).arg(Access::layout(move_.target).strides[0]);
    if (flags_) flags_->add_arguments(call);
    if (!flags_) call.arg(own_flags_.get()).arg(std::uint64_t{1});
    if (add_arguments) add_arguments(call);
    call.describe([&] {
        const std::uint64_t total = count() * words_;
        if (step.title.empty()) return sequence_.work(total * move_.target.dtype().size(), total);
        return Work{step_title(move_.operation, step.title),
                    step.title == "check" ? sequence_.work(0).bytes : 0};
    });
    call.run(step.groups, context_.tuning().gpu_shape ? context_.tuning()[indexing_tuning::group_size] : 1);
}

Findings MoveLauncher::findings(StatusFlags::Raised raised) const {
    if (raised[bad_flag]) require_inside(move_.operation, move_.indices, length_);
    return {raised[falls_flag], raised[stays_flag] || raised[repeats_flag]};
}

void MoveLauncher::await_check() const { findings(flags_.value().raised()); }

Findings MoveLauncher::check(const std::function<void()>& launches) const {
    sequence_.send_inputs();
    if (flags_) return findings(flags_->raised_by(launches));
    launches();
    return {};
}

}  // namespace clave::detail
