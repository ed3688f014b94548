#include "mpi/backend.hpp"

#include <clave/mpi/linalg.hpp>
#include <clave/mpi/operations.hpp>

#include "core/layout.hpp"
#include "mpi/files.hpp"
#include "ops/collectives.hpp"

#include <algorithm>

namespace clave::detail {

mpi::Partition RankBackend::partition_of(std::uint64_t rows) const {
    return rows == partition_.rows() ? partition_ : mpi::Partition(group(), rows);
}

std::pair<mpi::Partition, std::vector<AnyExpr>> RankBackend::own_pieces(const Pass& pass) const {
    const mpi::Partition all = partition_of(pass.extent);
    const auto start = [&](int rank) { return std::clamp(all.first(rank), pass.rows.first, pass.rows.last); };
    std::vector<std::uint64_t> counts(group().size());
    for (int rank = 0; rank < group().size(); ++rank) counts[rank] = start(rank + 1) - start(rank);
    const mpi::Partition holders = Channel::partition(group(), counts);

    const RowRange own{start(group().rank()), start(group().rank() + 1)};
    if (own.size() == 0) return {holders, {}};
    std::vector<AnyExpr> rows;
    for (const Pass::Array& leaf : pass.leaves) {
        const auto& local = *static_cast<const AnyExpr*>(leaf.store);
        rows.push_back(local.slice(own.first - all.first(), own.last - all.first()));
    }
    return {holders, pass.pieces(own, rows)};
}

Shard RankBackend::shard_of(const Pass& pass) const {
    auto [holders, pieces] = own_pieces(pass);
    if (!pieces.empty()) return {holders, std::move(pieces[0])};
    return {holders, AnyArray::uninitialized(device, pass.first.dtype, with_extent(pass.first.shape, 0, 0))};
}

Deferred RankBackend::open(std::shared_ptr<const NpyFile> file) {
    return stored(read_shard(group(), *file).local);
}

AnyView RankBackend::fold(const Pass& pass, const Partials& partials) {
    // A count of bins may differ between ranks only by a mistake, which must not reach a transfer.
    const Call::Result& first = partials.types[0];
    return channel_of(partition_)
        .within(fmt::format("joining {} of shape {}", first.dtype, first.shape), [&] {
            auto [holders, pieces] = own_pieces(pass);
            if (!pieces.empty()) return join_cells(holders, partials, partials.of(std::move(pieces)));
            Partials::Cells blank;
            for (const auto& [dtype, shape] : partials.types)
                blank.emplace_back(AnyArray::uninitialized(device, dtype, shape));
            return join_cells(holders, partials, blank);
        });
}

AnyArray RankBackend::collect(const Pass& pass, const Shape& shape) {
    AnyArray all = gather_shards(shard_of(pass));
    all.resize(shape);
    return all;
}

void RankBackend::save_rows(const Pass& pass, const Shape& shape, const std::string& path) {
    write_shards(path, shard_of(pass), shape);
}

std::optional<Deferred> RankBackend::run_collective(const Call& call, std::size_t result,
                                                    std::span<const AnyExpr> operands,
                                                    const PassOf& pass_of) {
    const auto shard = [&](const AnyExpr& value) { return shard_of(pass_of(value)); };
    const Shape& shape = operands[0].shape();
    OwnedShard done;
    if (const auto* scan = std::any_cast<ScanCall>(&call.collective); scan != nullptr && shape.rank() > 0) {
        ScanOptions options{scan->combine};
        if (scan->has_heads)
            options.heads =
                shard(AnyExpr::call("logical_or", {operands[1], zeros<bool>(device, shape)})).local;
        if (operands.size() > (scan->has_heads ? 2 : 1)) options.initial = operands.back();
        done = scan_shards(shard(operands[0]), options, scan->is_exclusive);
        // Halves come as floats, and are rounded last.
        if (const DType dtype = call.results[0].dtype; dtype != done.local.dtype())
            done.local = AnyArray(AnyExpr(done.local).cast(dtype));
    } else if (const auto* sort = std::any_cast<SortCall>(&call.collective)) {
        std::vector<Shard> shards;
        for (const AnyExpr& operand : operands) shards.push_back(shard(operand));
        done = std::move(sort_shards(shards, sort->order)[result]);
    } else if (const auto* product = std::any_cast<SparseProductCall>(&call.collective)) {
        const Shard vector = shard(operands.back());
        done = multiply_shards(*make_sparse_shard(group(), product->matrix, true), vector);
    } else {
        return std::nullopt;
    }
    const mpi::Partition usual = partition_of(done.partition.rows());
    if (done.partition != usual) done = move_shards({done.partition, done.local}, usual);
    return stored(done.local);
}

void RankBackend::once(const std::function<void()>& action) {
    channel_of(partition_).agree();  // nothing is written if another rank has failed
    if (group().rank() == 0) action();
}

}  // namespace clave::detail
