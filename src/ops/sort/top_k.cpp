// The first k of each row's sorted order. Each chunk of a row gives its own first k, again and again until
// few candidates are left, and those are sorted.

#include <clave/compute.hpp>
#include <clave/indexing.hpp>
#include <clave/select.hpp>

#include "core/layout.hpp"
#include "core/math.hpp"
#include "evaluate/evaluate.hpp"
#include "ops/checks.hpp"
#include "ops/operands.hpp"
#include "ops/sort/digits.hpp"
#include "ops/sort/sort.hpp"
#include "ops/sort/tuning.hpp"
#include "registry/entry.hpp"
#include "runtime/settings.hpp"

#include <fmt/format.h>

#include <bit>

namespace clave {
namespace detail {
namespace {

constexpr std::string_view top_k_name = "top_k";

/// Contiguous rows of keys and their positions. Keys that are still in their first places have no positions.
struct Candidates {
    AnyView keys;
    AnyView positions{};
};

struct Tile {
    std::uint64_t group;
    std::uint64_t items;  ///< for each work-item
};

/// A GPU's chunk is no larger than a row needs. For a large `k` it grows as far as local memory allows.
Tile tile_for(Context& context, DType dtype, std::uint64_t length, std::uint64_t k) {
    const Tuning& tuning = context.tuning();
    const auto fits = [&](const Tile& tile, std::uint64_t local_bytes) {
        const std::uint64_t keys = tile.group * tile.items;
        // The kernel counts in 16 bits.
        return keys <= 32768 && keys / 2 < length &&
               keys * std::max<std::uint64_t>(dtype.size(), 4) * 33 / 32 + 8 * tile.group + 16 <= local_bytes;
    };
    Tile tile{tuning[sort_tuning::group_size], tuning[sort_tuning::choice_items]};
    while (tile.items > 1 && !fits(tile, tuning[settings::local_bytes])) tile.items /= 2;
    while (4 * k > tile.group * tile.items && context.ptx_level() != 0 &&
           2 * tile.group <= largest_work_group(context.info()) &&
           fits({2 * tile.group, tile.items}, context.most_local_bytes()))
        tile.group *= 2;
    return tile;
}

/// Fewer candidates, which still have the first `k` of each row; nothing where sorting all is quicker.
std::optional<Candidates> narrowed(const Candidates& all, std::uint64_t k, Order order, DType position_type) {
    const Device device = all.keys.device();
    const Shape& shape = all.keys.shape();
    const std::uint64_t length = row_length(shape);
    const std::uint64_t rows = shape.size() / length;
    Context& context = context_of(device, top_k_name);
    const TuningScope scope(context.tuned(sort_tuning::family, shape.size()));
    const Tuning& tuning = context.tuning();

    const auto [group, items] = tuning.gpu_shape ? tile_for(context, all.keys.dtype(), length, k)
                                                 : Tile{1, tuning[sort_tuning::choice_items]};
    const std::uint64_t chunks = divide_up(length, group * items);
    if (!has_digits(all.keys.dtype()) || length < group / 2 ||
        k * tuning[sort_tuning::least_choice] > length / chunks)
        return std::nullopt;

    const Shape fewer = with_extent(shape, shape.rank() - 1, chunks * k);
    Candidates chosen{AnyArray::uninitialized(device, all.keys.dtype(), fewer),
                      AnyArray::uninitialized(device, position_type, fewer)};
    const Digits digits(top_k_name, all.keys, &chosen.positions, order, group);
    Launch launch(
        tuning.gpu_shape
            ? digits.kernel(
                  "choose", true, fmt::format("#define GROUP {}\n#define ITEMS {}\n", group, items),
                  {"runtime/cooperation.cl", "ops/group.cl", "ops/sort/choose.cl", "ops/sort/choose_gpu.cl"})
            : digits.kernel("choose", true, "", {"ops/sort/choose.cl", "ops/sort/choose_cpu.cl"}));
    launch.describe([&] {
        return Work{step_title(top_k_name, "choose"),
                    bytes_of(all.keys) + bytes_of(chosen.keys) + bytes_of(chosen.positions)};
    });
    const bool has_positions = all.positions.size() != 0;
    add_array(launch, all.keys, Use::read, top_k_name);
    add_output(launch, chosen.keys, top_k_name);
    add_array(launch, has_positions ? all.positions : all.keys, Use::read,
              top_k_name);  // never a null buffer
    add_output(launch, chosen.positions, top_k_name);
    launch.arg(length).arg(digits.flip).arg(chunks);
    launch.arg(static_cast<std::uint32_t>(k)).arg(static_cast<std::uint32_t>(has_positions));
    launch.run(rows * chunks, group);
    return chosen;
}

/// For a `k` too large for chunks: the items of a long vector that are no later than one which a sample puts
/// a little past place `k`. It waits for the device, and gives nothing if they prove too few.
std::optional<Candidates> within_sampled_bound(const AnyView& keys, std::uint64_t k, Order order) {
    constexpr std::uint64_t step = 61;  // a prime, since data has periods
    const AnyView items = keys.reshape(-1);
    const AnyView sample = items.slice(0, items.size(), step).clone();
    sort(sample, order);
    const std::uint64_t place = std::min(k / step * 5 / 4 + 64, sample.size() - 1);
    const AnyExpr is_kept = AnyExpr::call(order == Order::ascending ? "less_equal" : "greater_equal",
                                          {items, sample.slice(place, place + 1)});
    const AnyView positions = compress(is_kept, positions_in_rows(keys.device(), items.shape()));
    if (positions.size() < k) return std::nullopt;
    const Shape shape = with_extent(keys.shape(), keys.shape().rank() - 1, positions.size());
    return Candidates{gather(AnyExpr(items), AnyExpr(positions)).view().reshape(shape),
                      positions.reshape(shape)};
}

void write_top(const AnyView& rows, Order order, const AnyView& values, const AnyView& indices) {
    // The keys may decide what is launched.
    if (Recording* recording = Recording::current()) {
        const auto again = [order](std::span<const AnyView> views, auto) {
            write_top(views[0], order, views[1], views[2]);
        };
        return recording->repeat({rows.as_const(), values, indices}, {}, again);
    }
    const std::uint64_t k = row_length(values.shape());
    const AnyExpr positions = positions_in_rows(rows.device(), rows.shape());
    Candidates left{rows.is_contiguous() ? rows : rows.clone().view()};
    while (std::optional<Candidates> fewer = narrowed(left, k, order, positions.dtype()))
        left = std::move(*fewer);
    const std::uint64_t sample_from =
        context_of(rows.device(), top_k_name).tuning()[sort_tuning::sample_from];
    if (left.positions.size() == 0 && values.size() == k && rows.size() >= std::max(sample_from, 4 * k))
        left = within_sampled_bound(left.keys, k, order).value_or(left);
    if (left.positions.size() == 0) left = {left.keys.clone(), AnyArray(positions)};
    sort_rows(top_k_name, left.keys, left.positions, order);
    values.assign(left.keys.slice(0, k, 1, Axis{-1}));
    indices.assign(AnyExpr(left.positions.slice(0, k, 1, Axis{-1})).cast(ScalarType::int64));
}

/// The values and the indices, as expressions.
std::vector<AnyExpr> top_items(const AnyExpr& values, std::int64_t k, const std::optional<Axis>& axis,
                               Order order) {
    require_array(top_k_name, values);
    require_numbers(top_k_name, values);
    const Axis along{axis ? axis_in(values.shape(), *axis, top_k_name) : 0};
    const AnyExpr rows = axis ? turned(values, along) : values.reshape(values.shape().size());
    const std::uint64_t length = row_length(rows.shape());
    if (k < 0 || static_cast<std::uint64_t>(k) > length)
        fail("top_k: k is {}, and must be from 0 to the {} items that it chooses among", k, length);
    const Shape shape = with_extent(rows.shape(), rows.shape().rank() - 1, k);
    Call call{.name = top_k_name,
              .results = {{values.dtype(), shape}, {ScalarType::int64, shape}},
              .run =
                  [order](auto operands, auto results) {
                      write_top(view_of(operands[0], top_k_name), order, results[0], results[1]);
                  },
              .writes_strided = true,
              .may_fail_late = true,
              .splits = splits_by_rows(shape)};
    std::vector<AnyExpr> results = call_results(std::move(call), {&rows, 1});
    for (AnyExpr& result : results) result = turned(result, along);
    return results;
}

TopK<AnyArray> stored_top(std::vector<AnyExpr> results) {
    std::vector<AnyArray> both = compute(std::move(results));
    return {std::move(both[0]), Array<std::int64_t>(std::move(both[1]))};
}

const Entry top_k_entry(
    {top_k_name, "values, k, axis=None, *, largest=True, out_values=None, out_indices=None",
     "The `k` largest or smallest numbers along an axis, in sorted order, and their positions.\n\n"
     "Ties go to the first position, and NaN comes last. Without an axis, all items are one line."},
    [](Arguments& given) -> Results {
        const std::vector<AnyExpr> both =
            top_items(given.array("values"), given.integer("k"), axis_among(given),
                      given.flag("largest") ? Order::descending : Order::ascending);
        if (given.has("out_values") != given.has("out_indices"))
            fail("top_k: give outputs for both the values and the indices, or for neither");
        return {both[0], both[1]};
    });

}  // namespace
}  // namespace detail

TopK<AnyArray> top_k(const AnyExpr& values, Index k, Order order) {
    return detail::stored_top(detail::top_items(values, k.value(), {}, order));
}

TopK<AnyArray> top_k(const AnyExpr& values, Index k, Axis axis, Order order) {
    return detail::stored_top(detail::top_items(values, k.value(), axis, order));
}

}  // namespace clave
