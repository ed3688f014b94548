#include "support/support.hpp"
#include "support/tiles.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

namespace clave::test {
namespace {

using Words32 = std::vector<std::uint32_t>;

/// x -> scale * x + shift. Composing these is associative, and does not commute.
struct Affine {
    std::uint32_t scale, shift, steps;
    friend bool operator==(const Affine&, const Affine&) = default;
};
CLAVE_STRUCT(Affine, scale, shift, steps);

Affine then(const Affine& a, const Affine& b) {
    return {a.scale * b.scale, a.shift * b.scale + b.shift, a.steps + b.steps};
}

template <class T, class Operation>
std::vector<T> host_scan(std::vector<T> values, Operation operation) {
    std::partial_sum(values.begin(), values.end(), values.begin(), operation);
    return values;
}

TEST(Scan, SizesAgainstTheStandardLibrary) {
    for (const std::size_t size : tile_edges(1 << 19)) {
        const Words32 values = random_values<std::uint32_t>(size, size);
        Array<std::uint32_t> array = upload(dev(), values);
        EXPECT_TRUE(inclusive_scan(array).to_vector() == host_scan(values, std::plus())) << size;

        Words32 expected(size);
        std::exclusive_scan(values.begin(), values.end(), expected.begin(), 7U);
        exclusive_scan(array, initial(7), out(array));
        EXPECT_TRUE(array.to_vector() == expected) << size;
    }
}

TEST(Scan, SizesWithAnOperationThatDoesNotCommuteAndSegments) {
    const Function<Affine(Affine, Affine)> compose(
        "Affine then(Affine a, Affine b) {"
        "  return (Affine){a.scale * b.scale, a.shift * b.scale + b.shift, a.steps + b.steps}; }",
        "then");
    const Affine start{3, 4, 0};
    for (const std::size_t size : tile_edges(1 << 16)) {
        const Words32 words = random_values<std::uint32_t>(size, size);
        std::vector<Affine> values(size);
        std::vector<Affine> expected(size);
        const std::uint32_t rarity = size % 2 == 0 ? 5 : 20011;
        for (std::size_t i = 0; i < size; ++i) {
            values[i] = {words[i] | 1, words[i] >> 7, 1};
            expected[i] = i == 0 || words[i] % rarity == 0 ? start : then(expected[i - 1], values[i - 1]);
        }
        const auto heads = upload(dev(), words) % rarity == 0;
        EXPECT_TRUE(
            exclusive_scan(upload(dev(), values), compose, segments(heads), initial(start)).to_vector() ==
            expected)
            << size;
    }
}

TEST(Scan, InPlace) {
    Array<std::uint32_t> array = upload<std::uint32_t>(dev(), {3, 1, 4, 1, 5, 9, 2, 6});
    exclusive_scan(array, out(array));
    EXPECT_EQ(array.to_vector(), (Words32{0, 3, 4, 8, 9, 14, 23, 25}));
}

TEST(Scan, IntegersWrapInTheTypeOfTheResult) {
    const auto bytes = random_values<std::int8_t>(150001, 1);
    Array<std::int8_t> sums = upload(dev(), bytes);
    inclusive_scan(sums, out(sums));
    EXPECT_TRUE(sums.to_vector() == host_scan(bytes, [](std::int8_t a, std::int8_t b) {
                    return static_cast<std::int8_t>(a + b);
                }));
    auto longs = random_values<std::uint64_t>(40001, 2);
    for (std::uint64_t& value : longs) value |= 1;
    EXPECT_TRUE(inclusive_scan(upload(dev(), longs), Prod{}).to_vector() ==
                host_scan(longs, std::multiplies()));
    EXPECT_EQ(inclusive_scan(upload<bool>(dev(), {false, true, false}), Max{}).to_vector(),
              (std::vector{false, true, true}));
}

TEST(Scan, MinimaAndMaximaStartFromTheirIdentityAndKeepNan) {
    const auto shorts = random_values<std::int16_t>(70001, 3);
    std::vector<std::int16_t> expected(shorts.size());
    std::exclusive_scan(shorts.begin(), shorts.end(), expected.begin(), std::int16_t{INT16_MAX},
                        [](std::int16_t a, std::int16_t b) { return std::min(a, b); });
    EXPECT_TRUE(exclusive_scan(upload(dev(), shorts), Min{}).to_vector() == expected);

    std::vector<float> values(50000, -2);
    values[40000] = NAN;
    const std::vector<float> maxima = exclusive_scan(upload(dev(), values), Max{}).to_vector();
    EXPECT_EQ(maxima[0], -INFINITY);
    EXPECT_EQ(std::count(maxima.begin(), maxima.end(), -2), 40000);
    EXPECT_TRUE(std::all_of(maxima.begin() + 40001, maxima.end(), [](float x) { return std::isnan(x); }));
}

TEST(Scan, FloatsAreAccurateAndRepeatable) {
    auto values = random_values<float>(1500001, 4);
    for (float& value : values) value += 1;
    const Array<float> array = upload(dev(), values);
    const std::vector<float> first = inclusive_scan(array).to_vector();
    double exact = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        exact += values[i];
        ASSERT_NEAR(first[i], exact, 3e-6 * exact) << i;
    }
    for (int run = 0; run < 3; ++run) {
        Array<float> again = array.clone();
        inclusive_scan(again, out(again));
        EXPECT_TRUE(again.to_vector() == first);
    }
}

TEST(ScanLarge, FloatOnesDoNotStall) {
    EXPECT_EQ(inclusive_scan(full<float>(dev(), 1 << 25, 1)).at((1 << 25) - 1), 1 << 25);
}

TEST(Scan, AlternatingItemsDoNotOverflow) {
    const Array<bool> is_even = iota<int>(dev(), 140000) % 2 == 0;
    const Array<float> terms = cast<float>(is_even) * 2e35F - 1e35F;
    EXPECT_EQ(inclusive_scan(terms).at(139999), 0);
    const Array<float> factors = cast<float>(is_even) * 1.5F + 0.5F;
    EXPECT_EQ(inclusive_scan(factors, Prod{}).at(139999), 1);
}

TEST(Scan, AFunctionGivesItsTypeAndKeepsItsNames) {
    const Function<std::int64_t(std::int64_t, std::int64_t)> add(
        "long post_word(long a) { return a; }\n"
        "long pause_for(long a) { return post_word(a); }\n"
        "long atomic_add_float(long a, long b) { return pause_for(a) + b; }",
        "atomic_add_float");
    const Array<std::int64_t> sums = inclusive_scan(full<int>(dev(), 3, 1 << 30), add);
    EXPECT_EQ(add(sums, sums).to_vector().back(), 6LL << 30);
}

struct Rgb {
    std::uint8_t red, green, blue;
};
CLAVE_STRUCT(Rgb, red, green, blue);

TEST(Scan, ThreeByteStructsAreRightOrRefused) {
    const Function<Rgb(Rgb, Rgb)> add(
        "Rgb add(Rgb a, Rgb b) { return (Rgb){a.red + b.red, a.green + b.green, a.blue + b.blue}; }", "add");
    const Array<Rgb> items = upload(dev(), std::vector<Rgb>(5000, {1, 3, 5}));
    if (dev().info().name.starts_with("llvmpipe") && dev().info().driver_version.starts_with("22.")) {
        EXPECT_TRUE(refuses([&] { inclusive_scan(items, add); }, {"inclusive_scan", "3 bytes"}));
        return;
    }
    std::size_t count = 0;
    for (const Rgb sum : inclusive_scan(items, add).to_vector()) {
        ++count;
        ASSERT_TRUE(sum.red == count % 256 && sum.green == 3 * count % 256 && sum.blue == 5 * count % 256)
            << count;
    }
}

TEST(Scan, ViewsExpressionsAndOverlaps) {
    const Words32 values = random_values<std::uint32_t>(3 * 20001UL, 5);
    Array<std::uint32_t> table = upload(dev(), values, {20001, 3});
    Words32 expected;
    for (std::size_t i = 0; i < values.size(); ++i) expected.push_back(2 * values[i % 20001 * 3 + i / 20001]);
    EXPECT_TRUE(inclusive_scan(2 * table.transpose()).to_vector() == host_scan(expected, std::plus()));

    const View<std::uint32_t> all = table.reshape(values.size());
    inclusive_scan(all.slice(0, 50000), out(all.slice(1, 50001)));
    expected = values;
    std::partial_sum(values.begin(), values.begin() + 50000, expected.begin() + 1);
    inclusive_scan(all.slice(50001, 60001), out(all.slice(50001, 60001)));
    std::partial_sum(&expected[50001], &expected[60001], &expected[50001]);
    EXPECT_TRUE(all.to_vector() == expected);
}

TEST(Scan, HeadsBroadcastAndTheInitialValueMayBeOnTheDevice) {
    Array<int> table = iota<int>(dev(), {2, 3});
    exclusive_scan(table, segments(iota<int>(dev(), 3) == 0), initial(table.reshape(6).slice(5, 6)),
                   out(table));
    EXPECT_EQ(table.to_vector(), (std::vector{5, 5, 6, 5, 8, 12}));
}

TEST(Scan, MistakesAreNamed) {
    Array<int> array = zeros<int>(dev(), 5);
    const Function<int(int, int)> either("int either(int a, int b) { return a | b; }", "either");
    EXPECT_TRUE(refuses([&] { exclusive_scan(array, either); }, {"exclusive_scan", "initial", "either"}));
    EXPECT_TRUE(refuses([&] { inclusive_scan(array, initial(1)); }, {"only an exclusive"}));
    EXPECT_TRUE(refuses([&] { exclusive_scan(array, initial(2.5)); }, {"2.5", "int32"}));
    EXPECT_TRUE(refuses([&] { exclusive_scan(array, initial(array)); }, {"(5,)", "one item"}));
    EXPECT_TRUE(refuses([&] { inclusive_scan(array, segments(array.slice(0, 4))); }, {"(4,)", "(5,)"}));
    EXPECT_TRUE(refuses([&] { inclusive_scan(array, out(array.slice(0, 4))); }, {"(4,)", "(5,)"}));
    EXPECT_TRUE(refuses([&] { inclusive_scan(array, Reduction::mean); }, {"not by mean"}));
    EXPECT_TRUE(refuses([&] { inclusive_scan(cast<float>(array), either); }, {"int32", "float32"}));
    EXPECT_TRUE(refuses([] { inclusive_scan(zeros<float4>(dev(), 2)); }, {"not numbers", "Function"}));
}

}  // namespace
}  // namespace clave::test
