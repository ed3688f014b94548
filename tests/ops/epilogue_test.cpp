// Element-wise work after a product, against the same work on the stored product.

#include "support/support.hpp"

#include <algorithm>
#include <array>

namespace clave::test {
namespace {

template <class T = float>
Array<T> random_items(const Shape& shape, std::uint64_t seed) {
    return upload(dev(), random_values<T>(shape.size(), seed), shape);
}

/// Whether `after(product())` has the bits of the two steps, with no more kernels than the first.
testing::AssertionResult fuses(const auto& product, const auto& after) {
    decltype(product().eval()) stored;
    decltype(after(stored).eval()) fused;
    const std::uint64_t plain_launches = launches_in([&] { stored = product(); });
    const std::uint64_t launches = launches_in([&] { fused = after(product()); });
    if (launches != plain_launches)
        return testing::AssertionFailure() << launches << " kernels for shape " << stored.shape().to_string();
    if (fused.to_vector() != after(stored).to_vector())
        return testing::AssertionFailure() << "other items for shape " << stored.shape().to_string();
    return testing::AssertionSuccess();
}

const auto sigmoid = [](auto&& x) { return 1 / (1 + exp(-std::forward<decltype(x)>(x))); };

TEST(Matmul, TakesABiasAndARectifier) {
    // Whole vectors, ragged edges over several slices, tiny matrices, no depth, and a split depth.
    for (const auto& [m, k, n] :
         {std::array{36, 20, 40}, {26, 260, 261}, {3, 4, 5}, {3, 0, 5}, {5, 9001, 6}}) {
        const Array<float> a = random_items({m, k}, 1);
        const Array<float> b = random_items({k, n}, 2);
        const Array<float> bias = random_items(n, 3);
        std::vector<float> expected = matmul(a, b).to_vector();
        const std::vector<float> row = bias.to_vector();
        for (std::size_t i = 0; i < expected.size(); ++i)
            expected[i] = std::max(expected[i] + row[i % n], 0.0F);
        EXPECT_EQ(maximum(matmul(a, b) + bias, 0).to_vector(), expected) << m;
        EXPECT_TRUE(fuses([&] { return matmul(a, b); },
                          [&](auto&& x) { return maximum(std::forward<decltype(x)>(x) + bias, 0); }));
    }
}

TEST(Matmul, EpiloguesOfBatchesAndOtherTypes) {
    const Array<float> a = random_items({3, 36, 20}, 1);
    const Array<float> b = random_items({20, 40}, 2);
    const Array<float> limits = random_items({36, 1}, 3);
    const Array<float> shifted = random_items({36, 41}, 4);
    const auto product = [&] { return matmul(a, b); };
    EXPECT_TRUE(fuses(product, sigmoid));
    EXPECT_TRUE(fuses(product, [&](auto&& x) {
        return std::forward<decltype(x)>(x) * shifted.slice(1, 41, Axis{1}) > limits;
    }));
    // The kernels have a type or a function of each of these names.
    const Function<float(float)> own(
        "float vector(float x) { return x * x; } float gemm(float x) { return vector(x); }", "gemm");
    EXPECT_TRUE(fuses(product, [&](auto&& x) { return own(std::forward<decltype(x)>(x)); }));
}

TEST(Matmul, AnEpilogueOfDoubles) {
    const Array<double> a = random_items<double>({50, 300}, 1);
    EXPECT_TRUE(fuses([&] { return matmul(a, a.transpose()); },
                      [](auto&& x) { return std::forward<decltype(x)>(x) * 0.125; }));
}

TEST(Matmul, AnEpilogueWorksInPlaceButNotOverAFactor) {
    const Array<float> a = random_items({40, 300}, 1);
    const Array<float> square = random_items({40, 40}, 2);
    Array<float> c = random_items({40, 40}, 3);
    Array<float> product = matmul(a, a.transpose());
    std::vector<float> expected = (product + c).to_vector();
    EXPECT_EQ(launches_in([&] { c = matmul(a, a.transpose()) + c; }), 1U);
    EXPECT_EQ(c.to_vector(), expected);
    product = matmul(c, square);
    expected = (product + c).to_vector();
    c.assign(matmul(c, square) + c);
    EXPECT_EQ(c.to_vector(), expected);
}

TEST(Matmul, AHeldProductRunsOnceWithTheItemsThatItWasGiven) {
    Array<float> a = upload<float>(dev(), {1, 2, 3, 4}, {2, 2});
    auto product = matmul(a, a);
    EXPECT_EQ((product + 1).to_vector(), (std::vector<float>{8, 11, 16, 23}));
    EXPECT_EQ(launches_in([&] { EXPECT_EQ(product.at(3), 22); }), 0U);
    const auto waiting = matmul(a, a);
    a.assign(0);
    EXPECT_EQ(waiting.to_vector(), (std::vector<float>{7, 10, 15, 22}));
}

TEST(Matvec, TakesAnEpilogueInEveryKernel) {
    // Rows of three, more of those than one work-item holds, rows for a team, and rows in segments.
    for (const auto& [m, n] : {std::array{40001, 3}, {1003, 64}, {5, 70001}}) {
        const Array<float> a = random_items({m, n}, 1);
        const Array<float> x = random_items(n, 2);
        EXPECT_TRUE(fuses([&] { return matvec(a, x); }, sigmoid));
    }
    const Array<float> wide = random_items({17, 40004}, 3);
    const Array<float> x = random_items(17, 4);
    EXPECT_TRUE(fuses([&] { return matvec(wide.transpose(), x); }, sigmoid));
}

TEST(Matvec, TheEpilogueOfABatchBroadcasts) {
    const Array<float> a = random_items({501, 37, 20}, 1);
    const Array<float> x = random_items({501, 20}, 2);
    const Array<float> bias = random_items(37, 3);
    EXPECT_TRUE(
        fuses([&] { return matvec(a, x); }, [&](auto&& y) { return std::forward<decltype(y)>(y) - bias; }));
}

}  // namespace
}  // namespace clave::test
