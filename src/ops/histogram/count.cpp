#include "ops/histogram/count.hpp"

#include "core/embedded.hpp"
#include "core/math.hpp"
#include "ops/histogram/tuning.hpp"
#include "ops/operands.hpp"
#include "ops/sequence.hpp"
#include "runtime/settings.hpp"
#include "types/types.hpp"

#include <fmt/format.h>

namespace clave::detail {
namespace {

/// Copies of the counters pay only while they fit a core's first cache.
constexpr std::uint64_t most_copied_bytes = 48 << 10;
/// Keeps a group's counters, which have 32 bits, from overflowing.
constexpr std::uint64_t most_items_per_group = std::uint64_t{1} << 31;

/// How a count is divided, and what a group keeps in local memory.
struct Division {
    std::uint64_t groups = 1;
    std::uint64_t counter_bytes = 0;  ///< none where the bins do not fit
    std::uint32_t copy_bits = 0;
    std::uint64_t table_bytes = 0;  ///< of edges; none where each is worked out as it is needed
};

Division divide(const Context& context, const Binning& binning, const Sequence& sequence) {
    const Tuning& tuning = context.tuning();
    const std::uint64_t count = sequence.count();
    const std::uint64_t slots = std::uint64_t{binning.bins} + 1;  // one for the items that do not count
    std::uint64_t room = settings::declared_local_bytes(tuning, context.info());

    Division division;
    if (4 * slots <= room) division.counter_bytes = 4 * slots;
    const std::uint64_t table_bytes = slots * binning.first.dtype().size();
    if (binning.rule != Binning::Rule::shift && division.counter_bytes != 0 &&
        division.counter_bytes + table_bytes <= room) {
        division.table_bytes = table_bytes;
        room -= table_bytes;
    }

    const std::uint64_t units = context.info().compute_units;
    const std::uint64_t tile =
        tuning[histogram_tuning::group_size] * tuning[histogram_tuning::in_flight] * sequence.lanes();
    // A group has to outweigh clearing its counters and adding them to the result.
    const std::uint64_t least_run =
        std::max(tuning.gpu_shape ? tile : divide_up(tuning[histogram_tuning::one_group_items], 2),
                 division.counter_bytes * (tuning.gpu_shape ? 1 : 8));
    // Without counters, each of a CPU's groups reads every item, so more groups than cores only add work.
    const bool owns_bins = !tuning.gpu_shape && division.counter_bytes == 0;
    if (count > tuning[histogram_tuning::one_group_items] ||
        (tuning.gpu_shape && division.counter_bytes == 0)) {
        division.groups = std::min(divide_up(count, least_run),
                                   owns_bins ? units : units * tuning[histogram_tuning::groups_per_unit]);
    }
    if (!owns_bins) division.groups = std::max(division.groups, divide_up(count, most_items_per_group));

    // A counter's copies are worth clearing only if a group has more items than that takes.
    room = std::min({room, most_copied_bytes, count / division.groups});
    while (division.counter_bytes != 0 && 2 * division.counter_bytes <= room &&
           (2U << division.copy_bits) <= tuning[histogram_tuning::copies]) {
        division.counter_bytes *= 2;
        ++division.copy_bits;
    }
    return division;
}

KernelPtr kernel_of(const Context& context, const Sequence& sequence, const Binning& binning,
                    const Division& division, DType given) {
    std::string key;
    add_bytes(key, binning.rule, binning.edges, given.scalar(), division.counter_bytes != 0,
              division.table_bytes != 0);
    return sequence.kernel(key, "clave_count", [&] {
        const Tuning& tuning = context.tuning();
        const DType item = binning.first.dtype();
        const bool is_simple = binning.rule == Binning::Rule::shift ||
                               (binning.rule == Binning::Rule::nearest && division.table_bytes != 0);
        return fmt::format(
            "#define RULE {}\n#define EDGES {}\n#define ITEM {}\n#define ITEM_BITS {}\n#define IS_FLOAT "
            "{:d}\n"
            "#define GIVEN_TYPE {}\n#define GIVEN_IS_FLOAT {:d}\n#define HAS_DOUBLE {:d}\n"
            "#define HAS_COUNTERS {:d}\n#define HAS_TABLE {:d}\n#define GROUP {}\n#define IN_FLIGHT "
            "{}\n{}{}{}",
            static_cast<int>(binning.rule), static_cast<int>(binning.edges), type_name(item, 1),
            8 * item.size(), item.is_float(), type_name(given, 1), given.is_float(),
            item == ScalarType::float64 || (context.info().has_double && tuning[settings::portable] == 0),
            division.counter_bytes != 0, division.table_bytes != 0, tuning[histogram_tuning::group_size],
            is_simple ? tuning[histogram_tuning::in_flight] : 1, embedded("ops/histogram/edges.cl"),
            embedded("ops/histogram/bins.cl"),
            embedded(tuning.gpu_shape ? "ops/histogram/count_gpu.cl" : "ops/histogram/count_cpu.cl"));
    });
}

void add_number(Launch& launch, const Number& number) { launch.bytes(number.data(), number.dtype().size()); }

/// Passes the arguments for BIN_PARAMETERS.
void add_binning(Launch& launch, const Binning& binning, const AnyView& edges, std::string_view operation) {
    launch.arg(binning.bins);
    if (binning.edges == Binning::Edges::given) {
        add_array(launch, edges, Use::read, operation).arg(Access::layout(edges).strides[0]);
    } else {
        for (const std::uint64_t word : binning.words) launch.arg(word);
    }
    add_number(launch, binning.first);
    add_number(launch, binning.last);
    launch.arg(binning.first_bin).arg(binning.last_bin);
    const bool is_double = binning.first.dtype() == ScalarType::float64;
    add_number(launch, round_to(binning.scale, is_double ? ScalarType::float64 : ScalarType::float32));
    launch.arg(binning.offset).arg(binning.margin).arg(binning.reach);
}

}  // namespace

void count_into(std::string_view operation, const AnyView& counts, const AnyExpr& values,
                const Binning& binning, const CountOptions& options) {
    if (values.shape().size() == 0 || binning.counts_nothing) return counts.assign(0);
    Storage& storage = storage_of(counts, operation);
    Context& context = storage.context();
    const TuningScope scope(context.tuned(histogram_tuning::family, values.shape().size()));
    const Tuning& tuning = context.tuning();
    const std::uint64_t lanes =
        tuning.gpu_shape ? tuning[histogram_tuning::vector_bytes] / values.dtype().size() : 16;
    const Sequence sequence(operation, storage.device(), values.shape(), {{"value", values}},
                            static_cast<int>(std::clamp<std::uint64_t>(lanes, 1, 16)));
    const Division division = divide(context, binning, sequence);

    Launch launch(kernel_of(context, sequence, binning, division, options.edges.dtype()));
    sequence.add_arguments(launch);
    add_binning(launch, binning, options.edges, operation);
    add_array(launch, counts, Use::write, operation);
    if (options.outside != nullptr) {
        options.outside->add_arguments(launch);
    } else {
        launch.arg(cl_mem()).arg(std::uint64_t{0});
    }
    launch.arg(division.copy_bits);
    for (const std::uint64_t bytes : {division.counter_bytes, division.table_bytes}) {
        if (bytes != 0) launch.bytes(nullptr, bytes);
    }

    const StepwiseWrite stepwise;
    // A lone group with counters stores its counts, and so does a CPU's group that owns bins.
    if (division.counter_bytes != 0 ? division.groups > 1 : tuning.gpu_shape)
        context.queue().zero(storage.buffer(operation, Use::write), byte_range(counts));
    launch.describe([&] { return sequence.work(bytes_of(counts)); });
    launch.run(division.groups, tuning.gpu_shape ? tuning[histogram_tuning::group_size] : 1);
}

}  // namespace clave::detail
