#include "mpi/movement.hpp"

#include "core/layout.hpp"
#include "evaluate/evaluate.hpp"

#include <algorithm>
#include <numeric>

namespace clave::detail {
namespace {

struct HostBytes {
    explicit HostBytes(std::size_t size)
        : memory(std::make_unique_for_overwrite<std::byte[]>(size)), bytes(memory.get(), size) {}

    std::unique_ptr<std::byte[]> memory;
    std::span<std::byte> bytes;
};

std::size_t bytes_in(const AnyView& view) { return view.size() * view.dtype().size(); }

/// Sends and receives that happen at once. Those between two ranks pair up in order.
class Exchange {
public:
    explicit Exchange(Channel& channel) : channel_(channel) {}

    void send(int peer, const AnyView& items) {
        if (items.size() == 0) return;
        if (peer == channel_.rank()) return kept_.push_back(items);
        sends_.push_back({peer, staged_.emplace_back(bytes_in(items)).bytes});
        items.copy_to(sends_.back().bytes);
    }
    /// What a rank sends to itself must be sent first.
    void receive(int peer, const AnyView& target) {
        if (target.size() == 0) return;
        if (peer == channel_.rank()) return target.assign(kept_.at(taken_++));
        receives_.push_back({peer, staged_.emplace_back(bytes_in(target)).bytes});
        targets_.push_back(target);
    }
    void run() {
        channel_.transfer(sends_, receives_);
        for (std::size_t i = 0; i < targets_.size(); ++i) targets_[i].copy_from(receives_[i].bytes);
    }

private:
    Channel& channel_;
    std::vector<HostBytes> staged_;
    std::vector<Channel::Message> sends_;
    std::vector<Channel::Message> receives_;
    std::vector<AnyView> targets_;
    std::vector<AnyView> kept_;
    std::size_t taken_ = 0;
};

AnyArray with_rows(const AnyExpr& model, std::uint64_t rows) {
    return AnyArray::uninitialized(model.device(), model.dtype(), with_extent(model.shape(), 0, rows));
}

WrappedRows window_of(const mpi::Partition& partition, int rank) {
    return {static_cast<std::int64_t>(partition.first(rank)),
            static_cast<std::int64_t>(partition.first(rank + 1))};
}

}  // namespace

void require_intact(const Shard& shard) {
    if (shard.fault) std::rethrow_exception(shard.fault);
    const std::uint64_t rows = shard.partition.last() - shard.partition.first();
    if (shard.local.shape()[0] != rows) {
        fail("the local array has shape {}, but this rank has {} rows; make a new Sharded from it",
             shard.local.shape(), rows);
    }
    if (shard.local.device() != shard.partition.group().device())
        fail("the local array is on another device than its group's");
}

AnyArray fetch_rows(const Shard& shard, const std::function<WrappedRows(int rank)>& wanted) {
    Channel& channel = channel_of(shard.partition);
    const auto rows = static_cast<std::int64_t>(shard.partition.rows());
    const auto overlaps = [&](int holder, int taker, auto action) {
        const WrappedRows held = window_of(shard.partition, holder);
        const WrappedRows asked = wanted(taker);
        for (const std::int64_t shift : {-rows, std::int64_t{0}, rows}) {
            const std::int64_t first = std::max(held.first + shift, asked.first);
            const std::int64_t count = std::min(held.last + shift, asked.last) - first;
            if (count > 0) action(first - shift - held.first, first - asked.first, count);
        }
    };
    const WrappedRows own = wanted(channel.rank());
    AnyArray result = with_rows(shard.local, own.last - own.first);
    Exchange exchange(channel);
    for (int peer = 0; peer < channel.size(); ++peer) {
        overlaps(channel.rank(), peer, [&](std::uint64_t from, std::uint64_t /*to*/, std::uint64_t count) {
            exchange.send(peer, view_of(shard.local.slice(from, from + count), "sending"));
        });
        overlaps(peer, channel.rank(), [&](std::uint64_t /*from*/, std::uint64_t to, std::uint64_t count) {
            exchange.receive(peer, result.view().slice(to, to + count));
        });
    }
    exchange.run();
    return result;
}

AnyArray fetch_rows(const Shard& shard, const mpi::Partition& wanted) {
    return fetch_rows(shard, [&](int rank) { return window_of(wanted, rank); });
}

AnyArray fetch_all(const Shard& shard) {
    Channel& channel = channel_of(shard.partition);
    AnyArray result = with_rows(shard.local, shard.partition.rows());
    if (result.size() == 0) return result;
    const HostBytes host(bytes_in(result));
    std::vector<std::uint64_t> offsets;
    for (int rank = 0; rank <= channel.size(); ++rank)
        offsets.push_back(host.bytes.size() / shard.partition.rows() * shard.partition.first(rank));
    const AnyView own = view_of(shard.local, "whole");
    own.copy_to(host.bytes.subspan(offsets[channel.rank()], bytes_in(own)));
    channel.complete(host.bytes, offsets);
    result.view().copy_from(host.bytes);
    return result;
}

Routes::Routes(Channel& channel, std::span<const std::uint64_t> cuts) {
    for (int rank = 0; rank < channel.size(); ++rank) sent.push_back(cuts[rank + 1] - cuts[rank]);
    received = channel.all_to_all(sent);
}

Routes Routes::reversed() const {
    Routes back = *this;
    std::swap(back.sent, back.received);
    return back;
}

AnyArray deal_rows(Channel& channel, const AnyView& rows, const Routes& routes) {
    AnyArray result = with_rows(rows, std::reduce(routes.received.begin(), routes.received.end()));
    Exchange exchange(channel);
    std::uint64_t from = 0;
    std::uint64_t to = 0;
    for (int peer = 0; peer < channel.size(); ++peer) {
        if (routes.sent[peer] != 0) exchange.send(peer, rows.slice(from, from + routes.sent[peer]));
        if (routes.received[peer] != 0)
            exchange.receive(peer, result.view().slice(to, to + routes.received[peer]));
        from += routes.sent[peer];
        to += routes.received[peer];
    }
    exchange.run();
    return result;
}

AnyArray join_cells(const mpi::Partition& partition, const Partials& partials, Partials::Cells cells) {
    Channel& channel = channel_of(partition);
    const int rank = channel.rank();
    for (int stride = 1; stride < channel.size(); stride *= 2) {
        const auto has_rows = [&](int leader) {
            return leader < channel.size() &&
                   partition.first(leader) < partition.first(std::min(leader + stride, channel.size()));
        };
        Exchange exchange(channel);
        Partials::Cells later;
        for (const AnyView& cell : cells) {
            if (rank % (2 * stride) == stride && has_rows(rank)) exchange.send(rank - stride, cell);
            if (rank % (2 * stride) == 0 && has_rows(rank + stride)) {
                later.emplace_back(AnyArray::uninitialized(cell.device(), cell.dtype(), cell.shape()));
                exchange.receive(rank + stride, later.back());
            }
        }
        exchange.run();
        if (!later.empty()) cells = has_rows(rank) ? partials.join(cells, later) : later;
    }
    // One rank's bits go to all, so that ranks whose devices round differently still take the same branches.
    AnyArray result = partials.finish(cells).clone();
    const HostBytes host(bytes_in(result));
    if (rank == 0) result.view().copy_to(host.bytes);
    channel.broadcast(host.bytes);
    if (rank != 0) result.view().copy_from(host.bytes);
    return result;
}

}  // namespace clave::detail
