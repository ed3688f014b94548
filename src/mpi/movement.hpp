#pragma once

// Moving rows between the ranks' devices, through their hosts. Each call goes within `together`.

#include <clave/mpi/sharded.hpp>

#include "core/fail.hpp"
#include "mpi/channel.hpp"
#include "split/partials.hpp"

namespace clave::detail {

inline Channel& channel_of(const mpi::Partition& partition) { return Channel::of(partition.group()); }

/// Refuses a shard that has lost or gained rows, or is on another device than its group's, or is made of one.
void require_intact(const Shard& shard);

/// Runs a collective call on a shard. `what` names the call, with the arguments that ranks must agree on.
auto on_shards(std::string_view what, const Shard& shard, const auto& work) {
    Channel& channel = channel_of(shard.partition);
    return channel.together(fmt::format("{} of {} of shape {}", what, shard.local.dtype(), shard.shape()),
                            [&] {
                                require_intact(shard);
                                return work();
                            });
}

/// Rows, which count on past either end of the array into its other end.
struct WrappedRows {
    std::int64_t first = 0;
    std::int64_t last = 0;
};

/// Gives each rank the rows that it wants, which all ranks know.
AnyArray fetch_rows(const Shard& shard, const std::function<WrappedRows(int rank)>& wanted);
AnyArray fetch_rows(const Shard& shard, const mpi::Partition& wanted);
AnyArray fetch_all(const Shard& shard);

/// How many rows go to each rank, and come from each.
struct Routes {
    /// `cuts` are where each rank's rows start in what is sent, and then its length.
    Routes(Channel& channel, std::span<const std::uint64_t> cuts);
    Routes reversed() const;

    std::vector<std::uint64_t> sent;
    std::vector<std::uint64_t> received;
};
AnyArray deal_rows(Channel& channel, const AnyView& rows, const Routes& routes);

/// Joins the cells of the ranks that have rows, pairwise and in order, and gives every rank the result.
AnyArray join_cells(const mpi::Partition& partition, const Partials& partials, Partials::Cells cells);

}  // namespace clave::detail
