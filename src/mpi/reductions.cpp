// Reductions, histograms and scans: each rank works on its rows, and only totals travel.

#include <clave/histogram.hpp>
#include <clave/mpi/operations.hpp>

#include "core/layout.hpp"
#include "evaluate/rows.hpp"
#include "mpi/movement.hpp"
#include "ops/reduce/names.hpp"

namespace clave::detail {
namespace {

std::string_view name_of(const Combiner& how) {
    return how.function ? "reduce" : reduction_names.at(static_cast<std::size_t>(how.reduction));
}

AnyArray reduce_here(const AnyExpr& values, const Combiner& how, const ReduceOptions& options = {}) {
    return how.function ? reduce(values, *how.function, options) : reduce(values, how.reduction, options);
}

AnyExpr combined(const Combiner& how, const AnyExpr& a, const AnyExpr& b) {
    if (how.function) return (*how.function)({a, b});
    constexpr std::array names{"add", "multiply", "minimum", "maximum"};  // as in Reduction
    return AnyExpr::call(names.at(static_cast<std::size_t>(how.reduction)), {a, b});
}

/// What the earlier ranks' items since the last head combine to; nothing if they have no items.
std::optional<AnyExpr> carried_in(const mpi::Partition& items, const AnyExpr& values,
                                  const ScanOptions& options, DType dtype) {
    Channel& channel = channel_of(items);
    const Device device = values.device();
    const std::uint64_t count = values.shape().size();
    std::int64_t last_head = -1;
    if (options.heads && count != 0) {
        const AnyExpr places =
            AnyExpr::call("where", {*options.heads, AnyExpr::iota(device, ScalarType::int64, count), -1});
        last_head = Array<std::int64_t>(reduce(places, Reduction::max)).item();
    }
    AnyArray total = AnyArray::uninitialized(device, dtype, count != 0 ? 1 : 0);
    if (count != 0) {
        const AnyExpr tail =
            rows_of(values, {static_cast<std::uint64_t>(std::max<std::int64_t>(last_head, 0)), count});
        total.view().assign(AnyExpr(reduce_here(tail, options.combine)).cast(dtype));
    }

    std::vector<std::uint64_t> has_items;
    for (int rank = 0; rank < channel.size(); ++rank)
        has_items.push_back(items.first(rank) < items.first(rank + 1) ? 1 : 0);
    const mpi::Partition holders = Channel::partition(items.group(), has_items);
    const AnyArray totals = fetch_all({holders, total});
    ScanOptions between{options.combine};
    if (options.heads) between.heads = fetch_all({holders, full<bool>(device, total.size(), last_head >= 0)});
    if (holders.first() == 0 || count == 0) return std::nullopt;
    return inclusive_scan(totals, between).view().slice(holders.first() - 1, holders.first());
}

}  // namespace

AnyArray reduce_shards(const Shard& values, const Combiner& how, bool keeps_columns) {
    return on_shards(fmt::format("{}{}", name_of(how), keeps_columns ? " across rows" : ""), values, [&] {
        const Shape shape = values.shape();
        const Device device = values.local.device();
        const DType dtype = values.local.dtype();
        const ReduceOptions options{keeps_columns ? std::optional(Axis{0}) : std::nullopt};
        if (shape.size() == 0)
            return reduce_here(AnyArray::uninitialized(device, dtype, shape), how, options);
        const Partials partials = how.function ? Partials(*how.function, options, shape, dtype)
                                               : Partials(how.reduction, options, shape, dtype, device);
        const std::uint64_t first = values.partition.first() * (keeps_columns ? 1 : shape.size() / shape[0]);
        return join_cells(
            values.partition, partials,
            values.local.shape()[0] != 0 ? partials.of(values.local, first) : partials.blank(device));
    });
}

OwnedShard reduce_within_rows(const Shard& values, const Combiner& how, Axis axis) {
    return {values.partition,
            on_shards(fmt::format("{} along axis {}", name_of(how), axis.index), values, [&] {
                const Shape shape = values.shape();
                if (axis.index == 0 || axis.index == -shape.rank())
                    fail("{}: axis {} is the one that is split; give across_rows in its place", name_of(how),
                         axis.index);
                if (axis.index < -shape.rank() || axis.index >= shape.rank())
                    fail("{}: shape {} has no axis {}", name_of(how), shape, axis.index);
                return reduce_here(values.local, how, {axis});
            })};
}

AnyArray count_shards(const Shard& values, Index bins, Number low, Number high) {
    return on_shards(fmt::format("histogram into {} from {} to {}", bins.value(), low, high), values, [&] {
        return join_cells(values.partition, {}, {histogram(values.local, bins, low, high)});
    });
}

AnyArray count_shards(const Shard& values, const AnyExpr& edges) {
    return on_shards(fmt::format("histogram between {} edges", edges.shape()), values,
                     [&] { return join_cells(values.partition, {}, {histogram(values.local, edges)}); });
}

// What the earlier ranks carry in is combined with this rank's first item, within the local scan's kernel.
OwnedShard scan_shards(const Shard& values, const ScanOptions& options, bool is_exclusive) {
    const std::string what = fmt::format("{} scan by {}{}", is_exclusive ? "an exclusive" : "an inclusive",
                                         name_of(options.combine), options.heads ? " in segments" : "");
    return on_shards(what, values, [&]() -> OwnedShard {
        const auto scan = [is_exclusive](const AnyExpr& items, const ScanOptions& how) {
            return is_exclusive ? exclusive_scan(items, how) : inclusive_scan(items, how);
        };
        const Device device = values.local.device();
        const Shape& shape = values.local.shape();
        // A scan of no items checks the options, and shows the result's type.
        const DType dtype = scan(rows_of(values.local, {}), {options.combine, {}, options.initial}).dtype();
        AnyExpr items = as_vector(values.local.cast(dtype));
        ScanOptions local = options;
        if (options.heads) {
            if (broadcast_shapes(shape, options.heads->shape()) != shape)
                fail("scan: the heads do not broadcast to the values' shape, {}", values.shape());
            local.heads =
                as_vector(AnyExpr::call("logical_or", {*options.heads, zeros<bool>(device, shape)}));
        }
        std::vector<std::uint64_t> counts;
        for (int rank = 0; rank < values.partition.group().size(); ++rank)
            counts.push_back(
                with_extent(shape, 0, values.partition.first(rank + 1) - values.partition.first(rank))
                    .size());
        const mpi::Partition partition = Channel::partition(values.partition.group(), counts);

        const std::optional<AnyExpr> carry = carried_in(partition, items, local, dtype);
        const bool goes_on =
            carry && !(local.heads && Array<bool>(AnyArray(rows_of(*local.heads, {0, 1}))).item());
        if (!goes_on) return {partition, scan(items, local)};
        const AnyArray joined(combined(options.combine, *carry, rows_of(items, {0, 1})));
        items =
            AnyExpr::call("where", {AnyExpr::iota(device, ScalarType::int64, shape.size()), items, joined});
        AnyArray result = scan(items, local);
        const AnyView start = result.view().slice(0, 1);
        if (is_exclusive) start.assign(combined(options.combine, start, *carry));
        return {partition, std::move(result)};
    });
}

}  // namespace clave::detail
