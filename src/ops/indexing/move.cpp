// Chooses the kernels for a move.

#include "ops/indexing/move.hpp"

#include "evaluate/evaluate.hpp"
#include "ops/indexing/move_launcher.hpp"
#include "ops/indexing/repeats.hpp"
#include "ops/indexing/tuning.hpp"
#include "ops/operands.hpp"
#include "runtime/settings.hpp"

namespace clave::detail {
namespace {

bool fits_one_group(const MoveLauncher& mover) {
    return mover.count() * mover.words() <= mover.context().tuning()[indexing_tuning::one_group_items];
}

void launch_on_gpu(const MoveLauncher& mover, std::uint32_t phases, std::uint64_t groups,
                   cl_mem backup = nullptr) {
    mover.launch({"ops/indexing/move_gpu.cl", phases, groups, phases == check_phase ? "check" : ""},
                 [&](Launch& call) { call.arg(backup); });
}

/// Over a bus, saving a target of up to so many bytes costs less than a launch that checks the indices first.
constexpr std::uint64_t most_backup_bytes = 2 << 20;

/// Checks as it goes, and puts the old items back if an index was bad.
void gather_with_backup(const MoveLauncher& mover, std::uint64_t groups) {
    const AnyView& target = mover.move().target;
    const Buffer backup = mover.context().pool().allocate(bytes_of(target));
    const StepwiseWrite stepwise;
    bool is_launched = false;
    try {
        mover.check([&] {
            launch_on_gpu(mover, move_phase, groups, backup.get());
            is_launched = true;
        });
    } catch (...) {
        if (is_launched)
            mover.context().queue().copy(backup.get(), {0, bytes_of(target)}, mover.target(),
                                         byte_range(target).begin);
        throw;
    }
}

void move_on_gpu(const MoveLauncher& mover) {
    const Move& move = mover.move();
    const std::uint64_t groups = mover.groups_for(mover.count() * mover.words());
    const auto launch = [&](std::uint32_t phases, std::uint64_t among) {
        launch_on_gpu(mover, phases, among);
    };
    if (!move.waits) {
        if (!mover.needs_order()) return launch(move_phase, groups);
        if (!move_few(mover) && !scatter_sorted(mover)) scatter_last(mover, true);
        return;
    }
    if (move.motion == Motion::gather && move.keeps_target && !mover.context().info().unified_memory &&
        bytes_of(move.target) <= most_backup_bytes)
        return gather_with_backup(mover, groups);
    if (mover.needs_order()) {
        if (move_few(mover)) return;
        const Survey found = survey(mover, [&] { launch(guarded_move_phase, groups); });
        if (found == Survey::distinct) return;
        const auto in_order = move.motion == Motion::add ? add_in_order : scatter_last;
        return in_order(mover, found == Survey::checked);
    }
    mover.check([&] {
        if (!move.keeps_target) return launch(move_phase, groups);
        if (fits_one_group(mover)) return launch(check_phase | move_phase, 1);
        launch(check_phase, mover.groups_for(mover.count()));
        launch(guarded_move_phase, groups);
    });
}

/// How many cores should divide the target's rows. Each reads every index, so more owners than cores only add
/// work. Picking its own out costs more than moving a short, plain row within the cache, which one core does
/// alone.
std::uint64_t most_owners(const MoveLauncher& mover) {
    constexpr std::uint64_t cached_bytes = 2 << 20;
    const bool is_cheap = mover.words() <= 2 && Access::node(mover.move().values)->depth <= 1;
    if (is_cheap && bytes_of(mover.move().target) <= cached_bytes) return 1;
    return std::min<std::uint64_t>(mover.length(), mover.context().info().compute_units);
}

void move_on_cpu(const MoveLauncher& mover) {
    const Context& context = mover.context();
    const AnyView& target = mover.move().target;
    const std::uint64_t groups = mover.groups_for(mover.count() * mover.words());
    const bool streams =
        offset_of(target) % 16 == 0 && bytes_of(target) >= context.tuning()[settings::stream_from_bytes];
    // With `owns_rows`, the groups divide the rows instead of the positions.
    const auto launch = [&](std::uint32_t phases, std::uint64_t among, bool owns_rows = false) {
        mover.launch({"ops/indexing/move_cpu.cl", phases, among, phases == check_phase ? "check" : ""},
                     [&](Launch& call) { call.arg(cl_uint{streams}).arg(cl_uint{owns_rows}); });
    };
    const std::uint64_t owners = std::min(groups, most_owners(mover));
    if (!mover.move().waits)
        return mover.needs_order() ? launch(move_phase, owners, owners > 1) : launch(move_phase, groups);
    if (!mover.move().keeps_target || fits_one_group(mover)) {
        mover.move().keeps_target ? launch(check_phase | move_phase, 1) : launch(move_phase, groups);
        return mover.await_check();
    }
    const Findings found = mover.check([&] { launch(check_phase, mover.groups_for(mover.count())); });
    if (!found.falls || !mover.needs_order()) return launch(move_phase, groups);
    launch(move_phase, owners, owners > 1);
}

}  // namespace

void run(Move move) {
    // The indices are checked on the host, and decide which kernels run.
    if (Recording* recording = Recording::current(); recording != nullptr && move.waits) {
        const auto again = [name = move.operation, motion = move.motion, keeps = move.keeps_target](
                               auto views, auto) {
            run({name, motion, views[0], views[1], views[2], keeps});
        };
        return recording->repeat(
            {move.target, view_of(move.indices, move.operation), view_of(move.values, move.operation)}, {},
            again);
    }
    Context& context = writable_storage_of(move.target, move.operation).context();
    if (move.waits && move.keeps_target) {
        // Its wait would throw for other work's bad indices too, so those must come before it writes.
        for (AnyExpr* operand : {&move.indices, &move.values}) {
            if (Access::node(*operand)->may_fault) *operand = view_of(*operand, move.operation);
        }
        if (context.queue().fault_records().are_due()) {
            context.queue().catch_up("finish");
            context.queue().finish();
        }
    }
    const TuningScope scope(context.tuned(indexing_tuning::family, move.indices.shape().size()));
    const MoveLauncher mover(std::move(move));
    context.tuning().gpu_shape ? move_on_gpu(mover) : move_on_cpu(mover);
}

}  // namespace clave::detail
