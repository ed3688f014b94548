#include "support/support.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace clave::test {
namespace {

using Words32 = std::vector<std::uint32_t>;
using In = View<const std::uint32_t>;
using To = View<std::uint32_t>;

TEST(Pipeline, AnyLengthAndAlignmentOfOrdinaryAndPinnedMemory) {
    for (const std::size_t count : {0, 1, 33, 70001, 2500003}) {
        const Words32 a = random_values<std::uint32_t>(count + 3, count);
        HostArray<std::uint32_t> b(dev(), count);
        std::iota(b.begin(), b.end(), 9);
        Words32 sums(count + 2, 77);
        HostArray<std::uint32_t> copies(dev(), count);
        std::uint64_t seen = 0;
        const auto work = [&](const In& x, const In& y, const To& sum, const To& copy, std::uint64_t first) {
            EXPECT_EQ(first, std::exchange(seen, seen + x.size()));
            sum.assign(x + y);
            copy.assign(x);
        };
        pipeline(dev(), work, std::span(a).subspan(3), b, out(std::span(sums).subspan(1, count)),
                 out(copies));
        EXPECT_EQ(seen, count);
        Words32 expected(count + 2, 77);
        for (std::size_t i = 0; i < count; ++i) expected[i + 1] = a[i + 3] + b[i];
        EXPECT_TRUE(sums == expected) << count;
        EXPECT_TRUE(std::equal(copies.begin(), copies.end(), a.begin() + 3));
    }
}

TEST(Pipeline, RunsAUsersKernelOnStructs) {
    using Triple = std::array<std::int32_t, 3>;
    const Kernel sum3 = dev()
                            .build(R"(typedef struct { int v[3]; } Triple;
        kernel void sum3(global const Triple* in, global long* sums) {
            const Triple t = in[get_global_id(0)];
            sums[get_global_id(0)] = (long)t.v[0] + t.v[1] + t.v[2];
        })")
                            .kernel("sum3");
    for (const std::size_t count : {77, 331072}) {
        const auto numbers = random_values<std::int32_t>(3 * count + 1, 4);
        const std::span triples(reinterpret_cast<const Triple*>(&numbers[1]), numbers.size() / 3);
        std::vector<std::int64_t> sums(triples.size());
        pipeline(
            dev(), [&](auto in, auto result) { sum3(Range(in.size()).local(1), in, result); }, triples,
            out(sums));
        EXPECT_TRUE(std::ranges::equal(sums, triples, {}, {},
                                       [](const Triple& t) { return std::int64_t{t[0]} + t[1] + t[2]; }));
    }
}

TEST(Pipeline, AnOutputMayOverlapAnInput) {
    const Words32 start = random_values<std::uint32_t>(1500005, 2);
    const std::size_t count = start.size() - 5;
    for (const auto& [from, to] : {std::pair(0, 0), {0, 5}, {5, 0}}) {
        Words32 host = start;
        pipeline(
            dev(), [](const In& x, const To& y) { y.assign(x + x); }, std::span(host).subspan(from, count),
            out(std::span(host).subspan(to, count)));
        Words32 expected = start;
        for (std::size_t i = 0; i < count; ++i) expected[to + i] = 2 * start[from + i];
        EXPECT_TRUE(host == expected) << from << " to " << to;
    }
}

/// Runs work on an input and an output, of ordinary and of pinned memory, in one chunk and in many.
/// `expected` takes an input and the output's old item.
void expect_update(auto work, auto expected) {
    for (const std::size_t count : {1001, 2000003}) {
        const Words32 a = random_values<std::uint32_t>(count, 6);
        const Words32 old = random_values<std::uint32_t>(count, 7);
        Words32 wanted(count);
        std::ranges::transform(a, old, wanted.begin(), expected);
        Words32 ordinary(count + 1);
        HostArray<std::uint32_t> pinned(dev(), count);
        for (const std::span<std::uint32_t> c :
             {std::span(ordinary).subspan(1), std::span<std::uint32_t>(pinned)}) {
            std::ranges::copy(old, c.begin());
            pipeline(dev(), work, a, out(c));
            EXPECT_TRUE(std::ranges::equal(c, wanted)) << count;
        }
    }
}

TEST(Pipeline, AnOutputStartsWithItsOldItems) {
    expect_update([](const In& a, const To& c) { c += a; }, std::plus<>());
    const Kernel add = dev()
                           .build(R"(kernel void add(global const uint* a, global uint* c, ulong n) {
                                         if (get_global_id(0) < n) c[get_global_id(0)] += a[get_global_id(0)];
                                     })")
                           .kernel("add");
    expect_update([&](const In& a, const To& c) { add(padded(a.size()).local(64), a, c, a.size()); },
                  std::plus<>());
    const auto on_the_host = [](const In& a, const To& c) {
        auto items = c.map_write();
        std::ranges::transform(a.to_vector(), items, items.begin(), std::plus<>());
    };
    expect_update(on_the_host, std::plus<>());
}

TEST(Pipeline, ItemsThatTheWorkSkipsStay) {
    const auto old = [](std::uint32_t /*a*/, std::uint32_t c) { return c; };
    expect_update([](const In& /*a*/, const To& /*c*/) {}, old);
    Words32 host(2000003, 7);
    Words32 expected = host;
    const auto ends = [&](const To& c, std::uint64_t first) {
        if (first == 0) {
            c.assign(1);
            std::fill_n(expected.begin(), c.size(), 1);
        } else {
            c.slice(0, 1).assign(2);
            c.set(c.size() - 1, 3);
            expected[first] = 2;
            expected[first + c.size() - 1] = 3;
        }
    };
    pipeline(dev(), ends, out(host));
    EXPECT_TRUE(host == expected);
}

TEST(Pipeline, AnOutputThatIsReplacedIsNotUploaded) {
    if (dev().info().unified_memory) GTEST_SKIP() << "it has no bus";
    const Words32 a(2000003, 1);
    Words32 c(a.size());
    const auto uploaded = [&](auto work) {
        const Profile profile;
        pipeline(dev(), work, a, out(c));
        std::uint64_t bytes = 0;
        for (const auto& row : profile.rows()) bytes += row.name == "upload" ? row.bytes : 0;
        return bytes;
    };
    const std::uint64_t bytes = sizeof(a[0]) * a.size();
    EXPECT_EQ(uploaded([](const In& x, const To& y) {
                  y.assign(x + x);
                  y += x;
              }),
              bytes);
    EXPECT_EQ(uploaded([](const In& x, const To& y) { y += x; }), 2 * bytes);
    EXPECT_EQ(std::ranges::count(c, 4), c.size());
}

TEST(Pipeline, LaterRunsTakeNoMoreMemory) {
    const Words32 in(3000000, 1);
    Words32 result(in.size());
    const auto held_after_a_run = [&] {
        pipeline(
            dev(), [](const In& x, const To& y) { y.assign(x + x); }, in, out(result));
        return dev().memory_use().in_use + dev().memory_use().cached;
    };
    const std::uint64_t first = held_after_a_run();
    EXPECT_EQ(held_after_a_run(), first);
    EXPECT_EQ(std::ranges::count(result, 2), result.size());
}

TEST(Pipeline, SharedMemoryIsNotCopied) {
    if (!dev().info().unified_memory || dev().info().kind != DeviceKind::cpu) GTEST_SKIP() << "it has a bus";
    const std::vector<std::array<float, 3>> in(400000);
    std::vector<float> result(in.size());
    std::uint64_t copied = 0;
    const auto work = [&](const auto& x, const auto& y, std::uint64_t first) {
        if (x.map_read().data() != &in[first] || y.map_read().data() != &result[first]) copied += x.size();
    };
    pipeline(dev(), work, in, out(result));
    EXPECT_LE(copied, 128);
}

TEST(Pipeline, AKeptChunkOutlivesTheHostsMemory) {
    Expr<std::uint32_t> kept;
    {
        Words32 host(1000, 3);
        pipeline(
            dev(), [&](const In& x) { kept = x + x; }, host);
        std::ranges::fill(host, 0);
    }
    EXPECT_EQ(kept.to_vector(), Words32(1000, 6));
}

TEST(Pipeline, WorkMayWaitOrThrow) {
    const Words32 in = random_values<std::uint32_t>(2000000, 5);
    HostArray<std::uint32_t> result(dev(), in.size());
    const auto failing = [&](const In& x, const To& y, std::uint64_t first) {
        y.assign(x);
        if (first + x.size() == in.size()) throw UsageError("the last chunk");
    };
    EXPECT_TRUE(refuses([&] { pipeline(dev(), failing, in, out(result)); }, {"the last chunk"}));
    Words32 gathered;
    pipeline(
        dev(), [&](const In& x) { std::ranges::copy(x.to_vector(), std::back_inserter(gathered)); }, in);
    EXPECT_TRUE(gathered == in);
}

TEST(Pipeline, MistakesAreNamed) {
    Words32 a(10);
    Words32 b(11);
    const auto idle = [](const auto& /*x*/, const auto& /*y*/) {};
    EXPECT_TRUE(refuses([&] { pipeline(dev(), idle, a, out(b)); }, {"range 2", "11", "10"}));
    EXPECT_TRUE(refuses([&] { pipeline(dev(), idle, out(a), out(a)); }, {"overlap"}));
    EXPECT_TRUE(refuses([&] { pipeline(Device(), idle, a, a); }, {"pipeline", "no device"}));
}

}  // namespace
}  // namespace clave::test
