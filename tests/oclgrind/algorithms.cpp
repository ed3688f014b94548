#include "oclgrind/small_sizes.hpp"

#include <algorithm>
#include <numeric>

namespace clave::test {
namespace {

TEST(Scans, PlainAndSegmented) {
    for (const std::size_t n : small_sizes) {
        const auto host = whole_numbers<int>(n, 50, n);
        const Array<int> a = upload(dev(), host);
        int total = 0;
        EXPECT_EQ(fetch(inclusive_scan(a)),
                  tabulate<int>(n, [&](std::size_t i) { return total += host[i]; }));
        total = 0;
        // Bytes leave padding beside their count of heads.
        auto bytes = Array<std::uint8_t>::uninitialized(dev(), n);
        exclusive_scan(cast<std::uint8_t>(a), segments(a == 0), out(bytes));
        EXPECT_EQ(fetch(bytes), tabulate<std::uint8_t>(n, [&](std::size_t i) {
                      total = host[i] == 0 ? 0 : total + host[i];
                      return total - host[i];
                  }));
    }
}

// Where a tile stalls, another group reads its items, which must not race with their being overwritten.
TEST(Scans, InPlace) {
    for (const std::size_t n : small_sizes) {
        const auto host = whole_numbers<int>(n, 50, n);
        Array<int> a = upload(dev(), host);
        inclusive_scan(a, out(a));
        int total = 0;
        EXPECT_EQ(fetch(a), tabulate<int>(n, [&](std::size_t i) { return total += host[i]; }));
    }
}

// Rows and columns, of whole vectors and not, with one step and in parts.
TEST(Scans, AlongAnAxisInPlace) {
    for (const auto& [length, inner] : {std::pair{3, 1}, {520, 1}, {521, 1}, {35, 20}, {130, 3}}) {
        std::vector<int> host = whole_numbers<int>(std::size_t{2} * length * inner, 50, length);
        Array<int> a = upload(dev(), host, {2, length, inner});
        inclusive_scan(a, Axis{1}, out(a));
        for (std::size_t i = 0; i < host.size(); ++i)
            host[i] += i / inner % length == 0 ? 0 : host[i - inner];
        EXPECT_EQ(fetch(a), host);
    }
}

TEST(Scans, CompressAndRuns) {
    for (const std::size_t n : small_sizes) {
        const auto host = whole_numbers<int>(n, 3, n);
        std::vector<int> kept;
        std::vector<int> keys;
        std::vector<std::int64_t> totals;
        for (const int value : host) {
            if (value != 1) kept.push_back(value);
            if (keys.empty() || keys.back() != value) {
                keys.push_back(value);
                totals.push_back(0);
            }
            totals.back() += value;
        }
        const Array<int> a = upload(dev(), host);
        EXPECT_EQ(fetch(compress(a != 1, a)), kept);
        const auto runs = reduce_by_key(a, a);
        EXPECT_EQ(fetch(runs.keys), keys);
        EXPECT_EQ(fetch(runs.values), totals);
    }
}

/// Sorts keys alone, and with their positions.
void check_sorts(const auto& how) {
    for (const std::size_t n : {std::size_t{67}, std::size_t{1109}}) {
        const auto host = whole_numbers<std::uint16_t>(n, 700, n);
        auto order = tabulate<int>(n, std::identity());
        std::ranges::stable_sort(order, {}, [&](int i) { return host[i]; });
        const auto sorted = tabulate<std::uint16_t>(n, [&](std::size_t i) { return host[order[i]]; });

        Array<std::uint16_t> keys = upload(dev(), host);
        sort(keys, how);
        EXPECT_EQ(fetch(keys), sorted);
        keys.copy_from(host);
        Array<int> values = iota<int>(dev(), n);
        sort_by_key(keys, values, how);
        EXPECT_EQ(fetch(keys), sorted);
        EXPECT_EQ(fetch(values), order);
    }
}

TEST(Sorts, ByDigits) { check_sorts(Order::ascending); }

TEST(Sorts, ByComparison) {
    check_sorts(Function<bool(std::uint16_t, std::uint16_t)>(
        "bool before(ushort a, ushort b) { return a < b; }", "before"));
}

TEST(Sorts, RowsAndTheirFirstFew) {
    for (const std::ptrdiff_t length : {13, 70, 260}) {
        const auto host = whole_numbers<std::uint8_t>(2 * length, 99, length);
        std::vector<std::int64_t> order;
        std::vector<std::int64_t> first;
        for (const std::ptrdiff_t start : {std::ptrdiff_t{0}, length}) {
            auto row = tabulate<std::int64_t>(length, std::identity());
            std::ranges::stable_sort(row, {}, [&](std::int64_t i) { return host[start + i]; });
            order.insert(order.end(), row.begin(), row.end());
            first.insert(first.end(), row.begin(), row.begin() + 5);
        }
        const Array<std::uint8_t> keys = upload(dev(), host, {2, length});
        EXPECT_EQ(fetch(argsort(keys, Axis{1})), order);
        EXPECT_EQ(fetch(top_k(keys, 5, Axis{1}, Order::ascending).indices), first);
    }
}

TEST(Histograms, EqualBinsEdgesAndCounts) {
    for (const std::size_t n : small_sizes) {
        const auto host = whole_numbers<int>(n, 40, n);
        const auto counts = [&](std::size_t bins, int width) {
            std::vector<std::int64_t> result(bins);
            for (const int value : host) ++result[value / width];
            return result;
        };
        const Array<int> a = upload(dev(), host);
        EXPECT_EQ(fetch(histogram(cast<float>(a), 10, 0, 40)), counts(10, 4));
        EXPECT_EQ(fetch(histogram(a, 5 * iota<int>(dev(), 9))), counts(8, 5));
        // More bins than local memory holds.
        EXPECT_EQ(fetch(bincount(a, 13000)), counts(13000, 1));
    }
}

TEST(Indices, GatherScatterAndSearch) {
    for (const std::size_t n : small_sizes) {
        const auto host = whole_numbers<float>(n, 100, n);
        const auto places = whole_numbers<int>(n, n, n + 1);
        const Array<float> values = upload(dev(), host);
        const Array<int> indices = upload(dev(), places);
        EXPECT_EQ(fetch(gather(values, indices)),
                  tabulate<float>(n, [&](std::size_t i) { return host[places[i]]; }));

        Array<float> target = zeros<float>(dev(), n);
        scatter(target, -1 - iota<int>(dev(), n), values);
        std::vector<float> expected(host.rbegin(), host.rend());
        EXPECT_EQ(fetch(target), expected);
        scatter_add(target, indices, values);
        for (std::size_t i = 0; i < n; ++i) expected[places[i]] += host[i];
        EXPECT_EQ(fetch(target), expected);
        EXPECT_TRUE(refuses([&] { gather(values, indices + int(n)); }, {"gather"}));

        EXPECT_EQ(fetch(searchsorted(2 * iota<int>(dev(), n), indices)),
                  tabulate<std::int64_t>(n, [&](std::size_t i) { return (places[i] + 1) / 2; }));
    }
}

TEST(Indices, LookupsStayInside) {
    for (const int n : {3, 67}) {
        const Array<int> a = iota<int>(dev(), n);
        EXPECT_EQ(fetch(Array<int>(pad(a, {2, 1}, 5).slice(1, n + 1) + roll(a, 1))),
                  tabulate<int>(n, [n](int i) { return i == 0 ? 4 + n : 2 * i - 2; }));
        EXPECT_TRUE(refuses([&] { take(a, a * 1000).to_vector(); }, {"take"}));
    }
}

/// It is sorted, or ranked in a table.
TEST(Indices, PutPassesOverABadOne) {
    for (const int n : {1030, 1100}) {
        Array<int> target = zeros<int>(dev(), n);
        const Array<int> places = iota<int>(dev(), n) * 7 % 1000;
        put(target, places, iota<int>(dev(), n));
        EXPECT_EQ(target.at(7), 1001);
        put(target, places * 3, places);
        EXPECT_TRUE(refuses([&] { dev().finish(); }, {"put"}));
    }
}

/// Few indices, tables that are hashed and direct, rows that are marked, and sums of one level and of three.
TEST(Indices, RepeatsKeepTheirOrder) {
    struct Case {
        int count, length, step, width;
    };
    for (const auto& [count, length, step, width] :
         {Case{67, 7, 1, 2}, {1030, 4200, 100, 1}, {1100, 1, 1, 2}, {1100, 1101, 7, 1}}) {
        std::vector<int> places(count);
        for (int i = 0; i < count; ++i) places[i] = i * step % length;
        const auto host = whole_numbers<float>(places.size() * width, 100, count);
        const Array<float> values = upload(dev(), host, {count, width});
        Array<float> target = zeros<float>(dev(), {length, width});
        std::vector<float> expected(target.size());
        scatter(target, upload(dev(), places), values);
        for (int i = 0; i < count * width; ++i) expected[places[i / width] * width + i % width] = host[i];
        EXPECT_EQ(fetch(target), expected);
        scatter_add(target, upload(dev(), places), values);
        for (int i = 0; i < count * width; ++i) expected[places[i / width] * width + i % width] += host[i];
        EXPECT_EQ(fetch(target), expected);
    }
    Array<int> counts = zeros<int>(dev(), 7);
    scatter_add(counts, iota<int>(dev(), 700) % 7, 1);
    EXPECT_EQ(fetch(counts), std::vector<int>(7, 100));
}

}  // namespace
}  // namespace clave::test
