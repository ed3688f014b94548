#include <clave/opencl.hpp>

#include "support/support.hpp"

#include <chrono>
#include <future>

#include <algorithm>
#include <numeric>

namespace clave::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

/// On both sides of the sizes at which a transfer changes its path or its number of chunks.
constexpr std::size_t sizes[] = {0,      1,       63,      4097,          65537,
                                 262145, 1048576, 1048577, (4 << 20) - 1, (5 << 20) + 7};

TEST(Transfer, EverySizeAndAlignmentArrivesWhole) {
    const Bytes source = random_values<std::uint8_t>((17 << 20) + 200, 1);
    Array<std::uint8_t> array = zeros<std::uint8_t>(dev(), source.size());
    Bytes mirror(source.size());
    const auto check = [&](std::size_t size, std::size_t at) {
        const auto part = std::span(source).subspan(at + 1, size);
        array.slice(at, at + size).copy_from(part);
        std::copy(part.begin(), part.end(), &mirror[at]);
        Bytes back(size + 130, 7);
        array.slice(at + 1, at + 2 + size).copy_to(std::span(back).subspan(at, size + 1));
        EXPECT_TRUE(std::equal(&back[at], &back[at + size + 1], &mirror[at + 1])) << size << " at " << at;
        EXPECT_EQ(back[at + size + 1], 7);
    };
    for (const std::size_t size : sizes) check(size, size % 5 * 16 + size % 3);
    check(17 << 20, 5);
    EXPECT_TRUE(std::ranges::equal(array.map_read(), mirror));
}

TEST(Transfer, TheHostMayChangeItsMemoryAtOnce) {
    for (const std::size_t size : {1, 3000000}) {
        std::vector<int> ordinary(size);
        HostArray<int> pinned(dev(), size);
        std::vector<Array<int>> arrays;
        for (int round = 0; round < 12; ++round) {
            const std::span<int> host = round % 3 == 2 ? std::span(pinned) : std::span(ordinary);
            std::ranges::fill(host, round);
            arrays.push_back(upload(dev(), host));
            std::ranges::fill(host, -1);
        }
        for (int round = 0; round < 12; ++round)
            EXPECT_EQ(std::ranges::count(arrays[round].to_vector(), round), size);
    }
}

TEST(Transfer, ThreadsDoNotShareChunks) {
    on_threads(6, [](int thread) {
        const auto values = random_values<std::uint32_t>(1200000 + thread, thread);
        for (int round = 0; round < 3; ++round) {
            EXPECT_TRUE(upload(dev(), values).to_vector() == values);
            if (thread == 0) dev().trim_memory();
        }
    });
}

/// Whether `action` is still running after `patience`, while the work that `start` queued is held back.
bool waits_for(auto start, auto action, std::chrono::milliseconds patience = std::chrono::milliseconds(100)) {
    cl_event gate = clCreateUserEvent(opencl::context(dev()), nullptr);
    dev().finish();
    clEnqueueBarrierWithWaitList(opencl::queue(dev()), 1, &gate, nullptr);
    start();
    auto running = std::async(std::launch::async, action);
    const bool waited = running.wait_for(patience) == std::future_status::timeout;
    clSetUserEventStatus(gate, CL_COMPLETE);
    running.get();
    clReleaseEvent(gate);
    return waited;
}

TEST(Transfer, ChunksOutlastTheirUpload) {
    if (dev().info().unified_memory) GTEST_SKIP() << "the device takes no chunks";
    const auto values = random_values<std::uint32_t>(1000, 1);
    Array<std::uint32_t> a = zeros<std::uint32_t>(dev(), values.size());
    dev().trim_memory();
    for (int slot = 0; slot < 5; ++slot)
        a.copy_from(std::vector<std::uint32_t>(values.size()));  // pinning waits

    EXPECT_TRUE(waits_for([&] { a.copy_from(values); }, [] { dev().trim_memory(); }));
    EXPECT_TRUE(a.to_vector() == values);
}

TEST(Transfer, AHostArrayOutlastsItsCopies) {
    HostArray<int> idle(dev(), 1000);
    HostArray<int> source(dev(), 1000);
    HostArray<int> target(dev(), 1001);
    std::ranges::fill(source, 7);
    Array<int> a = zeros<int>(dev(), 1000);
    const auto copy_in = [&] { a.copy_from_async(source); };
    EXPECT_FALSE(waits_for(
        copy_in, [&] { idle = {}; }, std::chrono::seconds(20)));
    EXPECT_TRUE(waits_for(copy_in, [&] { source = {}; }));
    EXPECT_TRUE(waits_for([&] { a.copy_to_async(std::span(target).subspan(1)); }, [&] { target = {}; }));
    EXPECT_EQ(a.to_vector(), std::vector<int>(1000, 7));
}

TEST(Transfer, ThreadsMayReadOneArray) {
    const Array<int> array = iota<int>(dev(), 1 << 20);
    on_threads(4, [&](int thread) {
        for (int round = 0; round < 150; ++round)
            ASSERT_EQ(thread == 0 ? array.map_read()[round] : array.to_vector()[round], round);
    });
}

TEST(Transfer, HostFormsComeAfterAsyncCopies) {
    HostArray<float> host(dev(), 600);
    std::vector<float> result(host.size());
    for (int frame = 1; frame <= 4; ++frame) {
        const Array<float> slow = full<float>(dev(), 1 << 23, static_cast<float>(frame));
        slow.slice(0, 600).copy_to_async(host);
        if (frame % 2 == 0) {
            transform_vertices(dev(), Mat4(), Interleaved(host.data(), 100, 24),
                               std::span(result).first(300));
        } else {
            pipeline(
                dev(), [](auto x, auto y) { y.assign(x); }, host, out(result));
        }
        EXPECT_EQ(result[299], frame);
    }
}

TEST(Transfer, HostArrayIsAZeroedRangeThatMoves) {
    HostArray<double> first(dev(), 1000);
    EXPECT_EQ(std::count(first.begin(), first.end(), 0.0), 1000);
    std::iota(first.begin(), first.end(), 1.0);
    const HostArray<double> second = std::move(first);
    EXPECT_TRUE(first.empty());  // NOLINT(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
    EXPECT_EQ(upload(dev(), second).at(999), 1000);
    EXPECT_EQ(HostArray<float>(dev(), 0).size(), 0);
    EXPECT_TRUE(refuses([] { HostArray<float>(dev(), -1); }, {"HostArray", "-1"}));
    EXPECT_TRUE(refuses([] { HostArray<float>(Device(), 1); }, {"HostArray", "no device"}));
    EXPECT_TRUE(refuses<OutOfMemory>([] { HostArray<float>(dev(), 1LL << 60); }, {"cannot allocate"}));
}

TEST(Transfer, AsyncCopiesKeepTheQueuesOrder) {
    HostArray<int> in(dev(), 700001);
    HostArray<int> back(dev(), 700002);
    std::iota(in.begin(), in.end(), 5);
    Array<int> array = zeros<int>(dev(), 2 * in.size());
    const View<int> odd = array.slice(1, array.size(), 2);
    const Event sent = odd.copy_from_async(in);
    odd.assign(odd + 1);
    odd.copy_to_async(std::span(back).subspan(1)).wait();
    EXPECT_TRUE(sent.done());
    EXPECT_EQ(back[0], 0);
    EXPECT_TRUE(std::equal(in.begin(), in.end(), back.begin() + 1, [](int a, int b) { return a + 1 == b; }));
}

TEST(Transfer, AsyncCopiesCannotOutliveTheirMemory) {
    Array<int> array = zeros<int>(dev(), 3000000);
    for (int round = 1; round <= 4; ++round) {
        HostArray<int> host(dev(), array.size());
        std::ranges::fill(host, round);
        array.copy_from_async(host);
        array.copy_to_async(host);
    }
    EXPECT_EQ(std::ranges::count(array.to_vector(), 4), array.size());

    std::vector<int> ordinary(array.size());
    HostArray<int> pinned(dev(), 10);
    EXPECT_TRUE(refuses([&] { array.copy_to_async(ordinary); }, {"copy_to_async", "HostArray"}));
    EXPECT_TRUE(refuses([&] { array.copy_from_async(ordinary); }, {"copy_from_async", "HostArray"}));
    EXPECT_TRUE(refuses([&] { array.copy_to_async(pinned); }, {"3000000", "10"}));
    const Expr<int> before = array + 1;
    std::ranges::fill(pinned, 9);
    array.slice(0, 10).copy_from_async(pinned);
    EXPECT_EQ(std::pair(before.at(9), array.at(9)), std::pair(5, 9));
}

/// Another queue of the device's own context.
Device sibling_device() {
    cl_command_queue queue = clCreateCommandQueue(opencl::context(dev()), opencl::device(dev()), 0, nullptr);
    Device sibling = opencl::adopt(queue);
    clReleaseCommandQueue(queue);
    return sibling;
}

std::vector<Device> targets_of_copies() {
    std::vector<Device> targets{dev(), sibling_device()};
    if (const Device other = other_device()) targets.push_back(other);
    return targets;
}

TEST(Transfer, EverySizeReachesEachDeviceAndOutlivesItsSource) {
    const Bytes items = random_values<std::uint8_t>((5 << 20) + 10, 2);
    for (const Device& target : targets_of_copies()) {
        for (const std::size_t size : sizes) {
            Array<std::uint8_t> source = upload(dev(), std::span(items).first(size + 3));
            const Array<std::uint8_t> copy = source.slice(3, size + 3).to(target);
            source.copy_from(Bytes(size + 3));
            EXPECT_EQ(copy.device(), target);
            EXPECT_TRUE(std::ranges::equal(copy.to_vector(), std::span(items).subspan(3, size))) << size;
            EXPECT_TRUE(copy.to(dev()).to_vector() == copy.to_vector()) << size;
        }
    }
}

TEST(Transfer, ViewsExpressionsAndStructsGoToEachDevice) {
    struct Triple {
        std::uint8_t bytes[3];
    };
    const Array<int> a = upload<int>(dev(), {0, 1, 2, 3, 4, 5}, {2, 3});
    for (const Device& target : targets_of_copies()) {
        const Array<int> turned = a.transpose().slice(2, -1, -1).to(target);
        EXPECT_EQ(turned.shape(), Shape({3, 2}));
        EXPECT_EQ(turned.to_vector(), (std::vector<int>{2, 5, 1, 4, 0, 3}));
        EXPECT_EQ((a + a).to(target).to_vector(), (std::vector<int>{0, 2, 4, 6, 8, 10}));
        EXPECT_EQ(a.slice(0, 0).to(target).shape(), Shape({0, 3}));
        EXPECT_EQ(a.reshape({6}).slice(4, 5).reshape({}).to(target).item(), 4);
        EXPECT_EQ(Array<int>().to(target).device(), target);
        EXPECT_EQ(a.as<Triple>().slice(1, 2).to(target).as<int>().to_vector(), (std::vector<int>{3, 4, 5}));

        // Only the part that is asked for is computed.
        const AnyArray pending = AnyArray::pending(iota<int>(dev(), std::uint64_t{1} << 30));
        EXPECT_EQ(Array<int>(pending.view().slice(7, 9).to(target)).to_vector(), (std::vector<int>{7, 8}));
        EXPECT_EQ(pending.view().is_pending(), true);
        EXPECT_EQ(AnyExpr(a).to(target).to(dev()).device(), dev());
    }
    EXPECT_TRUE(refuses([&] { a.to(Device()); }, {"to:"}));
    EXPECT_TRUE(refuses([&] { AnyExpr(1).to(dev()); }, {"number"}));
}

TEST(Transfer, QueuesOfOneContextCopyWithoutTheHost) {
    const Array<int> a = upload<int>(dev(), {1, 2, 3});
    const Device sibling = sibling_device();
    const Profile profile;
    const Array<int> b = a.to(sibling);
    std::vector<std::string> transfers;
    for (const Profile::Row& row : profile.rows()) {
        if (row.kind == Profile::Kind::transfer) transfers.push_back(row.name);
    }
    EXPECT_EQ(transfers, std::vector<std::string>{"copy"});
    EXPECT_EQ(b.at(2), 3);
}

}  // namespace
}  // namespace clave::test
