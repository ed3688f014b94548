#include "oclgrind/small_sizes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clave::test {
namespace {

TEST(Expressions, Flat) {
    for (const std::size_t n : small_sizes) {
        const auto host = whole_numbers<int>(n + 1, 100, n);
        const Array<int> a = upload(dev(), host);
        const Array<int> sums = a.slice(1, n + 1) * 3 + a.slice(0, n) % 7 + iota<int>(dev(), n);
        EXPECT_EQ(fetch(sums),
                  tabulate<int>(n, [&](std::size_t i) { return host[i + 1] * 3 + host[i] % 7 + i; }));
        const Array<std::uint8_t> bytes = cast<std::uint8_t>(where(a > 50, a, 1));
        EXPECT_EQ(fetch(bytes),
                  tabulate<std::uint8_t>(n + 1, [&](std::size_t i) { return host[i] > 50 ? host[i] : 1; }));
    }
}

TEST(Expressions, IntegerPowers) {
    const Array<int> powers = power(3, iota<int>(dev(), 19));
    EXPECT_EQ(fetch(powers), tabulate<int>(19, [](int i) { return std::lround(std::pow(3.0, i)); }));
}

// Tiles and the flat form are for 2^14 items and more.
TEST(Expressions, RowsAndTiles) {
    for (const auto& sizes : {std::pair<std::size_t, std::size_t>{37, 71}, {131, 127}, {5477, 3}}) {
        const std::size_t rows = sizes.first;
        const std::size_t columns = sizes.second;
        const auto host = whole_numbers<float>(rows * columns, 100, rows);
        const Array<float> a = upload(dev(), host, {rows, columns});
        EXPECT_EQ(fetch(Array<float>(a + iota<float>(dev(), columns))),
                  tabulate<float>(host.size(), [&](std::size_t i) { return host[i] + float(i % columns); }));
        EXPECT_EQ(fetch(Array<float>(a.transpose() + 1)), tabulate<float>(host.size(), [&](std::size_t i) {
                      return host[i % rows * columns + i / rows] + 1;
                  }));
    }
}

TEST(Expressions, ShortStridesAndInterleavedColumns) {
    constexpr std::size_t rows = 5472;
    const auto host = whole_numbers<float>(3 * rows, 100, 1);
    const Array<float> a = upload(dev(), host);
    EXPECT_EQ(fetch(a.reshape({3, rows}).transpose().clone()),
              tabulate<float>(host.size(), [&](std::size_t i) { return host[i % 3 * rows + i / 3]; }));
    EXPECT_EQ(fetch(sum(a.reshape({rows, 3}), Axis{1})), tabulate<float>(rows, [&](std::size_t i) {
                  return host[3 * i] + host[3 * i + 1] + host[3 * i + 2];
              }));
}

TEST(Expressions, Maths) {
    auto host = random_values<float>(37, 1);
    host[5] = 1e7F;  // takes the slow path of the trigonometric functions
    const Array<float> wide = upload(dev(), host);
    const Array<float> x = clip(wide, -0.9F, 0.9F);
    const auto got = Array<float>(sin(wide) + cos(wide) + tan(x) + exp(x) + expm1(x) + log(x + 1) + log1p(x) +
                                  pow(x + 1, x) + asin(x) + atan2(x, x + 2) + tanh(x) + sinh(x) + erf(x) +
                                  rsqrt(x + 2) + hypot(x, x + 1))
                         .to_vector();
    for (std::size_t i = 0; i < host.size(); ++i) {
        const double w = host[i];
        const double v = std::clamp(host[i], -0.9F, 0.9F);
        EXPECT_NEAR(got[i],
                    std::sin(w) + std::cos(w) + std::tan(v) + std::exp(v) + std::expm1(v) + std::log(v + 1) +
                        std::log1p(v) + std::pow(v + 1, v) + std::asin(v) + std::atan2(v, v + 2) +
                        std::tanh(v) + std::sinh(v) + std::erf(v) + 1 / std::sqrt(v + 2) +
                        std::hypot(v, v + 1),
                    1e-4);
    }
}

TEST(Expressions, Random) {
    const auto uniform = Array<float>(random_uniform<float>(dev(), 301, 1)).to_vector();
    EXPECT_TRUE(std::ranges::all_of(uniform, [](float x) { return x >= 0 && x < 1; }));
    EXPECT_NEAR(std::reduce(uniform.begin(), uniform.end()) / 301, 0.5, 0.1);
    const auto normal = Array<float>(random_normal<float>(dev(), 301, 1)).to_vector();
    EXPECT_NEAR(std::inner_product(normal.begin(), normal.end(), normal.begin(), 0.0) / 301, 1, 0.3);
}

TEST(Reductions, Whole) {
    for (const std::size_t n : small_sizes) {
        const auto host = whole_numbers<float>(n, 50, n);
        const Array<float> a = upload(dev(), host);
        EXPECT_EQ(sum(a), std::reduce(host.begin(), host.end()));
        EXPECT_EQ(argmax(a), std::ranges::max_element(host) - host.begin());
        EXPECT_NEAR(norm(a), std::sqrt(std::inner_product(host.begin(), host.end(), host.begin(), 0.0)),
                    1e-3);
    }
}

TEST(Reductions, AlongAnAxis) {
    for (const auto& sizes : {std::pair<std::size_t, std::size_t>{37, 71}, {601, 3}, {4, 601}}) {
        const std::size_t rows = sizes.first;
        const std::size_t columns = sizes.second;
        const auto host = whole_numbers<float>(rows * columns, 100, rows);
        std::vector<float> down(columns);
        std::vector<float> across(rows);
        for (std::size_t i = 0; i < host.size(); ++i) {
            down[i % columns] += host[i];
            across[i / columns] += host[i];
        }
        const Array<float> a = upload(dev(), host, {rows, columns});
        EXPECT_EQ(fetch(sum(a, Axis{0})), down);
        EXPECT_EQ(fetch(sum(a, Axis{1})), across);
    }
}

}  // namespace
}  // namespace clave::test
