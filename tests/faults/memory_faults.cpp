// What is refused for its size alone, and what a full device says.

#include "support/support.hpp"
#include "sweep.hpp"

namespace clave::faults {
namespace {

using test::refuses;

TEST(Memory, WhatCannotFitIsRefusedWithoutAskingTheDriver) {
    const Device dev = Device::best();
    const std::uint64_t over = dev.info().max_allocation / sizeof(float) + 1;
    constexpr std::uint64_t wraps = std::uint64_t{1} << 62;  // its bytes are 0 in 64 bits
    Array<float> a = upload(dev, ramp<float>(4));
    const Array<float> line = Array<float>::uninitialized(dev, 1 << 20);
    const View<const float> column = line.reshape({1 << 20, 1});
    const std::uint64_t in_use = dev.memory_use().in_use;

    shim::arm({shim::Kind::lost, 1});
    for (const std::uint64_t count : {over, wraps}) {
        const std::string items = std::to_string(count) + " items of 4 bytes";
        const test::Words words{items, "at most"};
        EXPECT_TRUE(refuses<OutOfMemory>([&] { Array<float>::uninitialized(dev, count); }, words));
        EXPECT_TRUE(refuses<OutOfMemory>([&] { HostArray<float>(dev, count); }, words));
        EXPECT_TRUE(refuses<OutOfMemory>([&] { a.reserve(count); }, words));
        EXPECT_TRUE(refuses<OutOfMemory>([&] { a.resize(count); }, words));
        EXPECT_TRUE(refuses<OutOfMemory>([&] { a = iota<float>(dev, count); }, words));
        EXPECT_TRUE(refuses<OutOfMemory>([&] { inclusive_scan(zeros<float>(dev, count)); }, words));
    }
    EXPECT_TRUE(refuses<OutOfMemory>([&] { a = column + line; }, {"at most"}));
    EXPECT_TRUE(refuses<OutOfMemory>([&] { matmul(column, column.transpose()).eval(); }, {"at most"}));
    EXPECT_TRUE(refuses([&] { a.resize({wraps, 4}); }, {"too large"}));
    EXPECT_TRUE(refuses([&] { a = iota<float>(dev, {wraps, 1}) + a; }, {"too large"}));
    EXPECT_EQ(shim::disarm().function, "");

    EXPECT_EQ(dev.memory_use().in_use, in_use);
    EXPECT_EQ(a.to_vector(), ramp<float>(4));
}

TEST(Memory, AFullDeviceEmptiesThePoolAndGivesTheSizes) {
    const Device dev = Device::best();
    dev.trim_memory();
    const Array<char> held = Array<char>::uninitialized(dev, 1 << 20);
    Array<char>::uninitialized(dev, 4096);
    ASSERT_EQ(dev.memory_use().cached, 4096U);

    shim::arm({shim::Kind::full, 1});
    EXPECT_TRUE(
        refuses<OutOfMemory>([&] { Array<char>::uninitialized(dev, 3 << 20); },
                             {"cannot allocate 3 MiB", dev.info().name, "already hold 1 MiB of its"}));
    shim::disarm();
    EXPECT_EQ(dev.memory_use().cached, 0U);
    EXPECT_EQ(upload(dev, ramp<int>(4)).to_vector(), ramp<int>(4));
}

TEST(Memory, TransfersNeedNone) {
    const Job job = [](Trial& t) {
        Array<int>& a = t.target(ramp<int>(8));
        std::vector<int> seen;
        const auto call = [&] {
            a.copy_from(ramp<int>(8, 1));
            seen = a.to_vector();
        };
        t.attempt(call, [&] { return seen == ramp<int>(8, 1); });
        t.expect(t.recovered(), "it threw");
    };
    EXPECT_EQ(findings_of(job, "gpu_shape=1,unified_memory=0", shim::Kind::full), std::vector<std::string>());
}

}  // namespace
}  // namespace clave::faults
