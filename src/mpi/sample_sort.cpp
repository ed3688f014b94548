// A sample sort: sort here, pick splitters from a sample of all ranks, deal the items out, sort again, and
// even out the counts.

#include <clave/indexing.hpp>
#include <clave/mpi/operations.hpp>

#include "mpi/movement.hpp"

#include <algorithm>
#include <random>

namespace clave::detail {
namespace {

/// A rank then gets within about a fifth of an even share.
constexpr std::uint64_t samples_per_rank = 256;

/// Turns the order of numbers round, and back. NaN stays last, and equal keys stay equal.
AnyExpr turned(const AnyExpr& keys, Order order) {
    if (order == Order::ascending) return keys;
    if (keys.dtype() == ScalarType::boolean) return AnyExpr::call("logical_not", {keys});
    return AnyExpr::call(keys.dtype().is_inexact() ? "negative" : "invert", {keys});
}

void sort_here(std::vector<AnyArray>& arrays) {
    arrays.size() == 1 ? sort(arrays[0]) : sort_by_key(arrays[0], arrays[1]);
}

std::uint64_t share_of(std::uint64_t whole, std::uint64_t part, std::uint64_t parts) {
    return static_cast<std::uint64_t>(static_cast<unsigned __int128>(whole) * part / parts);
}

/// Where each rank's share starts in this rank's sorted keys, and then their count. Equal keys are told apart
/// by their positions, so that they spread over the ranks as others do.
std::vector<std::uint64_t> cuts_of(const mpi::Partition& partition, const AnyView& keys) {
    const int ranks = partition.group().size();
    const Device device = keys.device();
    const std::uint64_t total = partition.rows();
    const std::uint64_t count = std::min(total, samples_per_rank * ranks);
    // One at random from each stretch: at even steps, all ranks would offer the same quantiles.
    std::mt19937_64 random;
    std::vector<std::uint64_t> places;
    std::vector<std::uint64_t> own;
    std::vector<std::uint64_t> counts(ranks);
    int holder = 0;
    for (std::uint64_t i = 0; i < count; ++i) {
        const std::uint64_t start = share_of(total, i, count);
        places.push_back(start + random() % (share_of(total, i + 1, count) - start));
        while (places.back() >= partition.first(holder + 1)) ++holder;
        ++counts[holder];
        if (holder == partition.group().rank()) own.push_back(places.back() - partition.first());
    }
    const AnyArray samples = fetch_all(
        {Channel::partition(partition.group(), counts), gather(AnyExpr(keys), AnyExpr(upload(device, own)))});
    const std::vector<std::int64_t> order = argsort(samples).to_vector();
    const auto lows = searchsorted(keys, samples, Side::left).to_vector();
    const auto highs = searchsorted(keys, samples, Side::right).to_vector();

    std::vector<std::uint64_t> cuts(ranks + 1, keys.size());
    for (int rank = 0; rank < ranks && partition.first(rank) < total; ++rank) {
        const std::int64_t splitter = order[share_of(count, partition.first(rank), total)];
        const auto place = static_cast<std::int64_t>(places[splitter] - partition.first());
        cuts[rank] = partition.first(rank) == 0 ? 0 : std::clamp(place, lows[splitter], highs[splitter]);
    }
    return cuts;
}

}  // namespace

std::vector<OwnedShard> sort_shards(std::span<const Shard> operands, Order order) {
    const Shard& keys = operands[0];
    const std::string name = operands.size() == 1 ? "sort" : "sort_by_key";
    std::string what = (order == Order::ascending ? "ascending " : "descending ") + name;
    if (operands.size() > 1) what += fmt::format(", with values of {},", operands.back().local.dtype());
    return on_shards(what, keys, [&] {
        if (!keys.local.dtype().is_number())
            fail("{}: sharded keys are numbers, not {}", name, keys.local.dtype());
        std::vector<AnyArray> arrays;
        for (const Shard& operand : operands) {
            require_intact(operand);
            if (operand.shape() != Shape(keys.partition.rows()))
                fail("{}: it takes vectors of one length, not shape {}", name, operand.shape());
            if (operand.partition != keys.partition)
                fail("{}: the values are split differently from the keys; redistribute them", name);
            arrays.emplace_back(arrays.empty() ? turned(operand.local, order) : operand.local);
        }
        sort_here(arrays);
        Channel& channel = channel_of(keys.partition);
        if (channel.size() > 1 && keys.partition.rows() != 0) {
            const Routes routes(channel, cuts_of(keys.partition, arrays[0]));
            for (AnyArray& array : arrays) array = deal_rows(channel, array, routes);
            sort_here(arrays);
            const auto dealt =
                Channel::partition(keys.partition.group(), channel.all_gather(arrays[0].size()));
            for (AnyArray& array : arrays) array = fetch_rows({dealt, array}, keys.partition);
        }
        if (order == Order::descending) arrays[0] = turned(arrays[0], order);
        std::vector<OwnedShard> sorted;
        for (AnyArray& array : arrays) sorted.push_back({keys.partition, std::move(array)});
        return sorted;
    });
}

}  // namespace clave::detail
