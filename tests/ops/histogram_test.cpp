#include "support/support.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>

namespace clave::test {
namespace {

using Counts = std::vector<std::int64_t>;
using Floats = std::vector<float>;
/// `long double` holds every item and edge exactly.
using Edges = std::vector<long double>;

template <class T>
Counts counted(const std::vector<T>& items, const Edges& edges) {
    Counts counts(edges.size() - 1);
    for (const long double item : items) {
        if (item >= edges.front() && item <= edges.back())
            ++counts[std::upper_bound(edges.begin(), edges.end() - 1, item) - edges.begin() - 1];
    }
    return counts;
}

/// The edges that NumPy uses for items of `T`.
template <class T>
Edges even_edges(int bins, double low, double high) {
    Edges edges;
    for (int i = 0; i <= bins; ++i) {
        const double edge = i == bins ? high : i * ((high - low) / bins) + low;
        edges.push_back(std::is_same_v<T, float> ? static_cast<float>(edge) : edge);
    }
    return edges;
}

/// The items on each edge and on either side of it, and the type's extremes.
template <class T>
std::vector<T> around(const Edges& edges) {
    using Limits = std::numeric_limits<T>;
    std::vector<T> items{Limits::lowest(), Limits::max(), Limits::quiet_NaN(), Limits::infinity()};
    for (const long double edge : edges) {
        if constexpr (std::is_floating_point_v<T>) {
            const auto near = static_cast<T>(edge);
            items.insert(items.end(),
                         {std::nextafter(near, Limits::lowest()), near, std::nextafter(near, Limits::max())});
        } else {
            for (const int step : {-1, 0, 1})
                items.push_back(
                    static_cast<T>(std::clamp<long double>(edge + step, Limits::min(), Limits::max())));
        }
    }
    return items;
}

template <class T>
void expect_even(int bins, double low, double high) {
    const Edges edges = even_edges<T>(bins, low, high);
    const std::vector<T> items = around<T>(edges);
    ASSERT_EQ(histogram(upload(dev(), items), bins, low, high).to_vector(), counted(items, edges))
        << bins << " bins of " << dtype_of<T>().name() << " from " << low << " to " << high;
}

template <class T, class E>
void expect_given(const std::vector<E>& given) {
    const Edges edges(given.begin(), given.end());
    const std::vector<T> items = around<T>(edges);
    ASSERT_EQ(histogram(upload(dev(), items), upload(dev(), given)).to_vector(), counted(items, edges))
        << dtype_of<T>().name() << " between " << given.size() << " of " << dtype_of<E>().name();
}

TEST(Histogram, IntegerBins) {
    const Array<std::int32_t> items = upload(dev(), {2, 6, 7, 2, 3, 0, 2, 2, 6, 999});
    EXPECT_EQ(histogram(items, 7, 0, 12).to_vector(), (Counts{1, 5, 0, 2, 1, 0, 0}));
    EXPECT_EQ(histogram(items, 3, 2, 2).to_vector(), (Counts{0, 4, 0}));
    EXPECT_EQ(histogram(items, 2, 2.25, 2.75).to_vector(), (Counts{0, 0}));
}

TEST(Histogram, Sizes) {
    const Floats all = random_values<float>((1 << 18) + 1, 1);
    const Array<float> x = upload(dev(), all);
    const Array<std::int32_t> integers = cast<std::int32_t>(abs(x) * 50);
    const std::vector<std::int32_t> all_integers = integers.to_vector();
    const Edges edges = even_edges<float>(256, -0.9, 0.7);
    Array<std::int64_t> longer = upload(dev(), Counts(258, -1));
    // Each tile, block and limit of one launch is a power of two.
    for (std::size_t power = 1; power < all.size(); power *= 2) {
        for (const std::size_t size : {power - 1, power, power + 1}) {
            Counts expected = counted(Floats(all.data(), all.data() + size), edges);
            expected.insert(expected.begin(), -1);
            expected.push_back(-1);
            histogram(x.slice(0, size), 256, -0.9, 0.7, out(longer.slice(1, 257)));
            ASSERT_EQ(longer.to_vector(), expected) << size;

            expected.clear();
            for (const std::size_t item : std::span(all_integers).first(size)) {
                expected.resize(std::max(expected.size(), item + 1));
                ++expected[item];
            }
            ASSERT_EQ(bincount(integers.slice(0, size)).to_vector(), expected) << size;
        }
    }
}

TEST(Histogram, EdgesAreNumPys) {
    std::mt19937_64 engine(2);
    const auto fraction = [&] { return std::uniform_real_distribution(-1.0, 1.0)(engine); };
    for (int round = 0; round < 150; ++round) {
        const int bins = 1 + static_cast<int>(engine() % 1000);
        const double size = std::pow(10, 30 * fraction());
        const double low = round % 5 == 0 ? 0 : size * fraction();
        expect_even<float>(bins, low, low + size * std::pow(10, 3 * fraction() - 2));
        const double start = std::round(1000 * fraction()) / (1 + round % 3);
        expect_even<std::int32_t>(bins, start, start + 1 + static_cast<double>(engine() % 5000));
    }
    expect_even<float>(10, 0, 1);
    expect_even<float>(100, -3e38, 3e38);
    if (keeps_subnormals()) expect_even<float>(7, 0, 1e-42);
    expect_even<std::int32_t>(9, -1e10, 1e10);
    expect_even<std::int32_t>(16, -64, 64);
    expect_even<std::int32_t>(1, INT32_MIN, -1.0 * INT32_MIN);
    expect_even<std::uint8_t>(256, 0, 256);
    expect_even<std::uint64_t>(49, 0.5, 3e19);
    if (!dev().info().has_double) return;
    expect_even<double>(77, -0.1, 0.7);
    expect_even<double>(77, -1e300, 1e300);
}

TEST(Histogram, WideIntegersAreExact) {
    const std::int64_t big = (std::int64_t{1} << 62) + 1;
    for (const auto& [low, high] : {std::pair(big, big + 11), {-big, big}, {INT64_MIN, INT64_MAX}}) {
        Edges edges;
        __extension__ using Wide = __int128;
        for (int i = 0; i <= 7; ++i) {
            const Wide edge = low + ((Wide{high} - low) * i + 6) / 7;
            edges.push_back(static_cast<long double>(edge));
        }
        const std::vector<std::int64_t> items = around<std::int64_t>(edges);
        EXPECT_EQ(histogram(upload(dev(), items), 7, low, high).to_vector(), counted(items, edges)) << low;
    }
    EXPECT_EQ(histogram(upload(dev(), {big - 1, big, big + 1}), 3, big, big).to_vector(), (Counts{0, 1, 0}));
}

TEST(Histogram, GivenEdges) {
    Floats uneven = random_values<float>(300, 3);
    std::sort(uneven.begin(), uneven.end());
    expect_given<float>(uneven);
    expect_given<float>(Floats{0, 0.1F, 0.22F, 0.3F, 0.4F});
    expect_given<float>(Floats{-INFINITY, -1, -0.0F, 0, 5, 5, 5, INFINITY});
    expect_given<float>(Floats{3, 3});
    expect_given<float>(Counts{INT64_MIN, -(1 << 24) - 1, 0, (1 << 24) + 1, (1 << 24) + 3, INT64_MAX});
    expect_given<std::int64_t>(Floats{-1e30F, -0x1p63F, -0.5, 0.25, 0.5, 7, 0x1p62F, 0x1p63F, 1e30F});
    expect_given<std::uint32_t>(Counts{-9, -5, 1, 2, UINT32_MAX, std::int64_t{1} << 32, INT64_MAX});
    EXPECT_TRUE(histogram(upload(dev(), uneven), upload(dev(), {1})).empty());
}

TEST(Histogram, MoreBinsThanLocalMemoryHolds) {
    for (const int bins : {3000, 10000, 100000, 300000}) expect_even<float>(bins, -0.1, 0.9);
    expect_even<float>(300000, 1000, 1001);
    std::vector<std::int32_t> items(100001, 299999);
    items[5] = 7;
    Counts expected(300000);
    expected[7] = 1;
    expected[299999] = 100000;
    EXPECT_EQ(bincount(upload(dev(), items), 300000).to_vector(), expected);
    EXPECT_EQ(bincount(upload(dev(), items), 299999).to_vector(), expected);
}

TEST(Histogram, OneBinCountsPast32BitsAndTakesNoMemory) {
    const char* overrides = std::getenv("CLAVE_TESTING");
    if (dev().info().kind == DeviceKind::cpu && overrides != nullptr && *overrides != '\0')
        GTEST_SKIP() << "too slow where a CPU stands in for another device";
    const std::int64_t size = (std::int64_t{1} << 32) + 3;
    const Expr<std::uint8_t> ones = full<std::uint8_t>(dev(), size, 1);
    dev().trim_memory();
    EXPECT_EQ(bincount(ones).to_vector(), (Counts{0, size}));
    EXPECT_LT(dev().memory_use().cached, 1U << 16);
}

TEST(Histogram, ViewsExpressionsAndOverlap) {
    Array<std::int64_t> x = upload(dev(), Counts{0, 1, 2, 2, 2, 5});
    const Array<std::int64_t> edges = upload(dev(), Counts{0, -1, 1, -1, 100});
    EXPECT_EQ(histogram(x.reshape({2, 3}).transpose() - 1, edges.slice(0, 5, 2)).to_vector(), (Counts{1, 4}));
    EXPECT_EQ(bincount(x > 1, 3).to_vector(), (Counts{2, 4, 0}));
    bincount(x, out(x));
    EXPECT_EQ(x.to_vector(), (Counts{1, 1, 3, 0, 0, 1}));
    histogram(x, 3, 0, 3, out(x.slice(0, 6, 2)));
    EXPECT_EQ(x.to_vector(), (Counts{2, 1, 3, 0, 1, 1}));
}

TEST(Histogram, ABadItemOfBincountIsNamedAndChangesNothing) {
    for (const std::size_t size : {20, 200000}) {
        for (const std::int32_t length : {5, 5000}) {
            std::vector<std::int32_t> items(size, 1);
            Array<std::int64_t> counts = upload(dev(), Counts(length, 7));
            items.back() = length;
            EXPECT_TRUE(
                refuses([&] { bincount(upload(dev(), items), out(counts)); },
                        {"position " + std::to_string(size - 1), "length " + std::to_string(length)}));
            items[17] = -3;
            EXPECT_TRUE(refuses([&] { bincount(upload(dev(), items)); }, {"-3 at position 17 is negative"}));
            EXPECT_EQ(counts.to_vector(), Counts(length, 7));
        }
    }
}

TEST(Histogram, RefusesWhatItCannotMean) {
    const Array<float> x = upload<float>(dev(), {1, 3, 2, NAN});
    Array<std::int64_t> counts = upload(dev(), Counts{7, 7});
    EXPECT_TRUE(refuses([&] { histogram(x, 0, 0, 1); }, {"at least one bin"}));
    EXPECT_TRUE(refuses([&] { histogram(x, INT64_MAX, 0, 1); }, {"at most 4294967295 bins"}));
    EXPECT_TRUE(refuses([&] { histogram(x, 2, 1, 0); }, {"from 1 to 0", "backwards"}));
    EXPECT_TRUE(refuses([&] { histogram(x, 2, 0, NAN); }, {"not finite"}));
    EXPECT_TRUE(refuses([&] { histogram(x, 2, 0, 1e300); }, {"overflows float32"}));
    EXPECT_TRUE(refuses([&] { histogram(x, 3, 0, 1, out(counts)); }, {"(3,)", "(2,)"}));
    EXPECT_TRUE(refuses([&] { histogram(x, 10); }, {"needs a range"}));
    EXPECT_TRUE(refuses([&] { histogram(x, x.slice(0, 3), out(counts)); }, {"edge 1 is 3", "edge 2 is 2"}));
    EXPECT_TRUE(refuses([&] { histogram(x, x.slice(2, 4)); }, {"edge 1 is NaN"}));
    EXPECT_TRUE(refuses([&] { histogram(x.as<float4>(), 2, 0, 1); }, {"not numbers"}));
    EXPECT_TRUE(refuses([&] { bincount(x); }, {"integers, not float32"}));
    EXPECT_TRUE(refuses([&] { bincount(counts, -1); }, {"negative"}));
    EXPECT_TRUE(refuses([&] { bincount(counts, 3, out(counts)); }, {"(3,)", "(2,)"}));
    EXPECT_EQ(counts.to_vector(), (Counts{7, 7}));
}

}  // namespace
}  // namespace clave::test
