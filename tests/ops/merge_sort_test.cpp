#include "support/support.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>

namespace clave::test {
namespace {

using Word = std::uint32_t;

/// A function whose answers a key can spoil, so that one build of each kernel serves many tests. Most keys go
/// by their high byte alone, which leaves many ties. The largest stand for comparisons that are no order.
constexpr const char* by_high_byte_source = R"(
bool by_high_byte(uint a, uint b) {
    if (a >> 24 == 255 || b >> 24 == 255) return (a * 2654435761u ^ b * 40503u) >> 13 & 1;  // at random
    if (a >> 24 == 254 || b >> 24 == 254) return true;
    if (a >> 24 == 253 || b >> 24 == 253) return false;  // as NaN
    if (a >> 24 == 252 && b >> 24 == 252) return a % 5 <= b % 5;
    return a >> 24 < b >> 24;
})";
constexpr Word first_spoiler = 252;

const Function<bool(Word, Word)> by_high_byte(by_high_byte_source, "by_high_byte");

bool has_lower_byte(Word a, Word b) { return a >> 24 < b >> 24; }

std::vector<Word> orderly_keys(std::size_t count) {
    std::vector<Word> keys = random_values<Word>(count, count);
    for (Word& key : keys) key %= first_spoiler << 24;
    return keys;
}

/// Every tile and piece is a power of two times a work-item's share. These are the sizes around each, and
/// around three of them, which leaves a run without a partner.
std::set<std::size_t> sizes_up_to(std::size_t most, std::size_t share) {
    std::set<std::size_t> sizes;
    for (const std::size_t odd : {std::size_t{1}, std::size_t{3}, share, 3 * share}) {
        for (std::size_t size = odd; size <= most; size *= 2) sizes.insert({size - 1, size, size + 1});
    }
    return sizes;
}

template <class T>
std::vector<T> stably_sorted(std::vector<T> items, auto less) {
    std::stable_sort(items.begin(), items.end(), less);
    return items;
}

template <class T>
std::vector<std::int64_t> stable_order(const std::vector<T>& keys, auto less) {
    std::vector<std::int64_t> order(keys.size());
    std::iota(order.begin(), order.end(), 0);
    return stably_sorted(order, [&](std::int64_t a, std::int64_t b) { return less(keys[a], keys[b]); });
}

template <class T>
std::vector<T> permuted(const std::vector<T>& items, const std::vector<std::int64_t>& order) {
    std::vector<T> result(order.size());
    std::transform(order.begin(), order.end(), result.begin(), [&](std::int64_t i) { return items.at(i); });
    return result;
}

std::vector<Word> sorted_on_device(const std::vector<Word>& keys) {
    Array<Word> array = upload(dev(), keys);
    sort(array, by_high_byte);
    return array.to_vector();
}

/// Sorts the keys and their positions in the middle of longer arrays, whose ends must stay as they are.
template <class T>
std::vector<std::int64_t> order_on_device(const std::vector<T>& keys, const Function<bool(T, T)>& less) {
    const std::size_t count = keys.size();
    std::vector<T> all(count + 4, keys.empty() ? T{} : keys.front());
    std::copy(keys.begin(), keys.end(), all.begin() + 3);
    std::vector<std::int64_t> positions(count + 2);
    std::iota(positions.begin(), positions.end(), -1);
    Array<T> device_keys = upload(dev(), all);
    Array<std::int64_t> device_positions = upload(dev(), positions);
    sort_by_key(device_keys.slice(3, 3 + count), device_positions.slice(1, 1 + count), less);

    positions = device_positions.to_vector();
    EXPECT_EQ(positions.front(), -1);
    EXPECT_EQ(positions.back(), static_cast<std::int64_t>(count));
    std::vector<std::int64_t> order(positions.begin() + 1, positions.end() - 1);
    std::ranges::copy(permuted(keys, order), all.begin() + 3);
    EXPECT_TRUE(device_keys.to_vector() == all) << count << " keys parted from their values";
    return order;
}

TEST(MergeSort, SizesAroundEveryBoundary) {
    for (const std::size_t size : sizes_up_to(1 << 17, 15)) {
        const std::vector<Word> keys = orderly_keys(size);
        ASSERT_TRUE(sorted_on_device(keys) == stably_sorted(keys, has_lower_byte)) << size;
    }
}

TEST(MergeSort, LongestPieces) {
    const std::vector<Word> keys = orderly_keys((1 << 19) + 77);
    EXPECT_TRUE(sorted_on_device(keys) == stably_sorted(keys, has_lower_byte));
}

TEST(MergeSort, ValuesTravelWithTheirKeys) {
    for (const std::size_t size : sizes_up_to(1 << 14, 15)) {
        const std::vector<Word> keys = orderly_keys(size);
        ASSERT_TRUE(order_on_device(keys, by_high_byte) == stable_order(keys, has_lower_byte)) << size;
    }
}

TEST(MergeSort, SortedReversedAndEqualKeys) {
    std::vector<Word> keys = stably_sorted(orderly_keys(20011), has_lower_byte);
    EXPECT_TRUE(sorted_on_device(keys) == keys);
    std::reverse(keys.begin(), keys.end());
    EXPECT_TRUE(sorted_on_device(keys) == stably_sorted(keys, has_lower_byte));
    for (Word& key : keys) key &= 0xFFFFFF;
    EXPECT_TRUE(sorted_on_device(keys) == keys);
}

TEST(MergeSort, NoOrderStillKeepsEveryItem) {
    for (const std::size_t size : {2, 37, 1000, 12007}) {
        for (Word spoiler = first_spoiler; spoiler < 256; ++spoiler) {
            for (const std::size_t one_in : {1, 3, 500}) {
                std::vector<Word> keys = orderly_keys(size);
                for (std::size_t i = 0; i < size; i += one_in) keys[i] = spoiler << 24 | (keys[i] & 0xFFFFFF);
                const auto positions = stably_sorted(order_on_device(keys, by_high_byte), std::less());
                for (std::size_t i = 0; i < size; ++i)
                    ASSERT_EQ(positions[i], static_cast<std::int64_t>(i)) << size << " keys with " << spoiler;
            }
        }
    }
}

/// Three bytes, so that it has no alignment.
struct Colour {
    std::uint8_t red, green, blue;
    friend bool operator==(const Colour&, const Colour&) = default;
};
CLAVE_STRUCT(Colour, red, green, blue);

TEST(MergeSort, TinyStructsWithTinyValues) {
    const Function<bool(Colour, Colour)> greener("bool f(Colour a, Colour b) { return a.green > b.green; }",
                                                 "f");
    const auto bytes = random_values<std::uint8_t>(9001, 1);
    std::vector<Colour> colours;
    for (const Word bits : random_values<Word>(bytes.size(), 2)) {
        colours.push_back({static_cast<std::uint8_t>(bits), static_cast<std::uint8_t>(bits >> 8),
                           static_cast<std::uint8_t>(bits >> 16)});
    }
    Array<Colour> keys = upload(dev(), colours);
    Array<std::uint8_t> values = upload(dev(), bytes);
    sort_by_key(keys, values, greener);
    const auto order = stable_order(colours, [](Colour a, Colour b) { return a.green > b.green; });
    EXPECT_TRUE(keys.to_vector() == permuted(colours, order));
    EXPECT_TRUE(values.to_vector() == permuted(bytes, order));
}

struct Page {
    std::array<Word, 255> words;
    Word number;
    friend bool operator==(const Page&, const Page&) = default;
};
CLAVE_STRUCT(Page, words, number);

TEST(MergeSort, LargestStructs) {
    const Function<bool(Page, Page)> earlier("bool f(Page a, Page b) { return a.number < b.number; }", "f");
    for (const std::size_t size : sizes_up_to(256, 1)) {
        std::vector<Page> pages(size);
        for (std::size_t i = 0; i < size; ++i) {
            std::ranges::copy(random_values<Word>(255, i), pages[i].words.begin());
            pages[i].number = pages[i].words[0] % 50;
        }
        const auto order =
            stable_order(pages, [](const Page& a, const Page& b) { return a.number < b.number; });
        ASSERT_TRUE(order_on_device(pages, earlier) == order) << size;
    }
}

TEST(MergeSort, ArgsortOfVectors) {
    // The names are ones that the kernels use too.
    const Function<bool(float4, float4)> lower(
        "#define TILE 8\nfloat tile(float4 v) { return floor(v.z * TILE); }\n"
        "bool LESS(float4 a, float4 b) { return tile(a) < tile(b); }",
        "LESS");
    std::vector<float4> points;
    for (const float z : random_values<float>(700, 3)) points.push_back({-z, 1, z, 0});
    const Array<float4> keys = upload(dev(), points);
    EXPECT_TRUE(argsort(keys, lower).to_vector() == stable_order(points, [](float4 a, float4 b) {
                    return std::floor(a.z * 8) < std::floor(b.z * 8);
                }));
    EXPECT_TRUE(keys.to_vector() == points);
}

TEST(MergeSort, TakesOneCopyOfTheData) {
    Array<Word> keys = upload(dev(), orderly_keys(100000));
    dev().trim_memory();
    const std::uint64_t before = dev().memory_use().in_use;
    sort(keys, by_high_byte);
    EXPECT_EQ(dev().memory_use().in_use, before);
    EXPECT_LE(dev().memory_use().cached, keys.size() * sizeof(Word) * 115 / 100);
}

TEST(MergeSortErrors, AFaultyComparisonIsBlamedAndChangesNothing) {
    Array<int> keys = upload<int>(dev(), {3, 1, 2});
    const Function<bool(int, int)> faulty("\nbool f(int a, int b) { return a < c; }", "f");
    EXPECT_TRUE(refuses<BuildError>([&] { sort(keys, faulty); }, {"f: <source>", "<source>:2:35"}));
    EXPECT_EQ(keys.to_vector(), (std::vector{3, 1, 2}));
}

}  // namespace
}  // namespace clave::test
