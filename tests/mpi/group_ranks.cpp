#include "mpi/ranks.hpp"

#include <filesystem>

namespace clave::test {
namespace {

bool is_last() { return world().rank() == world().size() - 1; }

void expect_usable() { EXPECT_EQ(sum(mpi::iota<int>(world(), 5)), 10); }

TEST(Group, RanksTakeTheHostsDevicesInTurn) {
    std::vector<std::string> alike;
    for (const DeviceInfo& info : devices()) {
        if (info.platform == dev().info().platform && info.kind == dev().info().kind)
            alike.push_back(info.id);
    }
    EXPECT_EQ(world().device().info().id, alike[world().rank() % alike.size()]);
}

TEST(Group, WorksOnAProgramsOwnCommunicator) {
    const int rank = world().rank();
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    // A receive that is open to any message must not catch one of the group's.
    int got = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &request);
    const mpi::Group group(half, world().device());
    EXPECT_EQ(group.size(), (world().size() + 1 - rank % 2) / 2);
    EXPECT_EQ(sum(mpi::iota<int>(group, 10 + rank % 2)), rank % 2 == 0 ? 45 : 55);
    const int own = 42;
    MPI_Send(&own, 1, MPI_INT, group.rank(), 0, half);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT_EQ(got, own);
    MPI_Comm_free(&half);
    EXPECT_TRUE(
        refuses([&] { mpi::iota<int>(group, 4) + mpi::iota<int>(world(), 4); }, {"different groups"}));
}

TEST(Group, OneRanksFailureIsEveryonesError) {
    const auto build = [] {
        if (is_last()) world().device().build("kernel void k() { oops; }");
    };
    EXPECT_TRUE(refuses<BuildError>([&] { world().together(build); }, {"oops"}));

    const auto lopsided = mpi::Partition::from_own_rows(world(), is_last() ? std::int64_t{1} << 50 : 1);
    const auto huge = shard(lopsided, iota<float>(world().device(), lopsided.rows()));
    EXPECT_TRUE(
        refuses<OutOfMemory>([&] { inclusive_scan(mpi::Sharded<float>(huge)); }, {"cannot allocate"}));

    mpi::Sharded<int> grown = mpi::iota<int>(world(), 9);
    if (is_last()) grown.local().push_back(1);
    EXPECT_TRUE(refuses([&] { sort(grown); }, {"make a new Sharded"}));
    expect_usable();
}

TEST(Group, AnExpressionOfResizedRowsFailsOnEveryRank) {
    const mpi::Sharded<int> sound = mpi::iota<int>(world(), 12);
    for (const int rows : {1, 20}) {  // one row would broadcast
        mpi::Sharded<int> resized = sound.clone();
        if (is_last()) resized.local().resize(rows);
        const auto value = 2 * (sound + resized);
        EXPECT_TRUE(refuses([&] { sum(value); }, {"make a new Sharded"}));
        EXPECT_TRUE(refuses([&] { resized += sound; }, {"make a new Sharded"}));
        EXPECT_TRUE(refuses([&] { inclusive_scan(sound, segments(resized > 0)); }, {"make a new Sharded"}));
        expect_usable();
    }
}

TEST(Group, ACompoundAssignmentWritesInPlace) {
    mpi::Sharded<int> a = mpi::iota<int>(world(), {8, 1});
    const View<int> earlier = a.local().view();
    a += 10;
    EXPECT_EQ(earlier.at(0), 10 + static_cast<int>(a.partition().first()));
    EXPECT_TRUE(refuses([&] { a += mpi::iota<int>(world(), {8, 3}); }, {"shape"}));
    EXPECT_EQ(sum(a), 108);
}

TEST(Group, AssigningKeepsTheBuffer) {
    mpi::Sharded<int> a = mpi::iota<int>(world(), 4000);
    if (!world().device().info().unified_memory)
        GTEST_SKIP() << "a mapping shows the buffer only in the host's memory";
    const auto address = [&]() -> const void* { return AnyView(a.local()).map_read().data(); };
    const void* const before = address();
    a += 2 * abs(a);
    EXPECT_EQ(address(), before);
    a = -(a + 1) + a * 2;
    EXPECT_EQ(address(), before);
    const auto held = a + 1;
    a = a * 0;
    EXPECT_EQ(sum(held), 3 * 3999 * 2000);
}

TEST(Group, AnArrayThatOneRankHasMappedFailsOnAll) {
    mpi::Sharded<int> a = mpi::iota<int>(world(), 9);
    {
        const AnyMapping host = is_last() ? AnyView(a.local()).map_write() : AnyMapping();
        mpi::Sharded<int> b = mpi::full<int>(world(), 9, 1);
        EXPECT_TRUE(refuses([&] { b = a + b; }, {"mapped"}));
        EXPECT_EQ(sum(b), 9);
    }
    expect_usable();
}

TEST(Group, RanksThatDisagreeOrLeaveAreNamed) {
    if (world().size() == 1) GTEST_SKIP() << "it takes two";
    const auto a = mpi::iota<int>(world(), 9);
    EXPECT_TRUE(refuses([&] { is_last() ? void(max(a)) : void(sum(a)); }, {"the same calls", "sum", "max"}));
    const auto partitions = partitions_of(9);
    EXPECT_TRUE(refuses([&] { a + redistribute(a, partitions[2]); }, {"split differently"}));
    {
        const mpi::Group brief(MPI_COMM_WORLD);
        if (!is_last()) {
            EXPECT_TRUE(refuses<Error>([&] { sum(mpi::iota<int>(brief, 9)); }, {"has left the group"}));
        }
    }
    expect_usable();
}

// The files are in the working folder, which all ranks share.
TEST(Group, FilesHoldTheRowsInOrder) {
    const std::string path = "é: a.npy";
    for (const std::uint64_t rows : {0, 1, 1001}) {
        const auto values = random_values<std::int16_t>(rows * 3, rows);
        const Array<std::int16_t> matrix = upload(world().device(), values, {rows, 3});
        for (const mpi::Partition& partition : partitions_of(rows)) {
            save(path, shard(partition, matrix));
            EXPECT_EQ(Array<std::int16_t>(load(world().device(), path)).to_vector(), values);
            const auto loaded = mpi::load<std::int16_t>(world(), path);
            EXPECT_EQ(loaded.shape(), matrix.shape());
            EXPECT_EQ(whole(loaded).to_vector(), values);
        }
    }
    EXPECT_TRUE(refuses([&] { mpi::load<float>(world(), path); }, {"int16", "float32"}));
    EXPECT_TRUE(refuses<FileError>([&] { mpi::load<std::int16_t>(world(), is_last() ? "gone.npy" : path); },
                                   {"gone.npy"}));
    if (world().size() > 1) {
        const auto few = mpi::iota<int>(world(), 4);
        EXPECT_TRUE(refuses([&] { save(is_last() ? "b.npy" : path, few); }, {"the same calls", "b.npy"}));
        EXPECT_TRUE(refuses([&] { mpi::load<std::int16_t>(world(), is_last() ? "./" + path : path); },
                            {"the same calls"}));
    }

    // The last rank fails after the others have written.
    const Function<int(int)> step(
        is_last() ? "int step1(int a) { return nonsense; }" : "int step1(int a) { return a; }", "step1");
    EXPECT_TRUE(
        refuses<BuildError>([&] { save(path, map(step, mpi::iota<int>(world(), 9))); }, {"nonsense"}));
    world().together([] {});
    EXPECT_EQ(load(world().device(), path).size(), 3003U);
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator("."), {}), 1);
}

}  // namespace
}  // namespace clave::test
