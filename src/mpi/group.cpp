#include <clave/mpi/group.hpp>

#include "core/fail.hpp"
#include "mpi/channel.hpp"
#include "runtime/selection.hpp"

#include <cstdlib>

namespace clave {

using detail::Channel;
using detail::fail;

Channel& Channel::of(const mpi::Group& group) {
    if (!group.channel_) fail("the group, partition or sharded array is default-constructed or moved from");
    return *group.channel_;
}

mpi::Partition Channel::partition(const mpi::Group& group, std::span<const std::uint64_t> counts) {
    std::vector<std::uint64_t> starts{0};
    for (const std::uint64_t count : counts) {
        if (count >= INT64_MAX - starts.back()) fail("Partition: the ranks have 2^63 - 1 rows or more");
        starts.push_back(starts.back() + count);
    }
    mpi::Partition partition;
    partition.group_ = group;
    partition.starts_ = std::make_shared<const std::vector<std::uint64_t>>(std::move(starts));
    return partition;
}

namespace mpi {

Group Group::world(std::string_view selector) {
    int started = 0;
    MPI_Initialized(&started);
    if (started == 0) {
        int provided = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
        static_cast<void>(std::atexit([] {
            int ended = 0;
            MPI_Finalized(&ended);
            if (ended == 0) MPI_Finalize();
        }));
    }
    if (!selector.empty()) return Group(MPI_COMM_WORLD, selector);
    // One group for all callers, so that their arrays go together.
    static const Group all(MPI_COMM_WORLD);
    return all;
}

Group::Group(MPI_Comm communicator, std::string_view selector)
    : channel_(std::make_shared<Channel>(communicator)) {
    channel_->together("Group",
                       [&] { channel_->device = detail::open_in_turn(selector, channel_->rank_on_host()); });
}

Group::Group(MPI_Comm communicator, const Device& device)
    : channel_(std::make_shared<Channel>(communicator)) {
    channel_->together("Group", [&] {
        if (!device) fail("Group: the device is default-constructed");
        channel_->device = device;
    });
}

int Group::rank() const { return Channel::of(*this).rank(); }

int Group::size() const { return Channel::of(*this).size(); }

Device Group::device() const { return Channel::of(*this).device; }

void Group::together(const std::function<void()>& work) const {
    Channel::of(*this).together("together", work);
}

Partition::Partition(const Group& group, Index rows) {
    if (rows.value() < 0) fail("Partition: the count of rows, {}, is negative", rows.value());
    std::vector<std::uint64_t> counts(group.size(), rows.value() / group.size());
    for (int rank = 0; rank < rows.value() % group.size(); ++rank) ++counts[rank];
    *this = Channel::partition(group, counts);
}

Partition Partition::from_own_rows(const Group& group, Index own_rows) {
    Channel& channel = Channel::of(group);
    return channel.together("from_own_rows", [&] {
        if (own_rows.value() < 0) fail("Partition: the count of rows, {}, is negative", own_rows.value());
        return Channel::partition(group, channel.all_gather(own_rows.value()));
    });
}

std::uint64_t Partition::first(int rank) const {
    if (rank < 0 || rank > group_.size())
        fail("Partition: a group of {} has no rank {}", group_.size(), rank);
    return (*starts_)[rank];
}

}  // namespace mpi
}  // namespace clave
