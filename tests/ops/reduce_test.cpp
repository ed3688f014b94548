// Reductions against the host. These run in both kernel shapes, and under other tunings.

#include "support/support.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace clave::test {
namespace {

using Floats = std::vector<float>;
using Longs = std::vector<std::int64_t>;

/// The tree that every float sum must make.
float pairwise(Floats items) {
    for (; items.size() > 1; items.resize((items.size() + 1) / 2)) {
        for (std::size_t i = 0; i < items.size(); i += 2)
            items[i / 2] = i + 1 < items.size() ? items[i] + items[i + 1] : items[i];
    }
    return items[0];
}

/// For each output, the items of a row-major (outer, length, inner) array along its middle axis.
template <class T>
std::vector<std::vector<T>> lines(const std::vector<T>& items, const Shape& shape, int axis) {
    std::size_t inner = 1;
    for (int i = axis + 1; i < shape.rank(); ++i) inner *= shape[i];
    std::vector<std::vector<T>> all(shape.size() / shape[axis]);
    for (std::size_t i = 0; i < shape.size(); ++i)
        all[i / (inner * shape[axis]) * inner + i % inner].push_back(items[i]);
    return all;
}

TEST(Reduce, TreeOfAFloatSumIsPairwiseAtEverySizeAndOffset) {
    const Floats items = random_values<float>(300000, 1);
    const Array<float> all = upload(dev(), items);
    for (const int size :
         {1, 2, 3, 5, 7, 14, 15, 16, 17, 63, 255, 1023, 1025, 4097, 16383, 16399, 65535, 65537, 299997}) {
        for (const int at : {0, 1}) {
            ASSERT_EQ(sum(all.slice(at, at + size)), pairwise({&items[at], &items[at + size]}))
                << size << " items at " << at;
        }
    }
}

TEST(Reduce, TreeIsTheSameAlongEitherAxisOfEveryShape) {
    for (const Shape& shape :
         {Shape(1, 5), Shape(70001, 3), Shape(3, 70001), Shape(40000, 4), Shape(4, 40000), Shape(33, 4111),
          Shape(1031, 132), Shape(515, 1024), Shape(100, 31), Shape(5, 700, 20)}) {
        const Floats items = random_values<float>(shape.size(), shape[0]);
        const Array<float> a = upload(dev(), items, shape);
        for (int axis = 0; axis < shape.rank(); ++axis) {
            Floats expected;
            for (const Floats& line : lines(items, shape, axis)) expected.push_back(pairwise(line));
            const Array<float> got = sum(a, Axis{axis});
            ASSERT_TRUE(got.to_vector() == expected) << shape.to_string() << " along " << axis;
            ASSERT_TRUE(sum(a.transpose(), Axis{-1 - axis}).transpose().to_vector() == expected)
                << shape.to_string() << " along " << axis;
        }
    }
}

TEST(Reduce, NoItemIsLostOrStalls) {
    EXPECT_EQ(sum(full(dev(), (1 << 24) + 1, 1)), 16777217);
    EXPECT_EQ(sum(full(dev(), 4097, 1)), 4097);
    EXPECT_EQ(sum(full(dev(), 1 << 26, 1.0F)), 67108864);
}

TEST(Huge, SumPast31Bits) {
    // A device with the room goes past 32 bits too.
    const std::uint64_t size = dev().info().max_allocation >> 33 != 0 ? (1ULL << 32) + 1 : (1ULL << 31) + 1;
    if (dev().info().max_allocation < size) GTEST_SKIP() << "the device cannot hold 2 GiB in one array";
    {
        Array<std::uint8_t> ones = full<std::uint8_t>(dev(), size, 1);
        EXPECT_EQ(sum(ones), size);
        ones.set(size - 1, 2);
        EXPECT_EQ(argmax(ones), size - 1);
        EXPECT_EQ(sum(ones.slice(1, size).reshape({size / 1024, 1024}), Axis{0}).at(1023), size / 1024 + 1);
    }
    dev().trim_memory();
}

TEST(Reduce, ExtremesAndTheirPositions) {
    const Shape shape(301, 260);
    std::vector<std::int8_t> items = random_values<std::int8_t>(shape.size(), 2);  // with many ties
    const Array<std::int8_t> a = upload(dev(), items, shape);
    for (const int axis : {0, 1}) {
        Longs first_largest;
        std::vector<std::int8_t> smallest;
        for (const auto& line : lines(items, shape, axis)) {
            first_largest.push_back(std::max_element(line.begin(), line.end()) - line.begin());
            smallest.push_back(*std::min_element(line.begin(), line.end()));
        }
        EXPECT_EQ(argmax(a, Axis{axis}).to_vector(), first_largest);
        EXPECT_EQ(min(a, Axis{axis}).to_vector(), smallest);
    }
    items = a.transpose().to_vector();
    EXPECT_EQ(argmin(a.transpose()), std::min_element(items.begin(), items.end()) - items.begin());
    EXPECT_EQ(argmax(upload<float>(dev(), {9, 0, 1, 7, 2}).slice(2, 5)), 1);
    EXPECT_EQ(argmax(upload<float>(dev(), {1, 5, 5, 2})), 1);

    Array<float> b = upload(dev(), random_values<float>(100000, 3));
    for (const int at : {99999, 70001, 17}) {
        b.set(at, NAN);
        EXPECT_EQ(argmax(b), at);
        EXPECT_TRUE(std::isnan(max(b)));
    }
}

TEST(Reduce, NormsNeitherOverflowNorUnderflow) {
    for (const float scale : {1e20F, 1.0F, 1e-30F, 0x1p-149F, 0x1p38F, 0x1p-42F, 0.0F}) {
        if (scale == 0x1p-149F && !keeps_subnormals()) continue;
        EXPECT_FLOAT_EQ(norm(upload<float>(dev(), {3 * scale, -4 * scale})), 5 * scale) << scale;
    }
    EXPECT_FLOAT_EQ(norm(full(dev(), 1 << 20, 1e30F).eval()), 1.024e33F);
    EXPECT_EQ(norm(upload<float>(dev(), {1e-30F, -INFINITY})), INFINITY);
    EXPECT_TRUE(std::isnan(norm(upload<float>(dev(), {1e30F, NAN}))));
    if (!dev().info().has_double) return;
    const std::vector<double> rows =
        norm(upload<double>(dev(), {3e300, 4e300, 3e-300, 4e-300}, {2, 2}), Axis{1}).to_vector();
    EXPECT_DOUBLE_EQ(rows[0], 5e300);
    EXPECT_DOUBLE_EQ(rows[1], 5e-300);
}

TEST(Reduce, TypesAndSmallAnswers) {
    const Array<int> a = upload<int>(dev(), {(1 << 30) + 1, -(1 << 30), 0, 2});
    static_assert(std::is_same_v<decltype(sum(a > 0)), std::int64_t> &&
                  std::is_same_v<decltype(prod(a.as<unsigned>())), std::uint64_t>);
    static_assert(std::is_same_v<decltype(mean(a)), double> &&
                  std::is_same_v<decltype(any(a, Axis{0})), Pending<bool>>);
    EXPECT_EQ(mean(a), 0.75);
    EXPECT_EQ(prod(a.slice(0, 2)), -(1LL << 60) - (1 << 30));
    EXPECT_EQ(dot(a, a), (1LL << 61) + (1LL << 31) + 5);
    EXPECT_EQ(count_nonzero(a), 3);
    EXPECT_TRUE(any(a));
    EXPECT_FALSE(all(a));
    EXPECT_FALSE(std::signbit(sum(upload<float>(dev(), {-0.0F}))));
    if (!dev().info().has_double) return;
    EXPECT_EQ(mean(upload<std::int64_t>(dev(), {(1LL << 40) + 1000, -(1LL << 40)})), 500);
}

TEST(Reduce, EmptyInput) {
    const Array<float> none = zeros<float>(dev(), {0, 2});
    EXPECT_EQ(sum(none), 0);
    EXPECT_EQ(prod(none, Axis{0}).to_vector(), (Floats{1, 1}));
    EXPECT_EQ(max(none, Axis{1}).shape(), Shape(0));
    EXPECT_TRUE(all(none) && !any(none) && std::isnan(mean(none)));
    EXPECT_TRUE(refuses([&] { min(none); }, {"min", "(0, 2)", "no items"}));
    EXPECT_TRUE(refuses([&] { argmax(none, Axis{0}); }, {"argmax", "axis 0"}));
}

TEST(Reduce, ViewsWithGapsAndCrossedOperands) {
    constexpr int side = 300;
    const std::vector<int> items = random_values<int>(std::size_t{side} * side, 4);
    const Array<int> a = upload(dev(), items, {side, side});
    std::int64_t inner = 0;
    std::int64_t crossed = 0;
    for (int i = 0; i < side * side; ++i) {
        inner += i % side >= 3 && i % side < 40 ? items[i] : 0;
        crossed += items[i] & items[i % side * side + i / side];
    }
    EXPECT_EQ(sum(a.slice(3, 40, Axis{1})), inner);
    EXPECT_EQ(sum(a & a.transpose()), crossed);
}

TEST(Reduce, AnExpressionAllocatesNothingOfItsSize) {
    constexpr std::size_t size = 1 << 22;
    const Floats x = random_values<float>(size, 5);
    const Floats y = random_values<float>(size, 6);
    const Array<float> a = upload(dev(), x);
    const Array<float> b = upload(dev(), y);
    double expected = 0;
    for (std::size_t i = 0; i < size; ++i) expected += std::sin(double{x[i]}) * y[i] + x[i] * x[i];
    dev().trim_memory();
    EXPECT_NEAR(sum(sin(a) * b + a * a), expected, 1e-6 * expected);
    EXPECT_LT(dev().memory_use().cached, size * sizeof(float) / 50);
}

TEST(Reduce, OutputsServeAsScalarsAndMayOverlap) {
    Array<float> a = iota<float>(dev(), {2, 4});
    Array<float> s = Array<float>::uninitialized(dev(), {});
    sum(a, out(s));
    EXPECT_EQ((a / s).to_vector()[7], 0.25F);
    sum(a, Axis{1}, out(a.reshape(8).slice(7, 0, -5)));
    EXPECT_EQ(a.to_vector(), (Floats{0, 1, 22, 3, 4, 5, 6, 6}));

    EXPECT_TRUE(refuses([&] { sum(a, Axis{0}, out(s)); }, {"sum", "(4,)", "()"}));
    EXPECT_TRUE(refuses([&] { sum(a, Axis{2}); }, {"(2, 4)", "axis 2"}));
    EXPECT_TRUE(refuses([&] { dot(a, a); }, {"dot", "(2, 4)"}));
}

}  // namespace
}  // namespace clave::test
