// The generated kernels against host arithmetic. These run in both kernel shapes.

#include "support/support.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace clave::test {
namespace {

TEST(Elementwise, SizesAndOffsetsAroundEveryBoundary) {
    const auto a = random_values<float>(140000, 1);
    const auto b = random_values<float>(140000, 2);
    const Array<float> on_a = upload(dev(), a);
    const Array<float> on_b = upload(dev(), b);
    for (const std::size_t size :
         {1, 2, 3, 4, 5, 15, 16, 17, 31, 33, 63, 65, 255, 1023, 1025, 4097, 65535, 65537, 131073}) {
        for (const std::size_t at : {0, 1, 4, 15, 16}) {
            std::vector<float> expected(size + 40, -7);
            Array<float> c = upload(dev(), expected);
            c.slice(at, at + size)
                .assign(on_a.slice(0, size) * 3 -
                        on_b.slice(2 * at, 2 * at + size) / iota<float>(dev(), size));
            for (std::size_t i = 0; i < size; ++i)
                expected[at + i] = a[i] * 3 - b[2 * at + i] / static_cast<float>(i);
            ASSERT_TRUE(c.to_vector() == expected) << size << " items at " << at;
        }
    }
}

TEST(Elementwise, SizesOfLargeOutputs) {
    constexpr std::size_t size = (1 << 24) + 3;
    const Array<float> numbers = iota<float>(dev(), size);
    const Array<float> copy = numbers.slice(1, size).clone();
    const auto items = copy.map_read();
    for (std::size_t i = 0; i < items.size(); ++i) ASSERT_EQ(items[i], static_cast<float>(i + 1));
}

TEST(Elementwise, CountsPast32Bits) {
    constexpr std::uint64_t size = (std::uint64_t{1} << 31) + 19;
    if (dev().info().max_allocation < size) GTEST_SKIP() << "the device cannot hold 2 GiB in one array";
    {
        const Array<std::uint8_t> a = iota<std::uint8_t>(dev(), size);
        EXPECT_EQ(a.slice(size - 20, size - 17).to_vector(), (std::vector<std::uint8_t>{255, 0, 1}));
        EXPECT_EQ(a.at(size - 1), 18);
    }
    dev().trim_memory();
}

template <class T>
void expect_wrapping_arithmetic() {
    const auto a = random_values<T>(101, 3);
    const auto b = random_values<T>(101, 4);
    const Array<T> x = upload(dev(), a);
    const Array<T> y = upload(dev(), b);
    const std::vector<T> got = (-(x * y) + x - 5).to_vector();
    for (std::size_t i = 0; i < a.size(); ++i) {
        const auto first = static_cast<std::uint64_t>(+a[i]);
        ASSERT_EQ(got[i], static_cast<T>(first - first * static_cast<std::uint64_t>(+b[i]) - 5));
    }
}

TEST(Elementwise, IntegersWrap) {
    expect_wrapping_arithmetic<std::int8_t>();
    expect_wrapping_arithmetic<std::uint16_t>();
    expect_wrapping_arithmetic<std::int32_t>();
    expect_wrapping_arithmetic<std::uint64_t>();
}

TEST(Elementwise, TheSmallestShortWrapsBeforeItWidens) {
    const Array<std::int16_t> a = full<std::int16_t>(dev(), 19, INT16_MIN);
    const Expr<std::int16_t> same = a;  // a compiler sees that the difference is zero
    for (const auto& wrapped : {-a, abs(a), same - a - a, sign(a) * a, floor_divide(a, -1)}) {
        EXPECT_EQ(cast<std::int64_t>(wrapped).to_vector(), std::vector<std::int64_t>(19, INT16_MIN));
    }
}

TEST(Elementwise, DivisionRoundsDownAndNeverTraps) {
    const Array<int> a = upload<int>(dev(), {7, -7, 7, -7, 5, INT32_MIN, 6});
    const Array<int> b = upload<int>(dev(), {2, 2, -2, -2, 0, -1, -3});
    EXPECT_EQ(floor_divide(a, b).to_vector(), (std::vector{3, -4, -4, 3, 0, INT32_MIN, -2}));
    EXPECT_EQ((a % b).to_vector(), (std::vector{1, 1, -1, -1, 0, 0, 0}));
    EXPECT_EQ(floor_divide(upload<std::uint8_t>(dev(), {255, 254}), 255).to_vector(),
              (std::vector<std::uint8_t>{1, 0}));
    // The divisor is widened, and its sign then compared.
    EXPECT_EQ(floor_divide(upload<std::int64_t>(dev(), {7, 7, -7, -7, 5, 1L << 40, 7}), b).to_vector(),
              (std::vector<std::int64_t>{3, 3, 3, 3, 0, -(1L << 40), -3}));

    if (!dev().info().has_double) return;
    const Array<double> x = upload<double>(dev(), {1, -7.5, 7.5, 1, -1});
    const Array<double> y = upload<double>(dev(), {0.1, 2, -2, 0, INFINITY});
    EXPECT_EQ(floor_divide(x, y).to_vector(), (std::vector<double>{9, -4, -4, INFINITY, -1}));
    EXPECT_EQ((x % y).eval().slice(0, 3).to_vector(), (std::vector{0.09999999999999995, 0.5, -0.5}));
}

template <class T>
void expect_floors_of_extremes() {
    using Limits = std::numeric_limits<T>;
    const std::vector<T> items{
        Limits::min(), Limits::min() + 1, Limits::max() - 1, Limits::max(), T(-3), T(-1), 0, 1, 7};
    const std::size_t n = items.size();
    const Array<T> column = upload(dev(), items, {n, 1});
    EXPECT_EQ(floor_divide(column, column.transpose()).to_vector(), tabulate<T>(n * n, [&](std::size_t i) {
                  const __int128 a = +items[i / n];
                  const __int128 b = +items[i % n];
                  return b == 0 ? 0 : a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
              }));
}

TEST(Elementwise, DivisionOfExtremes) {
    expect_floors_of_extremes<std::int16_t>();
    expect_floors_of_extremes<std::int32_t>();
    expect_floors_of_extremes<std::uint32_t>();
    expect_floors_of_extremes<std::int64_t>();
}

/// Repeats the items, so that each passes through the vector body and through the scalar tail.
template <class To, class From>
void expect_cast(const std::vector<From>& from, const std::vector<To>& to) {
    Array<From> many(dev());
    for (std::size_t i = 0; i < 47; ++i) many.push_back(from[i % from.size()]);
    const std::vector<To> got = cast<To>(many).to_vector();
    for (std::size_t i = 0; i < got.size(); ++i) ASSERT_EQ(got[i], to[i % to.size()]) << "item " << i;
}

TEST(Elementwise, CastsTruncateAndSaturate) {
    expect_cast<int, float>({2.9F, -2.9F, 3e9F, -3e9F, NAN, 0x1p31F, INFINITY},
                            {2, -2, INT32_MAX, INT32_MIN, 0, INT32_MAX, INT32_MAX});
    if (dev().info().has_double)
        expect_cast<std::uint8_t, double>({-1, 255.9, 300, 7.5, NAN}, {0, 255, 255, 7, 0});
    expect_cast<std::uint64_t, float>({-1, 0x1p63F, 0x1p64F}, {0, 1UL << 63, UINT64_MAX});
    expect_cast<std::int8_t, int>({127, 128, -129}, {127, -128, 127});
    expect_cast<bool, float>({0, -0.0F, 0.25F, NAN, -3}, {false, false, true, true, true});
    expect_cast<float, bool>({true, false, false}, {1, 0, 0});
    expect_cast<float, std::uint64_t>({UINT64_MAX, 16777217, 3}, {0x1p64F, 16777216, 3});
}

TEST(Elementwise, StridesAreHonoured) {
    const Array<int> a = upload<int>(dev(), {0, 1, 0, 0}, {2, 2});
    const Array<int> b = upload<int>(dev(), {0, 0, 1, 0}, {2, 2});
    EXPECT_EQ((a + b.transpose()).to_vector(), (std::vector{0, 2, 0, 0}));
}

/// A device view beside the places of its items in the array that it views.
struct Tracked {
    View<int> view;
    std::vector<std::size_t> places;
};

/// A random view of this 3D shape: sliced with steps from a larger array, and maybe transposed.
Tracked random_view(Array<int>& array, std::array<int, 3> extents, std::mt19937& random) {
    const bool transposed = random() % 4 == 0;
    if (transposed) std::swap(extents[0], extents[2]);
    Tracked tracked{array.view(), {}};
    std::array<int, 3> first{};
    std::array<int, 3> step{};
    for (int axis = 0; axis < 3; ++axis) {
        step[axis] = std::array{1, 1, 1, 1, 2, -1}[random() % 6];
        const int reach = (extents[axis] - 1) * step[axis];
        first[axis] = static_cast<int>(random() % 2 * 4 + random() % 4 / 3) + std::max(0, -reach);
        tracked.view = tracked.view.slice(first[axis], first[axis] + reach + (step[axis] > 0 ? 1 : -1),
                                          step[axis], Axis{axis});
    }
    if (transposed) tracked.view = tracked.view.transpose();
    const Shape& shape = tracked.view.shape();
    for (std::size_t i = 0; i < shape.size(); ++i) {
        std::array index{i / shape[2] / shape[1], i / shape[2] % shape[1], i % shape[2]};
        if (transposed) std::swap(index[0], index[2]);
        std::size_t place = 0;
        for (int axis = 0; axis < 3; ++axis)
            place = place * array.shape()[axis] + first[axis] + index[axis] * step[axis];
        tracked.places.push_back(place);
    }
    return tracked;
}

TEST(Elementwise, RandomViewsBroadcastAndOverlap) {
    std::mt19937 random(11);
    std::vector<int> host = random_values<int>(std::size_t{48} * 48 * 48, 6);
    for (int& item : host) item /= 4;
    for (int round = 0; round < (is_thorough() ? 40 : 16); ++round) {
        Array<int> array = upload(dev(), host, {48, 48, 48});
        const std::array extents{std::array{1, 3}[random() % 2], std::array{1, 5}[random() % 2],
                                 std::array{3, 8, 20}[random() % 3]};
        std::array narrow = extents;
        narrow[random() % 3] = 1;
        const Tracked target = random_view(array, extents, random);
        const Tracked a = random_view(array, extents, random);
        const Tracked b = random_view(array, narrow, random);
        target.view.assign(a.view - b.view);

        std::vector<int> expected = host;
        for (int i = 0; i < static_cast<int>(target.places.size()); ++i) {
            const int plane = i / extents[2] / extents[1] % narrow[0];
            const int row = i / extents[2] % extents[1] % narrow[1];
            const int spread = (plane * narrow[1] + row) * narrow[2] + i % extents[2] % narrow[2];
            expected[target.places[i]] = host[a.places[i]] - host[b.places[spread]];
        }
        ASSERT_TRUE(array.to_vector() == expected) << "round " << round;
    }
}

TEST(Elementwise, SourcesBroadcast) {
    const auto table =
        (iota<int>(dev(), {3, 1}) * 100 + iota<int>(dev(), 20) + full<int>(dev(), {}, 1)).to_vector();
    for (int i = 0; i < 60; ++i) ASSERT_EQ(table.at(i), i / 20 * 100 + i % 20 + 1);
}

}  // namespace
}  // namespace clave::test
