// Reductions, histograms and scans: each rank works on its rows, and only totals travel.

#include <clave/histogram.hpp>
#include <clave/mpi/operations.hpp>

#include "core/layout.hpp"
#include "mpi/backend.hpp"

namespace clave::detail {
namespace {

std::string_view name_of(const Combiner& how) {
    return how.function ? "reduce" : detail::name_of(how.reduction);
}

AnyExpr reduction_by(const Combiner& how, const AnyExpr& values, const ReduceOptions& options = {}) {
    return how.function ? reduction(values, *how.function, options)
                        : reduction(values, how.reduction, options);
}

std::string reduction_task(const Combiner& how, const ReduceOptions& options, bool is_across_rows) {
    std::string task = fmt::format("{}{}", name_of(how), is_across_rows ? " across rows" : "");
    for (const Axis axis : options.axis.value_or(Axes())) task += fmt::format(" along axis {}", axis.index);
    return options.keepdims ? task + " with keepdims" : task;
}

void require_later_axes(const Combiner& how, const Shape& shape, const ReduceOptions& options) {
    for (const Axis axis : options.axis.value_or(Axes())) {
        if (axis.index == 0 || axis.index == -shape.rank())
            fail("{}: axis {} is the one that is split; give across_rows in its place", name_of(how),
                 axis.index);
        if (axis.index < -shape.rank() || axis.index >= shape.rank())
            fail("{}: shape {} has no axis {}", name_of(how), shape, axis.index);
    }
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
        last_head = Expr<std::int64_t>(reduction(places, Reduction::max)).item();
    }
    AnyArray total = AnyArray::uninitialized(device, dtype, count != 0 ? 1 : 0);
    if (count != 0) {
        const AnyExpr tail = values.slice(std::max<std::int64_t>(last_head, 0), count);
        total.view().assign(reduction_by(options.combine, tail).cast(dtype));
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

AnyArray reduce_shards(const Shard& values, const Combiner& how, ReduceOptions options, bool is_across_rows) {
    return on_shards(reduction_task(how, options, is_across_rows), values, [&] {
        const Shape shape = values.shape();
        if (is_across_rows) {
            require_later_axes(how, shape, options);
            options.axis = options.axis.value_or(Axes());
            options.axis->push_back(0);
        }
        RankBackend backend(values.partition);
        return compute_in_pieces(backend, [&] {
            const AnyExpr all =
                deferred_leaf(backend.device, values.local.dtype(), shape, RankBackend::stored(values.local));
            return reduction_by(how, all, options);
        });
    });
}

OwnedShard reduce_within_rows(const Shard& values, const Combiner& how, const ReduceOptions& options) {
    return {values.partition, on_shards(reduction_task(how, options, false), values, [&] {
                require_later_axes(how, values.shape(), options);
                return AnyArray(reduction_by(how, values.local, options));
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
        const DType dtype = scan(values.local.slice(0, 0), {options.combine, {}, options.initial}).dtype();
        if (dtype.is_half() && !options.combine.function) {
            // What ranks carry must not be rounded on its way.
            constexpr ScalarType wide = ScalarType::float32;
            ScanOptions as_floats = options;
            if (options.initial) as_floats.initial = options.initial->cast(dtype).cast(wide);
            const OwnedShard sums =
                scan_shards({values.partition, values.local.cast(wide)}, as_floats, is_exclusive);
            return {sums.partition, AnyArray(AnyExpr(sums.local).cast(dtype))};
        }
        AnyExpr items = values.local.cast(dtype).reshape(shape.size());
        ScanOptions local = options;
        if (options.heads) {
            if (broadcast_shapes(shape, options.heads->shape()) != shape)
                fail("scan: the heads do not broadcast to the values' shape, {}", values.shape());
            local.heads = AnyExpr::call("logical_or", {*options.heads, zeros<bool>(device, shape)})
                              .reshape(shape.size());
        }
        std::vector<std::uint64_t> counts;
        for (int rank = 0; rank < values.partition.group().size(); ++rank)
            counts.push_back(
                with_extent(shape, 0, values.partition.first(rank + 1) - values.partition.first(rank))
                    .size());
        const mpi::Partition partition = Channel::partition(values.partition.group(), counts);

        const std::optional<AnyExpr> carry = carried_in(partition, items, local, dtype);
        const bool goes_on = carry && !(local.heads && Expr<bool>(*local.heads).at(0));
        if (!goes_on) return {partition, scan(items, local)};
        const AnyArray joined(combined(options.combine, *carry, items.slice(0, 1)));
        items =
            AnyExpr::call("where", {AnyExpr::iota(device, ScalarType::int64, shape.size()), items, joined});
        AnyArray result = scan(items, local);
        const AnyView start = result.view().slice(0, 1);
        if (is_exclusive) start.assign(combined(options.combine, start, *carry));
        return {partition, std::move(result)};
    });
}

}  // namespace clave::detail
