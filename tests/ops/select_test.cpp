#include "support/support.hpp"
#include "support/tiles.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace clave::test {
namespace {

using Words32 = std::vector<std::uint32_t>;

struct Padded {
    std::uint8_t tag;
    std::int32_t number;
};
CLAVE_STRUCT(Padded, tag, number);

/// Runs of equal keys, whose mean length is `length`.
Words32 runs_of(std::size_t size, std::uint32_t length) {
    Words32 keys = random_values<std::uint32_t>(size, size);
    for (std::size_t i = 1; i < size; ++i) keys[i] = keys[i] % length == 0 ? keys[i] : keys[i - 1];
    return keys;
}

TEST(Select, SizesOfCompressAgainstTheStandardLibrary) {
    for (const std::size_t size : tile_edges(1 << 19)) {
        const Words32 values = random_values<std::uint32_t>(size, size);
        const Array<std::uint32_t> array = upload(dev(), values);
        for (const std::uint32_t limit : {0U, 1U << 31, UINT32_MAX}) {
            Words32 expected;
            std::ranges::copy_if(values, std::back_inserter(expected), [&](auto x) { return x < limit; });
            EXPECT_TRUE(compress(array < limit, array).to_vector() == expected) << size;
        }
    }
}

TEST(Select, SizesOfRunsAgainstTheStandardLibrary) {
    for (const std::size_t size : tile_edges(1 << 17)) {
        const Words32 keys = runs_of(size, size % 2 == 0 ? 3 : 9001);
        const auto values = random_values<std::int32_t>(size, 1);
        Words32 heads;
        std::ranges::unique_copy(keys, std::back_inserter(heads));
        std::vector<std::int64_t> sums(heads.size());
        for (std::size_t i = 0, run = 0; i < size; ++i)
            sums[run += i > 0 && keys[i] != keys[i - 1]] += values[i];

        const Array<std::uint32_t> array = upload(dev(), keys);
        EXPECT_TRUE(unique_consecutive(array).to_vector() == heads) << size;
        const auto runs = reduce_by_key(array, upload(dev(), values));
        EXPECT_TRUE(runs.keys.to_vector() == heads) << size;
        EXPECT_TRUE(runs.values.to_vector() == sums) << size;
    }
}

TEST(Select, OneRunJustPastAGroup) {
    const auto runs = reduce_by_key(zeros<std::int8_t>(dev(), 129), full<std::int8_t>(dev(), 129, 1));
    EXPECT_EQ(runs.values.to_vector(), std::vector<std::int64_t>{129});
}

TEST(Select, AnOutputKeepsWhatIsPastTheResult) {
    Array<std::uint32_t> array = iota<std::uint32_t>(dev(), 100000);
    Array<std::uint32_t> target = full<std::uint32_t>(dev(), 100001, 9);
    for (const std::size_t end : {70002, 100001}) {
        EXPECT_EQ(compress(array < 70000, array, out(target.slice(1, end))), 70000);
        const Words32 got = target.to_vector();
        EXPECT_TRUE(std::ranges::equal(std::span(got).subspan(1, 70000), array.slice(0, 70000).to_vector()));
        EXPECT_EQ(std::ranges::count(got, 9), 30002);
    }
    EXPECT_TRUE(
        refuses([&] { compress(array < 11, array, out(target.slice(99990, 100000))); }, {"11 items", "10"}));
    EXPECT_EQ(target.at(99990), 9);
    EXPECT_EQ(compress(array < 3, array, out(array.slice(1, 100000))), 3);
    EXPECT_EQ(array.slice(0, 5).to_vector(), (Words32{0, 0, 1, 2, 4}));
}

template <std::size_t Size>
void compress_structs() {
    using Item = std::array<std::uint8_t, Size>;
    const auto bytes = random_values<std::uint8_t>(Size * 20000, Size);
    std::vector<Item> items(20000);
    std::memcpy(items.data(), bytes.data(), bytes.size());
    std::vector<float> mask;
    std::vector<Item> expected;
    for (const Item& item : items) {
        mask.push_back(item[0] < 100 ? 0.5F : 0);
        if (item[0] < 100) expected.push_back(item);
    }
    EXPECT_TRUE(compress(upload(dev(), mask, {100, 200}), upload(dev(), items, {100, 200})).to_vector() ==
                expected);
}

TEST(Select, StructsOfAnySize) {
    compress_structs<3>();
    compress_structs<200>();
}

TEST(Select, UniqueSortsAndCountsNanAndZeroOnce) {
    const std::vector<float> got =
        unique(upload<float>(dev(), {3, NAN, -0.0F, 3, -NAN, 0, -1, 3}, {2, 4})).to_vector();
    ASSERT_EQ(got.size(), 4);
    EXPECT_EQ(std::vector(got.begin(), got.begin() + 3), (std::vector<float>{-1, 0, 3}));
    EXPECT_TRUE(std::isnan(got[3]));
}

TEST(Select, StructKeysIgnoreTheirPadding) {
    std::vector<Padded> keys(4);
    for (int i = 0; i < 4; ++i) {
        std::memset(&keys[i], i, sizeof(Padded));
        keys[i].tag = 1;
        keys[i].number = i / 3;
    }
    Array<Padded> run_keys = zeros<Padded>(dev(), 4);
    Array<int> lasts = zeros<int>(dev(), 4);
    const Function<int(int, int)> last("int last(int a, int b) { return b; }", "last");
    EXPECT_EQ(
        reduce_by_key(upload(dev(), keys), upload<int>(dev(), {5, 7, 6, 1}), last, out(run_keys), out(lasts)),
        2);
    EXPECT_EQ(lasts.to_vector(), (std::vector{6, 1, 0, 0}));
    EXPECT_EQ(run_keys.at(1).number, 1);
}

TEST(Select, VectorKeysOfOneSizeDifferInTheirLanes) {
    const Array<float4> keys = upload<float4>(dev(), {{1, 2, 3, 7}, {1, 2, 3, 8}, {4, 5, 6, 0}});
    EXPECT_EQ(unique_consecutive(keys.as<float3>()).size(), 2);
    EXPECT_EQ(unique_consecutive(keys).size(), 3);
}

TEST(Select, MistakesAreNamed) {
    Array<int> array = zeros<int>(dev(), 6);
    EXPECT_TRUE(refuses([&] { compress(array.slice(0, 5), array); }, {"mask", "(5,)", "(6,)"}));
    EXPECT_TRUE(refuses([&] { compress(array, array, out(array.reshape({2, 3}))); }, {"(2, 3)", "rank 1"}));
    EXPECT_TRUE(refuses([&] { reduce_by_key(array.slice(0, 5), array); }, {"keys", "(5,)", "(6,)"}));
    EXPECT_TRUE(refuses([&] { reduce_by_key(array, array, Max{}, out(array), out(array)); }, {"overlap"}));
    EXPECT_TRUE(refuses([] { unique(zeros<float2>(dev(), 2)); }, {"no order", "unique_consecutive"}));
}

}  // namespace
}  // namespace clave::test
