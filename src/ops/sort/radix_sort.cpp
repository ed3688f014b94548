// A least-significant-digit radix sort, between the user's arrays and one spare copy of them. Each row has
// tiles and tables of its own, and all rows share the launches.

#include "core/math.hpp"
#include "ops/operands.hpp"
#include "ops/scan/tuning.hpp"
#include "ops/sort/digits.hpp"
#include "ops/sort/sort.hpp"
#include "ops/sort/tuning.hpp"
#include "runtime/settings.hpp"
#include "tuning/mesa.hpp"

#include <fmt/format.h>

#include <bit>
#include <vector>

namespace clave::detail {
namespace {

using fmt::format;

/// What both shapes share: the arrays, which change sides after each pass.
class Passes : public Digits {
public:
    Passes(std::string_view operation, const AnyView& keys, const AnyView* values, Order order,
           std::uint64_t group_size)
        : Digits(operation, keys, values, order, group_size),
          count(row_length(keys.shape())),
          rows(keys.size() / count) {
        from_.push_back(keys.reshape(-1));
        if (values != nullptr) from_.push_back(values->reshape(-1));
        to_ = from_;
    }

    const AnyView& keys() const { return from_[0]; }

    /// Without this, a pass works in place.
    void allocate_spares(std::uint64_t size) {
        for (AnyView& spare : to_) spare = array(spare.dtype(), size);
    }
    AnyView array(DType dtype, std::uint64_t size) const {
        return AnyArray::uninitialized(keys().device(), dtype, size);
    }
    cl_mem buffer(const AnyView& view) const { return storage_of(view, name).buffer(name, Use::write); }

    /// For a trace of a kernel that reads so many keys of each row, or moves them with their values.
    Work reading(std::string_view step, std::uint64_t items) const {
        return {step_title(name, step), rows * items * key_bits / 8};
    }
    Work moving(std::string_view step, std::uint64_t items) const {
        return {step_title(name, step), 2 * rows * items * (key_bits / 8 + value_bytes)};
    }

    /// Passes PASS_PARAMETERS, for the items from `first` on.
    Launch& add_arrays(Launch& launch, std::uint64_t first = 0) const {
        for (std::size_t i = 0; i < from_.size(); ++i) {
            launch.arg(buffer(from_[i])).arg(offset_of(from_[i]) + first);
            add_array(launch, to_[i], Use::write, name);
        }
        return launch;
    }

    /// Passes the flag without which a kernel does nothing. Skipped passes must end where they began.
    Launch& add_condition(Launch& launch) const {
        return launch.arg(passes % 2 == 0 ? flags : nullptr).arg(flag);
    }

    void end_pass() {
        from_.swap(to_);
        is_swapped_ = !is_swapped_;
    }
    void finish() const {
        for (std::size_t i = 0; is_swapped_ && i < from_.size(); ++i) to_[i].assign(from_[i]);
    }

    const std::uint64_t count;  ///< in a row
    const std::uint64_t rows;
    cl_mem flags = nullptr;  ///< those of `radix_sort_if`
    std::uint32_t flag = 0;

private:
    std::vector<AnyView> from_;
    std::vector<AnyView> to_;
    bool is_swapped_ = false;
};

/// As many items a work-item as are wanted and as local memory holds.
std::uint64_t items_each(const Passes& sort) {
    const Tuning& tuning = sort.tuning;
    const std::uint64_t widest = std::max(sort.key_bits / 8, sort.value_bytes);
    const bool has_masks = sort.context.ptx_level() == 0 || sort.group < 32;
    const std::uint64_t tables = divide_up(sort.group, 32) * (has_masks ? 2 : 1) + 2;
    const std::uint64_t fixed = 4 * (tables * sort.digits + sort.group) + 64;
    const std::uint64_t room =
        (tuning[settings::local_bytes] - std::min(fixed, tuning[settings::local_bytes])) / widest /
        sort.group;
    return std::max<std::uint64_t>(
        std::min(room, sort.value_bytes != 0 ? tuning[sort_tuning::pair_items] : tuning[sort_tuning::items]),
        1);
}

/// Counts every pass's digits, and fills the first portion's `starts`. Gives which passes must run.
std::vector<std::uint8_t> survey(const Passes& sort, std::uint64_t portion, const AnyView& starts) {
    const PrivateWrite private_write;
    const std::uint64_t group = sort.group;
    const std::uint64_t portions = divide_up(sort.count, portion);
    const AnyView counts = sort.array(ScalarType::uint32, sort.rows * portions * sort.passes * sort.digits);
    const AnyView moves = sort.array(ScalarType::uint8, sort.rows * sort.passes);
    const auto kernel = [&](const char* entry, bool surveys) -> KernelPtr {
        return sort.kernel(entry, false, format("#define GROUP {}\n#define SURVEY {:d}\n", group, surveys),
                           {"ops/sort/survey_gpu.cl"});
    };
    sort.context.queue().zero(sort.buffer(counts), byte_range(counts));
    for (std::uint64_t first = 0; first < sort.count; first += portion) {
        const std::uint64_t length = std::min(portion, sort.count - first);
        Launch launch(kernel("survey", true));
        launch.describe([&] { return sort.reading("survey", length); });
        const std::uint64_t sharers = std::min(divide_up(length, 16 * group),
                                               divide_up(8UL * sort.context.info().compute_units, sort.rows));
        add_array(launch, sort.keys().slice(first, first + length), Use::read, sort.name);
        launch.arg(static_cast<std::uint32_t>(length))
            .arg(sort.flip)
            .arg(sort.buffer(counts))
            .arg(first / portion * sort.passes * sort.digits)
            .arg(static_cast<std::uint32_t>(sharers));
        sort.add_condition(launch).run(sort.rows * sharers, group);
    }
    Launch(kernel("starts", false))
        .describe([&] { return Work{step_title(sort.name, "starts")}; })
        .arg(sort.buffer(counts))
        .arg(static_cast<std::uint32_t>(portions))
        .arg(sort.count)
        .arg(sort.buffer(starts))
        .arg(sort.buffer(moves))
        .run(sort.rows * sort.passes, sort.digits);

    // Asking costs a wait, which only a long pass repays.
    std::vector<std::uint8_t> needed(sort.passes, 1);
    if (sort.rows == 1 && sort.flags == nullptr && sort.count >= sort.tuning[sort_tuning::skip_from])
        moves.copy_to(std::as_writable_bytes(std::span(needed)));
    return needed;
}

/// Sorts the rows if they are short, and says whether they were.
bool sort_short_rows(const Passes& sort) {
    const Tuning& tuning = sort.tuning;
    const std::uint64_t group = sort.group;
    const std::uint64_t bytes = std::max({sort.key_bits / 8, sort.value_bytes, std::uint64_t{4}});
    const std::uint64_t items = std::min<std::uint64_t>(tuning[settings::local_bytes] / (bytes * group), 8);
    if (sort.rows == 1 || sort.count > std::min(tuning[sort_tuning::short_row], group * items)) return false;
    Launch launch(sort.kernel("sort_short_rows", true,
                              format("#define GROUP {}\n#define ITEMS {}\n", group, items),
                              {"ops/sort/short_rows_gpu.cl"}));
    launch.describe([&] { return sort.moving("short rows", sort.count); });
    sort.add_arrays(launch).arg(static_cast<std::uint32_t>(sort.count)).arg(sort.flip).arg(sort.rows);
    launch.run(divide_up(sort.rows, group * items / sort.count), group);
    return true;
}

void sort_on_gpu(Passes& sort) {
    if (sort_short_rows(sort)) return;
    const Tuning& tuning = sort.tuning;
    const std::uint64_t group = sort.group;
    std::uint64_t items = items_each(sort);
    const bool alone = sort.count <= group * items;
    // Every row ends in a tile that is not full, so its tiles are made to fit, in a few sizes.
    if (sort.rows > 1 || sort.count <= group * 4)
        items =
            std::min(items, round_up(divide_up(sort.count, group * divide_up(sort.count, group * items)), 4));
    const KernelPtr sweep = sort.kernel(
        "sweep", true,
        format("#define GROUP {}\n#define ITEMS {}\n#define ALONE {:d}\n#define POSITION "
               "{}\n#define PATIENCE {}\n#define REVERSED {:d}\n#define TICKETS {:d}\n#define ROWS {:d}\n",
               group, items, alone, sort.count < tuning[settings::wide_positions_from] ? "uint" : "ulong",
               tuning[look_back_tuning::patience], tuning[look_back_tuning::reversed],
               starts_groups_apart(sort.context.info()), sort.rows > 1),
        {"runtime/cooperation.cl", "ops/group.cl", "ops/sort/sweep_gpu.cl"});
    if (alone) {
        Launch launch(sweep);
        launch.describe([&] { return sort.moving("all passes", sort.count); });
        return sort.add_arrays(launch)
            .arg(static_cast<std::uint32_t>(sort.count))
            .arg(sort.flip)
            .run(sort.rows, group);
    }

    // A status has 30 bits for its count, so a pass goes over a longer array in portions.
    const std::uint64_t tile = group * items;
    const std::uint64_t portion = round_up(std::min(tuning[sort_tuning::portion], sort.count), tile);
    const std::uint64_t table = sort.passes * sort.digits;
    sort.allocate_spares(sort.keys().size());
    // A table for each tile, and one for the ticket.
    const AnyView status = sort.array(ScalarType::uint32, (sort.rows * (portion / tile) + 1) * sort.digits);
    const AnyView starts =
        sort.array(ScalarType::uint64, (divide_up(sort.count, portion) + sort.rows) * table);
    const std::vector<std::uint8_t> needed = survey(sort, portion, starts);
    for (std::uint32_t pass = 0; pass < sort.passes; ++pass) {
        if (needed[pass] == 0) continue;
        for (std::uint64_t first = 0; first < sort.count; first += portion) {
            const std::uint64_t length = std::min(portion, sort.count - first);
            sort.context.queue().zero(sort.buffer(status), byte_range(status));
            Launch launch(sweep);
            launch.describe([&] { return sort.moving("sweep", length); });
            sort.add_arrays(launch, first)
                .arg(static_cast<std::uint32_t>(length))
                .arg(sort.flip)
                .arg(pass * sort.digit_bits);
            launch.arg(sort.buffer(status))
                .arg(sort.buffer(starts))
                .arg(first / portion * table + pass * sort.digits);
            sort.add_condition(launch).run(sort.rows * divide_up(length, tile), group);
        }
        sort.end_pass();
    }
}

void sort_on_cpu(Passes& sort) {
    const auto kernel = [&](const char* entry, int stage, bool streams = false) -> KernelPtr {
        return sort.kernel(entry, stage != 1,
                           format("#define STAGE {}\n#define STREAMS {:d}\n", stage, streams),
                           {"ops/sort/radix_cpu.cl"});
    };
    const std::uint64_t least = sort.tuning[sort_tuning::least_block];
    if (sort.rows > 1 || sort.count < 2 * least) {
        const std::uint64_t workers = std::min({sort.rows, divide_up(8 * sort.keys().size(), least),
                                                8 * std::uint64_t{sort.context.info().compute_units}});
        // Each has a spare row, on lines of the cache that are its own.
        const std::uint64_t spare = workers == 1 ? sort.count : round_up(sort.count, 64);
        sort.allocate_spares(workers * spare);
        Launch launch(kernel("sort_alone", 0));
        launch.describe([&] { return sort.moving("all passes", sort.count); });
        sort.add_arrays(launch).arg(sort.count).arg(sort.flip).arg(sort.rows).arg(spare);
        return launch.arg(sort.tuning[sort_tuning::short_row]).run(workers, 1);
    }
    sort.allocate_spares(sort.count);
    // A block's counts are in 32 bits.
    const std::uint64_t block = std::clamp<std::uint64_t>(
        divide_up(sort.count, 4UL * sort.context.info().compute_units), least, 1U << 31);
    const std::uint64_t blocks = divide_up(sort.count, block);
    const AnyView counts = sort.array(ScalarType::uint64, blocks * sort.digits);
    const AnyView findings = sort.array(ScalarType::uint64, 2 * blocks);
    const KernelPtr counter = kernel("count_block", 1);
    const KernelPtr mover = kernel(
        "move_block", 2,
        sort.count * (sort.key_bits / 8 + sort.value_bytes) >= sort.tuning[settings::stream_from_bytes]);
    const auto count_digits = [&](std::uint32_t shift) {
        Launch launch(counter);
        launch.describe([&] { return sort.reading("count", sort.count); });
        add_array(launch, sort.keys(), Use::read, sort.name)
            .arg(sort.count)
            .arg(sort.flip)
            .arg(shift)
            .arg(block);
        launch.arg(sort.buffer(counts)).arg(sort.buffer(findings)).run(blocks, 1);
    };
    {
        const PrivateWrite private_write;
        count_digits(0);
    }
    std::uint64_t varying_bits = 0;
    bool is_sorted = true;
    const std::vector<std::uint64_t> found = View<const std::uint64_t>(findings).to_vector();
    for (std::size_t i = 0; i < found.size(); i += 2) {
        varying_bits |= found[i];
        is_sorted = is_sorted && found[i + 1] != 0;
    }
    if (is_sorted) return;
    for (std::uint32_t shift = 0; shift < sort.key_bits; shift += sort.digit_bits) {
        if ((varying_bits >> shift) % sort.digits == 0) continue;
        if (shift != 0) count_digits(shift);
        Launch launch(mover);
        launch.describe([&] { return sort.moving("sweep", sort.count); });
        sort.add_arrays(launch)
            .arg(sort.count)
            .arg(sort.flip)
            .arg(shift)
            .arg(block)
            .arg(sort.buffer(counts))
            .run(blocks, 1);
        sort.end_pass();
    }
}

}  // namespace

void radix_sort_if(std::string_view operation, const AnyView& keys, const AnyView& values, cl_mem flags,
                   std::uint32_t which) {
    const Context& context = storage_of(keys, operation).context();
    const TuningScope scope(context.tuned(sort_tuning::family, keys.size()));
    Passes sort(operation, keys, &values, Order::ascending, context.tuning()[sort_tuning::group_size]);
    sort.flags = flags;
    sort.flag = which;
    sort_on_gpu(sort);
    sort.finish();
}

void radix_sort(std::string_view operation, const AnyView& keys, const AnyView* values, Order order) {
    // The keys decide which passes run.
    if (Recording* recording = Recording::current()) {
        const auto again = [=](std::span<const AnyView> views, auto) {
            radix_sort(operation, views[0], views.size() > 1 ? &views[1] : nullptr, order);
        };
        return recording->repeat(values != nullptr ? std::vector{keys, *values} : std::vector{keys}, {},
                                 again);
    }
    const Context& context = storage_of(keys, operation).context();
    const TuningScope scope(context.tuned(sort_tuning::family, keys.size()));
    const Tuning& tuning = context.tuning();
    const std::uint64_t length = row_length(keys.shape());
    if (length < keys.size() && (length >= tuning[sort_tuning::long_row] ||
                                 (tuning.gpu_shape && length > tuning[sort_tuning::portion]))) {
        for (std::uint64_t first = 0; first < keys.size(); first += length) {
            const auto row_of = [&](const AnyView& all) {
                return all.reshape(-1).slice(first, first + length);
            };
            const AnyView own_values = values != nullptr ? row_of(*values) : AnyView();
            radix_sort(operation, row_of(keys), values != nullptr ? &own_values : nullptr, order);
        }
        return;
    }
    // The tables of a large group would cost more than the items of a row of some hundreds.
    std::uint64_t group = tuning[sort_tuning::group_size];
    if (length < keys.size() && length > tuning[sort_tuning::short_row])
        group = std::min(group, std::max<std::uint64_t>(
                                    std::bit_floor(length * 3 / 2) / tuning[sort_tuning::row_items], 32));
    Passes sort(operation, keys, values, order, group);
    sort.tuning.gpu_shape ? sort_on_gpu(sort) : sort_on_cpu(sort);
    sort.finish();
}

}  // namespace clave::detail
