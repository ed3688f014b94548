#include "support/support.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clave::test {
namespace {

double host_variance(const std::vector<double>& items, double ddof = 0) {
    const auto count = static_cast<double>(items.size());
    const double center = std::accumulate(items.begin(), items.end(), 0.0) / count;
    double total = 0;
    for (const double item : items) total += (item - center) * (item - center);
    return total / (count - ddof);
}

TEST(Variance, AnOffsetCancelsNothing) {
    const Array<float> x = upload(dev(), std::vector<float>{1, 2, 3, 4});
    static_assert(std::is_same_v<decltype(var(x)), float>);
    EXPECT_EQ(var(x + 1e6), 1.25F);
    EXPECT_FLOAT_EQ(var(x + 1e6, Ddof{1}), 5.0F / 3);
}

TEST(Variance, AlongSeveralAxes) {
    const std::vector<float> items = random_values<float>(std::size_t{7} * 5 * 331, 1);
    const Array<float> x = upload(dev(), items).reshape({7, 5, 331});
    const auto kept = var(x, Ddof{1}, Axes{0, -1}, keepdims);
    ASSERT_EQ(kept.shape(), Shape(1, 5, 1));
    const std::vector<float> actual = kept.to_vector();
    for (std::size_t column = 0; column < 5; ++column) {
        const auto group = tabulate<double>(std::size_t{7} * 331, [&](std::size_t i) {
            return items[(i / 331 * 5 + column) * 331 + i % 331];
        });
        EXPECT_NEAR(actual[column], host_variance(group, 1), 1e-6);
    }
}

TEST(Variance, IntegersGiveDoublesThatMayRoundIntoAnOutput) {
    const std::vector<std::int8_t> items = random_values<std::int8_t>(1001, 2);
    const Array<std::int8_t> x = upload(dev(), items);
    static_assert(std::is_same_v<decltype(var(x)), double>);
    Array<float> result = zeros<float>(dev(), 1);
    var(x, out(result));
    EXPECT_NEAR(result.item(), host_variance({items.begin(), items.end()}), 1e-2);
}

TEST(Variance, TooFewItemsAndBadAxes) {
    const Array<float> x = upload(dev(), std::vector<float>{1, 2});
    EXPECT_TRUE(std::isnan(var(x.slice(0, 0))));
    EXPECT_TRUE(std::isinf(var(x, Ddof{3})));
    EXPECT_TRUE(refuses([&] { var(x, Axis{1}); }, {"var", "no axis 1"}));
}

TEST(Variance, StddevIsItsRoot) {
    const std::vector<float> items = random_values<float>(1001, 3);
    const Array<float> x = upload(dev(), items);
    EXPECT_NEAR(stddev(x, Ddof{1}), std::sqrt(host_variance({items.begin(), items.end()}, 1)), 1e-6);
    EXPECT_TRUE(std::isnan(stddev(x.slice(0, 0))));
    EXPECT_TRUE(refuses([&] { stddev(x, Axis{1}); }, {"stddev", "no axis 1"}));
}

TEST(Exponentials, AlongSeveralAxesPastTheRangeOfFloats) {
    std::vector<float> items = random_values<float>(std::size_t{7} * 5 * 331, 4);
    for (float& item : items) item = 300 + 5 * item;
    std::vector<long double> totals(5);
    for (std::size_t i = 0; i < items.size(); ++i)
        totals[i / 331 % 5] += std::exp(static_cast<long double>(items[i]));
    const Array<float> x = upload(dev(), items, {7, 5, 331});

    const auto logs = logsumexp(x, Axes{0, -1});
    ASSERT_EQ(logs.shape(), Shape(5));
    EXPECT_EQ(logsumexp(x, Axes{0, -1}, keepdims).shape(), Shape(1, 5, 1));
    for (std::size_t i = 0; i < 5; ++i) EXPECT_FLOAT_EQ(logs.at(i), static_cast<float>(std::log(totals[i])));
    const std::vector<float> shares = softmax(x, Axes{0, -1}).to_vector();
    for (std::size_t i = 0; i < items.size(); ++i) {
        const long double share = std::exp(static_cast<long double>(items[i])) / totals[i / 331 % 5];
        ASSERT_NEAR(static_cast<double>(shares[i] / share), 1, 1e-6) << i;
    }
}

TEST(Exponentials, InfinitiesAndNaN) {
    const Array<float> x = upload<float>(
        dev(), {-INFINITY, 1, INFINITY, 1, INFINITY, -INFINITY, -INFINITY, -INFINITY, NAN, INFINITY}, {5, 2});
    const std::vector<float> logs = logsumexp(x, Axis{1}).to_vector();
    EXPECT_EQ(std::vector(logs.begin(), logs.end() - 1),
              (std::vector<float>{1, INFINITY, INFINITY, -INFINITY}));
    EXPECT_TRUE(std::isnan(logs.back()));
    const std::vector<float> shares = softmax(x, Axis{1}).to_vector();
    EXPECT_EQ(shares[0], 0);
    EXPECT_EQ(shares[1], 1);
    EXPECT_TRUE(std::all_of(shares.begin() + 2, shares.end(), [](float share) { return std::isnan(share); }));
}

TEST(Exponentials, IntegersBecomeFloatsBeforeTheyAreShifted) {
    const Array<std::int8_t> x = upload<std::int8_t>(dev(), {-128, 127, 127});
    static_assert(std::is_same_v<decltype(logsumexp(x)), double>);
    EXPECT_NEAR(logsumexp(x), 127 + std::log(2), 1e-5);
    const Array<float> shares = softmax(x);
    EXPECT_EQ(shares.to_vector(), (std::vector<float>{0, 0.5, 0.5}));
}

TEST(Exponentials, NoItems) {
    const Array<float> x = zeros<float>(dev(), {2, 0});
    EXPECT_EQ(logsumexp(x, Axis{1}).to_vector(), std::vector<float>(2, -INFINITY));
    EXPECT_EQ(logsumexp(x, Axis{0}).shape(), Shape(0));
    EXPECT_EQ(softmax(x, Axis{0}).eval().shape(), Shape(2, 0));
    EXPECT_TRUE(refuses([&] { softmax(x, Axis{1}); }, {"softmax", "(2, 0)", "no items"}));
    EXPECT_TRUE(refuses([&] { softmax(x, Axis{2}); }, {"softmax", "no axis 2"}));
}

}  // namespace
}  // namespace clave::test
