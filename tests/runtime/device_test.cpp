#include "support/support.hpp"

#include <chrono>

namespace clave::test {
namespace {

TEST(Device, DescribesItself) {
    const DeviceInfo& info = dev().info();
    EXPECT_TRUE(contains(info.version, {"OpenCL"}));
    EXPECT_FALSE(info.name.empty() || info.vendor.empty() || info.platform.empty() ||
                 info.driver_version.empty());
    EXPECT_EQ(info.name.find('\0'), std::string::npos);
    EXPECT_GE(info.compute_units, 1U);
    EXPECT_GE(info.global_memory, info.max_allocation);
    EXPECT_GE(info.local_memory, 16384U);
    EXPECT_GE(info.max_work_item_sizes.size(), 3U);
    EXPECT_TRUE(info.has_extension(info.extensions.at(0)));
    EXPECT_FALSE(info.has_extension("cl_khr"));
}

TEST(Device, OpeningTwiceGivesOneContext) {
    const Device again = Device::open(dev().info().id);
    EXPECT_EQ(again, dev());
    EXPECT_EQ((upload<int>(dev(), {1, 2}) + upload<int>(again, {10, 20})).to_vector(), (std::vector{11, 22}));
    EXPECT_TRUE(refuses([] { Device::open("no such thing"); }, {"no such thing", dev().info().name}));
}

TEST(Device, EmptyHandlesSaySo) {
    EXPECT_TRUE(refuses([] { Device().finish(); }, {"default-constructed"}));
    EXPECT_TRUE(refuses([] { iota<int>(Device(), 3); }, {"iota", "Device::best"}));
    EXPECT_TRUE(refuses([] { Array<int>().push_back(1); }, {"push_back", "default-constructed"}));
    EXPECT_TRUE(refuses([] { Expr<int>().eval(); }, {"default-constructed"}));
    EXPECT_TRUE(refuses([] { Program().kernel("k"); }, {"default-constructed"}));
    EXPECT_TRUE(refuses([] { Kernel()(1); }, {"default-constructed"}));
    EXPECT_TRUE(Event().done());
}

TEST(Device, EventsBracketWork) {
    auto a = Array<float>::uninitialized(dev(), 1 << 22);
    const auto start = std::chrono::steady_clock::now();
    const Event before = dev().mark();
    a = sin(iota<float>(dev(), a.size()));
    const Event after = dev().mark();
    const double seconds = after.seconds_since(before);
    EXPECT_GT(seconds, 0);
    EXPECT_LE(seconds, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    EXPECT_TRUE(before.done() && after.done());
    EXPECT_TRUE(refuses([&] { after.seconds_since(Event()); }, {"mark()"}));
}

TEST(Device, PoolReusesMemoryAndGivesItBack) {
    dev().trim_memory();
    const std::uint64_t before = dev().memory_use().in_use;
    for (int i = 0; i < 50; ++i) {
        const auto a = Array<char>::uninitialized(dev(), 3000000 + i);
        EXPECT_NEAR(static_cast<double>(dev().memory_use().in_use - before), 3030000, 30000);
    }
    EXPECT_EQ(dev().memory_use().in_use, before);
    EXPECT_NEAR(static_cast<double>(dev().memory_use().cached), 3030000, 30000);
    dev().trim_memory();
    EXPECT_EQ(dev().memory_use().cached, 0U);
}

TEST(Device, RefusesAnArrayOverTheAllocationLimit) {
    EXPECT_TRUE(
        refuses<OutOfMemory>([] { Array<char>::uninitialized(dev(), dev().info().max_allocation + 1); },
                             {"at most", dev().info().name}));
    EXPECT_TRUE(refuses<OutOfMemory>([] { Array<double>::uninitialized(dev(), 1L << 62); }, {"at most"}));
}

TEST(Device, ThreadsShareItAndReadOneArray) {
    Array<int> shared(dev());
    for (int i = 0; i < 1000; ++i) shared.push_back(i);
    const Array<int>& input = shared;  // the first reader sends the items
    on_threads(8, [&input](int t) {
        for (int round = 0; round < 50; ++round) {
            Array<int> own = input * t + round;
            own.push_back(input.map_read()[7]);
            ASSERT_EQ(own.at(999), 999 * t + round);
            ASSERT_EQ(own.at(1000), 7);
        }
    });
}

}  // namespace
}  // namespace clave::test
