// A least-significant-digit radix sort, between the user's arrays and one spare copy of them.

#include "core/embedded.hpp"
#include "core/math.hpp"
#include "ops/operands.hpp"
#include "ops/scan/tuning.hpp"
#include "ops/sort/sort.hpp"
#include "ops/sort/tuning.hpp"
#include "runtime/settings.hpp"
#include "tuning/mesa.hpp"
#include "types/types.hpp"

#include <fmt/format.h>

#include <bit>
#include <vector>

namespace clave::detail {
namespace {

using fmt::format;

/// What both shapes share: the arrays, which change sides after each pass, and the kernels' common start.
class Passes {
public:
    Passes(std::string_view operation, const AnyView& keys, const AnyView* values, Order order)
        : name(operation),
          context(storage_of(keys, operation).context()),
          tuning(context.tuning()),
          count(keys.size()),
          key_bits(8 * keys.dtype().size()),
          digit_bits(tuning.gpu_shape ? std::min(std::countr_zero(tuning[sort_tuning::group_size]), 8) : 8),
          digits(std::uint64_t{1} << digit_bits),
          passes(divide_up(key_bits, digit_bits)),
          flip((keys.dtype().is_signed() ? std::uint64_t{1} << (key_bits - 1) : 0) ^
               (order == Order::descending ? UINT64_MAX >> (64 - key_bits) : 0)) {
        from_.push_back(keys);
        if (values != nullptr) from_.push_back(*values);
        to_ = from_;
    }

    const AnyView& keys() const { return from_[0]; }
    std::uint64_t value_bytes() const { return from_.size() > 1 ? from_[1].dtype().size() : 0; }

    /// Without this, a pass works in place.
    void allocate_spares() {
        for (AnyView& spare : to_) spare = array(spare.dtype(), count);
    }
    AnyView array(DType dtype, std::uint64_t size) const {
        return AnyArray::uninitialized(keys().device(), dtype, size);
    }
    cl_mem buffer(const AnyView& view) const { return storage_of(view, name).buffer(name, Use::write); }

    /// `defines` is all that varies beside the types.
    KernelPtr kernel(const char* entry, bool moves_values, const std::string& defines,
                     std::initializer_list<std::string_view> files) const {
        const DType dtype = keys().dtype();
        const auto unsigned_name = [](std::size_t bytes) { return opencl_name(integer_type(bytes, false)); };
        std::string head = format(
            "#define KEY {}\n#define KEY_BITS {}\n#define DIGIT_BITS {}\n#define IS_FLOAT {:d}\n#define "
            "IS_BOOL {:d}\n{}",
            unsigned_name(dtype.size()), key_bits, digit_bits, dtype.is_float(), dtype == ScalarType::boolean,
            defines);
        if (moves_values && value_bytes() != 0)
            head += format("#define VALUE {}\n", unsigned_name(value_bytes()));
        const auto text = [&] {
            std::string source = head + std::string(embedded("ops/sort/digits.cl"));
            for (const std::string_view file : files) source += embedded(file);
            return source;
        };
        return context.builtin(head, entry, text, 0, [this] { return std::string(name); });
    }

    /// For a trace of a kernel that reads so many keys, or moves them with their values.
    Work reading(std::string_view step, std::uint64_t items) const {
        return {step_title(name, step), items * key_bits / 8};
    }
    Work moving(std::string_view step, std::uint64_t items) const {
        return {step_title(name, step), 2 * items * (key_bits / 8 + value_bytes())};
    }

    /// Passes PASS_PARAMETERS, for the items from `first` on.
    Launch& add_arrays(Launch& launch, std::uint64_t first = 0) const {
        for (std::size_t i = 0; i < from_.size(); ++i) {
            launch.arg(buffer(from_[i])).arg(offset_of(from_[i]) + first);
            add_array(launch, to_[i], Use::write, name);
        }
        return launch;
    }

    void end_pass() {
        from_.swap(to_);
        is_swapped_ = !is_swapped_;
    }
    void finish() const {
        for (std::size_t i = 0; is_swapped_ && i < from_.size(); ++i) to_[i].assign(from_[i]);
    }

    const std::string_view name;
    Context& context;
    const Tuning& tuning;
    const std::uint64_t count;
    const std::uint64_t key_bits;
    const std::uint32_t digit_bits;
    const std::uint64_t digits;
    const std::uint64_t passes;
    const std::uint64_t flip;

private:
    std::vector<AnyView> from_;
    std::vector<AnyView> to_;
    bool is_swapped_ = false;
};

/// As many items a work-item as are wanted and as local memory holds.
std::uint64_t items_each(const Passes& sort) {
    const Tuning& tuning = sort.tuning;
    const std::uint64_t widest = std::max(sort.key_bits / 8, sort.value_bytes());
    const bool has_masks = sort.context.ptx_level() == 0 || tuning[sort_tuning::group_size] < 32;
    const std::uint64_t tables = divide_up(tuning[sort_tuning::group_size], 32) * (has_masks ? 2 : 1) + 2;
    const std::uint64_t fixed = 4 * (tables * sort.digits + tuning[sort_tuning::group_size]) + 64;
    const std::uint64_t room =
        (tuning[settings::local_bytes] - std::min(fixed, tuning[settings::local_bytes])) / widest /
        tuning[sort_tuning::group_size];
    return std::max<std::uint64_t>(std::min(room, sort.value_bytes() != 0 ? tuning[sort_tuning::pair_items]
                                                                          : tuning[sort_tuning::items]),
                                   1);
}

/// Counts every pass's digits, and fills the first portion's `starts`. Gives which passes must run.
std::vector<std::uint8_t> survey(const Passes& sort, std::uint64_t portion, const AnyView& starts) {
    const PrivateWrite private_write;
    const std::uint64_t group = sort.tuning[sort_tuning::group_size];
    const std::uint64_t portions = divide_up(sort.count, portion);
    const AnyView counts = sort.array(ScalarType::uint32, portions * sort.passes * sort.digits);
    const AnyView moves = sort.array(ScalarType::uint8, sort.passes);
    const auto kernel = [&](const char* entry, bool surveys) -> KernelPtr {
        return sort.kernel(entry, false, format("#define GROUP {}\n#define SURVEY {:d}\n", group, surveys),
                           {"ops/sort/survey_gpu.cl"});
    };
    sort.context.queue().zero(sort.buffer(counts), byte_range(counts));
    for (std::uint64_t first = 0; first < sort.count; first += portion) {
        const std::uint64_t length = std::min(portion, sort.count - first);
        Launch launch(kernel("survey", true));
        launch.describe([&] { return sort.reading("survey", length); });
        add_array(launch, sort.keys().slice(first, first + length), Use::read, sort.name);
        launch.arg(static_cast<std::uint32_t>(length))
            .arg(sort.flip)
            .arg(sort.buffer(counts))
            .arg(first / portion * sort.passes * sort.digits);
        launch.run(
            std::min<std::uint64_t>(divide_up(length, 16 * group), 8UL * sort.context.info().compute_units),
            group);
    }
    Launch(kernel("starts", false))
        .describe([&] { return Work{step_title(sort.name, "starts")}; })
        .arg(sort.buffer(counts))
        .arg(static_cast<std::uint32_t>(portions))
        .arg(sort.count)
        .arg(sort.buffer(starts))
        .arg(sort.buffer(moves))
        .run(sort.passes, sort.digits);

    // Asking costs a wait, which only a long pass repays.
    std::vector<std::uint8_t> needed(sort.passes, 1);
    if (sort.count >= sort.tuning[sort_tuning::skip_from])
        moves.copy_to(std::as_writable_bytes(std::span(needed)));
    return needed;
}

void sort_on_gpu(Passes& sort) {
    const Tuning& tuning = sort.tuning;
    const std::uint64_t group = tuning[sort_tuning::group_size];
    std::uint64_t items = items_each(sort);
    const bool alone = sort.count <= group * items;
    if (sort.count <= group * 4) items = std::min<std::uint64_t>(items, 4);
    const KernelPtr sweep = sort.kernel(
        "sweep", true,
        format("#define GROUP {}\n#define ITEMS {}\n#define ALONE {:d}\n#define POSITION "
               "{}\n#define PATIENCE {}\n#define REVERSED {:d}\n#define TICKETS {:d}\n",
               group, items, alone, sort.count < tuning[settings::wide_positions_from] ? "uint" : "ulong",
               tuning[look_back_tuning::patience], tuning[look_back_tuning::reversed],
               starts_groups_apart(sort.context.info())),
        {"runtime/cooperation.cl", "ops/group.cl", "ops/sort/sweep_gpu.cl"});
    if (alone) {
        Launch launch(sweep);
        launch.describe([&] { return sort.moving("all passes", sort.count); });
        return sort.add_arrays(launch)
            .arg(static_cast<std::uint32_t>(sort.count))
            .arg(sort.flip)
            .run(1, group);
    }

    // A status has 30 bits for its count, so a pass goes over a longer array in portions.
    const std::uint64_t tile = group * items;
    const std::uint64_t portion = round_up(std::min(tuning[sort_tuning::portion], sort.count), tile);
    const std::uint64_t table = sort.passes * sort.digits;
    sort.allocate_spares();
    // A row for each tile, and one for the ticket.
    const AnyView status = sort.array(ScalarType::uint32, (portion / tile + 1) * sort.digits);
    const AnyView starts = sort.array(ScalarType::uint64, (divide_up(sort.count, portion) + 1) * table);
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
            launch.run(divide_up(length, tile), group);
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
    sort.allocate_spares();
    const std::uint64_t least = sort.tuning[sort_tuning::least_block];
    if (sort.count < 2 * least) {
        Launch launch(kernel("sort_alone", 0));
        launch.describe([&] { return sort.moving("all passes", sort.count); });
        return sort.add_arrays(launch).arg(sort.count).arg(sort.flip).run(1, 1);
    }
    // A block's counts are in 32 bits.
    const std::uint64_t block = std::clamp<std::uint64_t>(
        divide_up(sort.count, 4UL * sort.context.info().compute_units), least, 1U << 31);
    const std::uint64_t blocks = divide_up(sort.count, block);
    const AnyView counts = sort.array(ScalarType::uint64, blocks * sort.digits);
    const AnyView findings = sort.array(ScalarType::uint64, 2 * blocks);
    const KernelPtr counter = kernel("count_block", 1);
    const KernelPtr mover = kernel(
        "move_block", 2,
        sort.count * (sort.key_bits / 8 + sort.value_bytes()) >= sort.tuning[settings::stream_from_bytes]);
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

void radix_sort(std::string_view operation, const AnyView& keys, const AnyView* values, Order order) {
    // The keys decide which passes run.
    if (Recording* recording = Recording::current()) {
        const auto again = [=](std::span<const AnyView> views, auto) {
            radix_sort(operation, views[0], views.size() > 1 ? &views[1] : nullptr, order);
        };
        return recording->repeat(values != nullptr ? std::vector{keys, *values} : std::vector{keys}, {},
                                 again);
    }
    const TuningScope scope(storage_of(keys, operation).context().tuned(sort_tuning::family, keys.size()));
    Passes sort(operation, keys, values, order);
    sort.tuning.gpu_shape ? sort_on_gpu(sort) : sort_on_cpu(sort);
    sort.finish();
}

}  // namespace clave::detail
