// Making shards, matching them with each other, and moving them.

#include <clave/mpi/operations.hpp>

#include "core/layout.hpp"
#include "mpi/movement.hpp"

#include <algorithm>

namespace clave::detail {

Shape global_shape(const mpi::Partition& partition, const Shape& local) {
    const std::uint64_t rows = partition.rows();
    rows_to_shard(local);
    return with_extent(local, 0, rows);
}

Shape Shard::shape() const { return global_shape(partition, local.shape()); }

Shard view_shard(const mpi::Partition& partition, const AnyView& local) {
    try {
        return {partition, local};
    } catch (const UsageError&) {
        return {partition, AnyExpr::zeros(partition.group().device(), local.dtype(), local.shape()),
                std::current_exception()};
    }
}

std::uint64_t rows_to_shard(const Shape& shape) {
    if (shape.rank() == 0) fail("a value of rank 0 has no rows to split");
    return shape[0];
}

Shard take_shard(const mpi::Partition& partition, const AnyExpr& whole) {
    if (rows_to_shard(whole.shape()) != partition.rows())
        fail("shard: the partition has {} rows, but the value has shape {}", partition.rows(), whole.shape());
    return {partition, whole.slice(partition.first(), partition.last())};
}

OwnedShard adopt_shard(const mpi::Group& group, AnyArray&& local) {
    const Shape shape = local.shape();
    std::string task = fmt::format("Sharded of {} of shape (n", local.dtype());
    for (int axis = 1; axis < shape.rank(); ++axis) task += fmt::format(", {}", shape[axis]);
    Channel& channel = Channel::of(group);
    mpi::Partition partition = channel.together(task + ")", [&] {
        if (local.device() != group.device()) fail("Sharded: the local array is not on its group's device");
        return Channel::partition(group, channel.all_gather(rows_to_shard(shape)));
    });
    return {std::move(partition), std::move(local)};
}

OwnedShard evaluate_shard(const Shard& value, DType dtype) {
    return {value.partition,
            on_shards("evaluating", value, [&] { return AnyArray(value.local.cast(dtype)); })};
}

void assign_shard(const AnyView& target, Shard value) {
    on_shards("assigning", value, [&] { target.assign(std::move(value.local)); });
}

void replace_shard(mpi::Partition& partition, Shard value, const std::function<void(AnyExpr)>& assign) {
    on_shards("evaluating", value, [&] {
        channel_of(value.partition).agree();  // a call that is refused leaves every rank's rows as they were
        assign(std::move(value.local));
        partition = value.partition;
    });
}

AnyArray gather_shards(const Shard& value) {
    return on_shards("whole", value, [&] { return fetch_all(value); });
}

OwnedShard move_shards(const Shard& value, const mpi::Partition& partition) {
    std::uint64_t digest = 0;
    for (int rank = 0; rank < partition.group().size(); ++rank)
        digest = digest * 1000003 + partition.first(rank);
    return {partition, on_shards(fmt::format("redistribute to partition {:x}", digest), value, [&] {
                if (partition.group() != value.partition.group())
                    fail("redistribute: the partition is of another group");
                if (partition.rows() != value.partition.rows())
                    fail("redistribute: the partition has {} rows, but the value has shape {}",
                         partition.rows(), value.shape());
                return fetch_rows(value, partition);
            })};
}

Spread common_spread(std::initializer_list<Spread> operands) {
    const Spread& model = *std::find_if(operands.begin(), operands.end(),
                                        [](const Spread& each) { return each.partition != nullptr; });
    for (const auto& [partition, shape] : operands) {
        const std::optional<Shape> met = broadcast_shapes(model.shape, shape);
        if (!met) fail("shapes {} and {} do not broadcast", model.shape, shape);
        const auto keeps_rows = [&](const Shape& split) {
            return split.rank() == met->rank() && split[0] == (*met)[0];
        };
        if (!keeps_rows(model.shape) || (partition != nullptr && !keeps_rows(shape))) {
            fail("shapes {} and {} broadcast a sharded operand along the rows; give it as whole(x)",
                 model.shape, shape);
        }
        if (partition != nullptr && partition->group() != model.partition->group())
            fail("the operands are sharded over different groups");
        if (partition != nullptr && *partition != *model.partition)
            fail("the operands of shape {} are split differently; redistribute one to the other's partition",
                 shape);
    }
    return model;
}

AnyExpr own_part(const Spread& spread, const AnyExpr& whole) {
    const bool has_rows = whole.shape().rank() == spread.shape.rank() && whole.shape()[0] == spread.shape[0];
    return has_rows ? take_shard(*spread.partition, whole).local : whole;
}

AnyExpr own_part(const Shard& shard, std::exception_ptr& fault) {
    try {
        require_intact(shard);
        return shard.local;
    } catch (const UsageError&) {
        fault = std::current_exception();
    }
    const Shape shape = with_extent(shard.shape(), 0, shard.partition.last() - shard.partition.first());
    return AnyExpr::zeros(shard.partition.group().device(), shard.local.dtype(), shape);
}

std::pair<AnyArray, AnyArray> halo_of(const Shard& values, Index width, mpi::Edges edges) {
    const bool wraps = edges == mpi::Edges::periodic;
    return on_shards(fmt::format("{} halo {} wide", wraps ? "a periodic" : "a", width.value()), values, [&] {
        const auto rows = static_cast<std::int64_t>(values.partition.rows());
        if (width.value() < 0 || (wraps && width.value() > rows))
            fail("exchange_halo: the width {} is {}", width.value(),
                 width.value() < 0 ? "negative" : "more than all the rows");
        const std::int64_t reach = std::min(width.value(), rows);
        const auto before = [&](int rank) {
            const auto edge = static_cast<std::int64_t>(values.partition.first(rank));
            return WrappedRows{wraps ? edge - reach : std::max<std::int64_t>(edge - reach, 0), edge};
        };
        const auto after = [&](int rank) {
            const auto edge = static_cast<std::int64_t>(values.partition.first(rank + 1));
            return WrappedRows{edge, wraps ? edge + reach : std::min(edge + reach, rows)};
        };
        return std::pair{fetch_rows(values, before), fetch_rows(values, after)};
    });
}

}  // namespace clave::detail
