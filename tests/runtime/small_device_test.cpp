// Run with CLAVE_TESTING set to 64 MiB of memory, 8 MiB an array, groups of 64, no doubles and two kernels
// kept.

#include "support/support.hpp"

#include <numeric>

namespace clave::test {
namespace {

constexpr std::uint64_t mib = 1 << 20;

std::vector<Array<char>> take_all_memory() {
    std::vector<Array<char>> arrays(8);
    for (Array<char>& array : arrays) {
        array = Array<char>::uninitialized(
            dev(), std::min(8 * mib, (64 * mib - dev().memory_use().in_use) / mib * mib));
    }
    return arrays;
}

std::uint64_t builds_in(auto work) {
    const Profile profile;
    work();
    std::uint64_t builds = 0;
    for (const Profile::Row& row : profile.rows()) builds += row.kind == Profile::Kind::build ? row.count : 0;
    return builds;
}

TEST(SmallDevice, KeepsTheKernelsThatWereUsedLast) {
    Array<int> a = upload<int>(dev(), {1, 2});
    const auto add = [&] { a = a + 3; };
    const auto multiply = [&] { a = a * 2; };
    // The first of these is dropped while its launch may still be queued.
    EXPECT_EQ(builds_in([&] { add(), multiply(), a = -a; }), 3U);
    EXPECT_EQ(builds_in(multiply), 0U);
    EXPECT_EQ(builds_in(add), 1U);
    EXPECT_EQ(builds_in(multiply), 0U);
    EXPECT_EQ(a.to_vector(), (std::vector{-26, -34}));
}

TEST(SmallDevice, PoolYieldsUnderPressure) {
    dev().trim_memory();
    Array<char>::uninitialized(dev(), 5 * mib);
    Array<char>::uninitialized(dev(), 6 * mib);
    EXPECT_EQ(dev().memory_use().cached, 6 * mib + (dev().info().unified_memory ? 0 : 5 * mib));
    const auto all = take_all_memory();
    EXPECT_EQ(dev().memory_use().in_use, 64 * mib);
    EXPECT_EQ(dev().memory_use().cached, 0U);
}

TEST(SmallDevice, FailedAllocationsLeaveArraysWhole) {
    Array<int> a = upload<int>(dev(), {1, 2, 3});
    auto all = take_all_memory();
    EXPECT_TRUE(refuses<OutOfMemory>([&] { a.resize(mib); }, {"4 MiB", "64 MiB"}));
    EXPECT_TRUE(refuses<OutOfMemory>([&] { a.reserve(mib); }, {"4 MiB"}));
    EXPECT_TRUE(refuses<OutOfMemory>([&] { a = iota<int>(dev(), mib); }, {"4 MiB"}));
    EXPECT_EQ(a.to_vector(), (std::vector{1, 2, 3}));

    for (int i = 0; i < 1000000; ++i) a.push_back(i);
    EXPECT_TRUE(refuses<OutOfMemory>([&] { a.at(0); }, {"cannot allocate"}));
    all.clear();
    EXPECT_EQ(a.at(2), 3);
    EXPECT_EQ(a.at(1000002), 999999);
}

TEST(SmallDevice, GrowthStopsAtTheAllocationLimit) {
    Array<int> a(dev());
    for (std::uint64_t i = 0; i < 2 * mib; ++i) a.push_back(static_cast<int>(i));
    EXPECT_TRUE(refuses<OutOfMemory>([&] { a.push_back(0); }, {"at most 8 MiB"}));
    EXPECT_EQ(a.size(), 2 * mib);
    EXPECT_EQ(a.at(2 * mib - 1), 2 * mib - 1);
}

TEST(SmallDevice, DoublesGetAnErrorRatherThanABuildLog) {
    const Array<double> a = upload<double>(dev(), {1, 2, 3});
    EXPECT_TRUE(refuses([&] { (a + 1).eval(); }, {"float64"}));
    EXPECT_TRUE(refuses([&] { matvec(a.reshape({1, 3}), a); }, {"matvec", "float64"}));
    EXPECT_TRUE(refuses([&] { transform_vertices(Mat4d(), a); }, {"float64"}));
    EXPECT_EQ(Array<float>(eval("[1, 2] * 0.5 + 1 / 4")).to_vector(), (std::vector{0.75F, 1.25F}));
}

TEST(SmallDevice, KernelsFitSmallGroups) {
    const auto y = matvec(iota<float>(dev(), {2, 3000}), full<float>(dev(), 3000, 1)).to_vector();
    EXPECT_EQ(y, (std::vector{4498500.0F, 13498500.0F}));
    Array<int> sizes = zeros<int>(dev(), 1024);
    dev()
        .build("kernel void k(global int* a) { a[get_global_id(0)] = get_local_size(0); }")
        .kernel("k")(1024, sizes);
    EXPECT_EQ(sizes.at(1023), 64);
}

TEST(SmallDevice, HostVerticesMayExceedItsMemory) {
    std::vector<float> xyz(3 * (3 * mib + 5));
    std::iota(xyz.begin(), xyz.end(), 0.0F);
    std::vector<float4> xyzw(xyz.size() / 3);
    transform_vertices(dev(), Mat4(), xyz, xyzw);
    for (std::size_t i = 0; i < xyzw.size(); ++i) {
        ASSERT_EQ(xyzw[i], (float4{xyz[3 * i], xyz[3 * i + 1], xyz[3 * i + 2], 1}));
    }
}

}  // namespace
}  // namespace clave::test
