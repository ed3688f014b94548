#include "ops/indexing/repeats.hpp"

#include "core/math.hpp"
#include "ops/indexing/tuning.hpp"
#include "ops/operands.hpp"
#include "ops/sort/sort.hpp"
#include "types/types.hpp"

#include <array>
#include <bit>
#include <optional>

namespace clave::detail {
namespace {

/// The most scratch memory that one buffer takes for an index.
constexpr std::uint64_t bytes_per_index = 16;
/// How many terms of a long sum give one term of the next level. Changing it changes the last bits of
/// results.
constexpr std::uint64_t fan = 32;
/// As many indices as few_gpu.cl holds.
constexpr std::uint64_t few = 1024;

/// How many indices go at once. Batches run in order, which bounds the scratch memory and keeps a place in
/// one within 32 bits.
std::uint64_t batch_size(const MoveLauncher& mover) {
    const std::uint64_t room = mover.context().info().max_allocation;
    const std::uint64_t batch = std::min({mover.count(), std::uint64_t{1} << 28, room / bytes_per_index});
    if (mover.move().motion != Motion::add) return batch;
    const std::uint64_t row_bytes = mover.words() * mover.move().target.dtype().size();
    return std::min(batch, fan * (room / row_bytes));
}

/// Calls `prepare` and then `write` with each batch's first position and size.
void run_batches(const MoveLauncher& mover, auto prepare, auto write) {
    const std::uint64_t batch = batch_size(mover);
    std::optional<StepwiseWrite> stepwise;
    for (std::uint64_t base = 0; base < mover.count(); base += batch) {
        const std::uint64_t size = std::min(batch, mover.count() - base);
        prepare(base, size);
        if (!stepwise) stepwise.emplace();
        write(base, size);
    }
}

}  // namespace

bool move_few(const MoveLauncher& mover) {
    const std::uint64_t total = mover.count() * mover.words();
    if (mover.count() > few || total > 16 * few || mover.length() > UINT32_MAX) return false;
    constexpr std::uint64_t share = 32;
    const std::string defines = fmt::format("#define SHARE {}\n", share);
    const std::uint64_t groups = divide_up(total, share);
    mover.check([&] { mover.launch({"ops/indexing/few_gpu.cl", move_phase, groups, {}, defines}); });
    return true;
}

Survey survey(const MoveLauncher& mover, const std::function<void()>& move_distinct) {
    const std::uint64_t count = mover.count();
    const bool may_be_distinct = count <= mover.length();
    const bool pays = may_be_distinct && (mover.move().motion == Motion::add ||
                                          count >= mover.context().tuning()[indexing_tuning::survey_from]);
    // A first batch must not be written before the last is checked.
    if (!pays && count <= batch_size(mover)) return Survey::skipped;

    const std::uint64_t words = divide_up(mover.length(), 32) + 1;
    const bool marks_rows = may_be_distinct && words / (bytes_per_index / 4) <= count;
    const std::uint64_t mark_words = marks_rows ? words : 1;
    const Buffer marks = mover.context().pool().allocate(4 * mark_words);
    const auto launch = [&](std::uint32_t phase, std::string_view title) {
        mover.launch({"ops/indexing/survey_gpu.cl", phase, mover.groups_for(count), title},
                     [&](Launch& call) { call.arg(marks.get()).arg(mark_words); });
    };
    const Findings found = mover.check([&] {
        launch(check_phase, "check");
        if (marks_rows) launch(mark_phase, "mark");
        move_distinct();
    });
    return found.may_repeat ? Survey::checked : Survey::distinct;
}

void scatter_last(const MoveLauncher& mover, bool is_checked) {
    const std::uint64_t batch = batch_size(mover);
    const std::uint64_t slots = 4 * mover.length() <= bytes_per_index * batch ? mover.length() : 2 * batch;
    const Buffer ranks = mover.context().pool().allocate(4 * slots);
    const auto launch = [&](std::uint32_t phases, std::uint64_t groups, std::string_view title,
                            std::uint64_t base, std::uint64_t size) {
        mover.launch({"ops/indexing/last_gpu.cl", phases, groups, title}, [&](Launch& call) {
            call.arg(base).arg(size).arg(ranks.get()).arg(static_cast<cl_uint>(slots));
        });
    };
    const auto claim = [&](std::uint64_t base, std::uint64_t size) {
        launch(clear_phase, mover.groups_for(slots), "clear", base, size);
        launch(check_phase, mover.groups_for(size), "claim", base, size);
    };
    const auto write = [&](std::uint64_t base, std::uint64_t size) {
        launch(move_phase, mover.groups_for(slots * mover.words()), {}, base, size);
    };
    if (is_checked) return run_batches(mover, claim, write);
    mover.check([&] {
        claim(0, batch);
        write(0, batch);
    });
}

bool scatter_sorted(const MoveLauncher& mover) {
    const Tuning& tuning = mover.context().tuning();
    const AnyView& target = mover.move().target;
    const std::size_t word = target.dtype().size();
    if (mover.words() > 1 || word > 8 || !std::has_single_bit(word) || mover.length() > UINT32_MAX ||
        mover.count() < tuning[indexing_tuning::sort_from] ||
        mover.length() < tuning[indexing_tuning::sort_from])
        return false;
    const std::string_view operation = mover.move().operation;
    const AnyView keys = AnyArray::uninitialized(target.device(), ScalarType::uint32, batch_size(mover));
    const AnyView values = AnyArray::uninitialized(target.device(), integer_type(word, false), keys.size());
    const auto launch = [&](std::uint32_t phase, std::string_view title, std::uint64_t base,
                            std::uint64_t size) {
        mover.launch({"ops/indexing/sorted_gpu.cl", phase, mover.groups_for(size), title}, [&](Launch& call) {
            call.arg(base).arg(size);
            for (const AnyView& list : {keys, values})
                call.arg(storage_of(list, operation).buffer(operation, Use::write));
        });
    };
    const auto sort = [&](std::uint64_t base, std::uint64_t size) {
        launch(check_phase, "list", base, size);
        if (size > 1)
            radix_sort_if(operation, keys.slice(0, size), values.slice(0, size), mover.own_flags(),
                          falls_flag);
    };
    run_batches(mover, sort,
                [&](std::uint64_t base, std::uint64_t size) { launch(move_phase, {}, base, size); });
    return true;
}

void add_in_order(const MoveLauncher& mover, bool is_checked) {
    const std::string_view operation = mover.move().operation;
    const DType word = mover.move().target.dtype();
    const std::uint64_t batch = batch_size(mover);
    const auto scratch = [&](DType dtype, std::uint64_t size) -> AnyView {
        return AnyArray::uninitialized(mover.move().target.device(), dtype, size);
    };
    // A sort takes a pass for each byte of its keys.
    const std::uint64_t last_row = mover.length() - 1;
    const ScalarType key = last_row > UINT32_MAX   ? ScalarType::uint64
                           : last_row > UINT16_MAX ? ScalarType::uint32
                                                   : ScalarType::uint16;
    const AnyView keys = scratch(key, batch);
    const AnyView listed = scratch(mover.words() > 1 ? DType(ScalarType::uint32) : word, batch);
    const auto carried = [&](std::uint64_t step) {
        return scratch(word, batch > step ? divide_up(batch, step) * mover.words() : 1);
    };
    const std::array carries{carried(fan), carried(fan * fan)};

    const std::string defines = fmt::format("#define KEY {}\n#define FAN {}\n", opencl_name(key), fan);
    const auto launch = [&](MoveLauncher::Step step, std::uint64_t base, std::uint64_t size, int level) {
        step.file = "ops/indexing/sum_gpu.cl";
        step.defines = defines;
        const auto buffer = [&](const AnyView& view) {
            return storage_of(view, operation).buffer(operation, Use::write);
        };
        mover.launch(step, [&](Launch& call) {
            call.arg(base).arg(size).arg(buffer(keys)).arg(buffer(listed));
            call.arg(cl_uint{1} << (level * std::countr_zero(fan)));
            call.arg(buffer(carries.at((level + 1) % 2))).arg(buffer(carries.at(level % 2)));
        });
    };
    const auto sort = [&](std::uint64_t base, std::uint64_t size) {
        launch({{}, check_phase, mover.groups_for(size), "list"}, base, size, 0);
        const AnyView values = listed.slice(0, size);
        if (size > 1) radix_sort(operation, keys.slice(0, size), &values, Order::ascending);
        if (!is_checked) mover.await_check();
    };
    run_batches(mover, sort, [&](std::uint64_t base, std::uint64_t size) {
        const std::uint64_t in_flight = mover.context().tuning()[indexing_tuning::in_flight];
        int level = 0;
        for (std::uint64_t entries = size; level == 0 || entries > 1;
             entries = divide_up(entries, fan), ++level) {
            // A work-item for each word, since it has a loop of its own.
            const std::uint64_t groups = mover.groups_for(entries * mover.words() * in_flight);
            launch({{}, move_phase, groups, level == 0 ? "" : "carry"}, base, size, level);
        }
    });
}

}  // namespace clave::detail
