#pragma once

// Every rank runs every test. An ASSERT that ended one early would leave the others waiting, so there are
// none.

#include <clave/mpi.hpp>

#include "support/support.hpp"

namespace clave::test {

inline mpi::Group world() { return mpi::Group::world(); }

/// Even, uneven with an empty first shard, and all on the first rank.
inline std::vector<mpi::Partition> partitions_of(std::uint64_t rows) {
    const std::uint64_t rank = world().rank();
    const std::uint64_t last = world().size() - 1;
    const auto end_of = [&](std::uint64_t r) { return r == last ? rows : rows * r * r / (last * last); };
    return {mpi::Partition(world(), rows),
            mpi::Partition::from_own_rows(world(), end_of(rank) - (rank == 0 ? 0 : end_of(rank - 1))),
            mpi::Partition::from_own_rows(world(), rank == 0 ? rows : 0)};
}

template <class T>
mpi::Sharded<T> spread(const mpi::Partition& partition, const std::vector<T>& values) {
    const std::vector<T> own(values.begin() + partition.first(), values.begin() + partition.last());
    return mpi::Sharded<T>(world(), upload(world().device(), own));
}

}  // namespace clave::test
