#include "ops/convolve/direct.hpp"

#include "core/embedded.hpp"
#include "core/math.hpp"
#include "evaluate/evaluate.hpp"
#include "ops/callbacks.hpp"
#include "ops/convolve/tuning.hpp"
#include "ops/operands.hpp"
#include "ops/reindex/positions.hpp"
#include "runtime/settings.hpp"

#include <fmt/format.h>

#include <bit>

namespace clave::detail {
namespace {

std::uint64_t volume_of(const Box& box) { return box[0] * box[1] * box[2]; }

/// The last `rank` extents, after ones.
Box box_of(const Shape& shape, int rank) {
    Box box{1, 1, 1};
    std::copy(shape.end() - std::min(rank, shape.rank()), shape.end(),
              box.end() - std::min(rank, shape.rank()));
    return box;
}

/// The results that a group takes, the items that it reads for them, and the vectors that a work-item adds up
/// at once.
struct Tile {
    Box results;
    Box items;
    Box strip;
};

/// Windows that are deep too share more reads, which pays a GPU for twice the tile and the registers.
std::uint64_t growth_for(const Tuning& tuning, const Box& weights) {
    return tuning.gpu_shape && weights[0] > 1 ? 2 : 1;
}

/// Nothing if the weights are too many for tiles.
std::optional<Tile> tile_for(const Context& context, const Box& results, const Box& weights, DType dtype,
                             int lanes) {
    const Tuning& tuning = context.tuning();
    if (volume_of(weights) > tuning[convolve_tuning::most_weights]) return std::nullopt;
    const std::uint64_t strip = tuning[convolve_tuning::strip];
    const std::uint64_t deep = weights[0] > 1 ? tuning[convolve_tuning::strip_depth] : 1;
    const bool is_a_row = results[0] * results[1] * weights[0] * weights[1] == 1;
    for (std::uint64_t count = tuning[convolve_tuning::tile_items] * growth_for(tuning, weights);
         count >= strip * deep * lanes; count /= 2) {
        Box box{1, 1, count};
        if (!is_a_row) {
            const std::uint64_t wide =
                std::min(std::bit_ceil(results[2]), tuning[convolve_tuning::tile_width]);
            box[2] = std::clamp<std::uint64_t>(wide, lanes, count / strip / deep);
            // The rest is near a square where windows overlap along z.
            const std::uint64_t rest = count / box[2];
            const std::uint64_t high = weights[0] > 1 ? std::uint64_t{1} << std::bit_width(rest) / 2 : rest;
            box[1] = std::clamp(std::min(high, std::bit_ceil(results[1])), strip, rest / deep);
            box[0] = std::clamp(std::bit_ceil(results[0]), deep, rest / box[1]);
        }
        const Box items{box[0] + weights[0] - 1, box[1] + weights[1] - 1,
                        round_up(box[2] + weights[2] - 1, lanes)};
        if (volume_of(items) * dtype.size() <= settings::declared_local_bytes(tuning, context.info()))
            return Tile{box, items, is_a_row ? Box{1, 1, strip} : Box{deep, strip, 1}};
    }
    return std::nullopt;
}

std::string box_macros(std::string_view name, const Box& box) {
    return fmt::format("#define {0}_Z {1}\n#define {0}_Y {2}\n#define {0}_X {3}\n", name, box[0], box[1],
                       box[2]);
}

/// The types and `clave_add_product`, for one item and for a vector.
std::string arithmetic_for(DType dtype, int lanes, int rank) {
    const auto function = [dtype](std::string_view kind, int count) {
        const std::string product = dtype.is_complex()
                                        ? operation_code(find_function("multiply"), dtype, count, {"a", "b"})
                                        : "a * b";
        return fmt::format(
            "typedef {0} clave_{1};\n"
            "ALWAYS_INLINE {0} clave_add_{1}_product(const {0} a, const {2} weight, const {0} sum) {{\n"
            "    const {0} b = {3};\n    return {4};\n}}\n",
            type_name(dtype, count), kind, type_name(dtype, 1), splat(dtype, count, "weight"),
            dtype.is_float() ? "fma(a, b, sum)" : product + " + sum");
    };
    const int parts = dtype.is_complex() ? 2 : 1;
    return fmt::format(
        "{}{}#define PART {}\n#define IS_INEXACT {:d}\n#define PARTS_IN_ITEM {}\n#define PARTS_IN_VECTOR "
        "{}\n#define PLACE(z, y, x) {}\n",
        function("item", 1), function("vector", lanes), type_name(part_type(dtype.scalar()), 1),
        dtype.is_inexact(), parts, parts * lanes, std::array{"x", "y, x", "z, y, x"}.at(rank - 1));
}

void add_box(Launch& launch, const Box& box) {
    for (const std::uint64_t extent : box) launch.arg(extent);
}

void run_sums(std::string_view name, const Windows& windows, std::span<const AnyExpr> operands,
              const auto& output) {
    const AnyExpr& items = operands[0];
    const DType dtype = items.dtype();
    const Context& context = context_of(items.device(), name);
    const Tuning& tuning = context.tuning();
    AnyView weights = view_of(operands[1], name);
    const bool is_reversed = !weights.is_contiguous() && is_dense(flipped(Access::layout(weights), {}));
    if (!weights.is_contiguous() && !is_reversed) weights = weights.clone();
    const bool has_estimate = operands.size() > 2;

    // Short rows share a tile with the next ones.
    const int rank = std::min(items.shape().rank(), std::max(weights.shape().rank(), 2));
    AxisList axes;
    for (int axis = items.shape().rank() - rank; axis < items.shape().rank(); ++axis) axes.push_back(axis);
    Callback store = Callback::writing(output, axes);
    const Box results = box_of(store.body.shape, rank);
    const Box window = box_of(weights.shape(), rank);
    const std::uint64_t count = store.body.count;
    const Shape boxes(count / volume_of(results), results[0], results[1], results[2]);
    const AnyView estimate = has_estimate ? view_of(operands[2].reshape(boxes), name) : weights;
    Callback load = Callback::computing(name, items, axes, store);
    const int lanes = tuning.gpu_shape ? 1 : static_cast<int>(64 / dtype.size());
    const std::optional<Tile> tile =
        has_estimate ? std::nullopt : tile_for(context, results, window, dtype, lanes);
    load.walk(false);
    store.walk(false);
    const Callbacks callbacks(name, items.device(), std::move(load), std::move(store), tile ? lanes : 1);

    const std::uint64_t group = tuning[convolve_tuning::group_size];
    const std::uint64_t run = tuning.gpu_shape ? 1 : 64;
    const bool is_narrow =
        std::max({items.shape().size(), count, weights.size()}) < tuning[settings::wide_positions_from] / 8;
    const std::string macros = fmt::format(
        "#define POSITION {}\n#define GROUP {}\n#define RANK {}\n#define BOUNDARY {}\n#define WEIGHT_STEP "
        "{}\n{}",
        is_narrow ? "int" : "long", group, rank, static_cast<int>(windows.boundary), is_reversed ? -1 : 1,
        tile ? box_macros("STRIP", tile->strip) + box_macros("WINDOW", window) +
                   box_macros("TILE", tile->results) + box_macros("READ", tile->items)
             : fmt::format("#define RUN {}\n#define HAS_ESTIMATE {:d}\n", run, has_estimate));
    Extras extras;
    if (dtype.is_complex())
        extras.operations.push_back({&find_function("multiply"), dtype, callbacks.width()});
    const auto source = [&] {
        return fmt::format("{}{}{}{}", macros, arithmetic_for(dtype, callbacks.width(), rank),
                           embedded("ops/convolve/boundary.cl"),
                           embedded(tile ? "ops/convolve/tiles.cl" : "ops/convolve/windows.cl"));
    };
    const std::uint64_t registers = std::min<std::uint64_t>(
        tuning[convolve_tuning::registers] * growth_for(tuning, window) * dtype.size() / 4, 255);
    Launch launch(callbacks.kernel(macros, "clave_convolve", source, extras, tile ? registers : 0));
    launch.describe([&] { return callbacks.work(); });
    callbacks.add_arguments(launch);
    add_array(launch, weights, Use::read, name);
    for (const Box& box : {results, box_of(items.shape(), rank), windows.before}) add_box(launch, box);
    if (tile) {
        std::uint64_t tiles = boxes[0];
        for (std::size_t i = 0; i < results.size(); ++i)
            tiles *= divide_up(results.at(i), tile->results.at(i));
        return launch.run(tiles, group);
    }
    add_box(launch, window);
    add_array(launch, estimate, Use::read, name).arg(count);
    for (const std::int64_t stride : std::span(Access::layout(estimate).strides, 4)) launch.arg(stride);
    launch.run(divide_up(count, group * run), group);
}

}  // namespace

AnyExpr window_sums(std::string_view name, const AnyExpr& items, const AnyExpr& weights,
                    const Windows& windows, const std::optional<AnyExpr>& estimate) {
    Call call{.name = name,
              .results = {{items.dtype(), windows.shape}},
              .run = [=](auto operands, auto results) { run_sums(name, windows, operands, results[0]); },
              .fuses = true,
              .writes_strided = true,
              .run_with_epilogue =
                  [=](auto operands, const Body& epilogue) { run_sums(name, windows, operands, epilogue); }};
    for (int axis = 0; axis < items.shape().rank() - weights.shape().rank(); ++axis)
        call.splits.push_back({{axis, Split::whole, axis}, axis});
    std::vector operands{items, weights};
    if (estimate) operands.push_back(*estimate);
    return call_results(std::move(call), operands)[0];
}

}  // namespace clave::detail
