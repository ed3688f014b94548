#include "support/support.hpp"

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

}  // namespace
}  // namespace clave::test
