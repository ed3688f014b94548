// These run under CLAVE_CHECK=1, as do the Launch tests once more.

#include "support/support.hpp"

#include <cmath>

namespace clave::test {
namespace {

Kernel guarded_kernel(std::string_view name) {
    static const Program program = dev().build(R"(
kernel void poke(global int* safe, global int* out, long at) { *safe = 1; out[at] = 7; }
kernel void scale(global float* a) { a[get_global_id(0)] *= 2; }
kernel void copy(global const uchar* from, global uchar* to) { to[get_global_id(0)] = from[get_global_id(0)]; }
kernel void relu(global float* a) { a[get_global_id(0)] = a[get_global_id(0)] < 0 ? 0 : a[get_global_id(0)]; }
kernel void bounds(global int* low, global uint* high, int at) { atomic_min(low + at, 5); atomic_max(high + 1 - at, 5); }
kernel void sneak(global const int* a) { ((global int*)a)[2] = 7; }
)");
    return program.kernel(name);
}

TEST(CheckMode, NamesTheKernelTheArrayAndTheDistance) {
    Array<int> safe = zeros<int>(dev(), 1);
    Array<int> a = zeros<int>(dev(), 100);
    const auto poke = [&](const View<int>& out, int at) {
        return [&safe, out, at] { guarded_kernel("poke")(1, safe, out, at); };
    };
    EXPECT_TRUE(refuses<CheckError>(
        poke(a, 100), {"poke: wrote item 100 of argument 2 'out', 1 past the end of its 100 items"}));
    EXPECT_TRUE(refuses<CheckError>(poke(a, 10000), {"9901 past the end"}));
    EXPECT_TRUE(refuses<CheckError>(poke(a, -3), {"item -3", "3 before its start"}));
    EXPECT_TRUE(refuses<CheckError>(poke(a.slice(5, 8), 3), {"1 past the end of its 3 items"}));
    EXPECT_TRUE(refuses<CheckError>(poke(a.slice(0, 0), 0), {"its 0 items"}));
    EXPECT_EQ(safe.item(), 0);
    EXPECT_EQ(a.to_vector(), std::vector<int>(100));
    poke(a, 99)();
    EXPECT_EQ(a.at(99), 7);
}

TEST(CheckMode, SeesWritesThatDependOnWhatWasRead) {
    Array<float> a = zeros<float>(dev(), 10);
    EXPECT_TRUE(refuses<CheckError>([&] { guarded_kernel("scale")(1 << 20, a); },
                                    {"items 10 to 1048575", "up to 1048566 past"}));
    EXPECT_TRUE(refuses<CheckError>([&] { guarded_kernel("relu")(11, a); }, {"item 10"}));
    const auto bounds = [&](int at) {
        return [&a, at] {
            guarded_kernel("bounds")(1, a.slice(0, 1).as<int>(), a.slice(5, 6).as<unsigned>(), at);
        };
    };
    EXPECT_TRUE(refuses<CheckError>(bounds(1), {"'low'"}));
    EXPECT_TRUE(refuses<CheckError>(bounds(0), {"'high'"}));
    const Array<std::uint8_t> from = zeros<std::uint8_t>(dev(), 5);
    Array<std::uint8_t> to = from.clone();
    EXPECT_TRUE(
        refuses<CheckError>([&] { guarded_kernel("copy")(6, from, to); }, {"item 5 of argument 2 'to'"}));
}

TEST(CheckMode, ReadOnlyArraysMustNotChange) {
    Array<int> safe = zeros<int>(dev(), 1);
    const Array<int> a = zeros<int>(dev(), 8);
    EXPECT_TRUE(refuses<CheckError>([&] { guarded_kernel("poke")(1, safe, read_only(a), 4); },
                                    {"item 4", "'out'", "read-only"}));
    EXPECT_TRUE(
        refuses<CheckError>([&] { guarded_kernel("sneak")(1, a); }, {"sneak", "item 2", "read-only"}));
    EXPECT_EQ(a.to_vector(), std::vector<int>(8));
}

TEST(CheckMode, UninitializedArraysArePoisoned) {
    zeros<float>(dev(), 33).eval();  // leaves zeros in the pool
    for (const float item : Array<float>::uninitialized(dev(), 33).to_vector()) EXPECT_TRUE(std::isnan(item));
    for (const double item : Array<double>::uninitialized(dev(), 3).to_vector())
        EXPECT_TRUE(std::isnan(item));
    for (const auto item : Array<std::uint8_t>::uninitialized(dev(), 3).to_vector()) EXPECT_EQ(item, 0xA5);
}

}  // namespace
}  // namespace clave::test
