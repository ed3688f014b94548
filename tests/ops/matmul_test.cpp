#include "support/support.hpp"

#include <array>
#include <cmath>
#include <limits>

namespace clave::test {
namespace {

template <class T>
Array<T> random_array(const Shape& shape, std::uint64_t seed) {
    return upload(dev(), random_values<T>(shape.size(), seed), shape);
}

/// A matrix that lies by rows or by columns.
template <class T>
View<T> random_matrix(std::size_t rows, std::size_t columns, bool by_columns, std::uint64_t seed) {
    return by_columns ? random_array<T>({columns, rows}, seed).transpose()
                      : random_array<T>({rows, columns}, seed).view();
}

/// Runs `gemm` on matrices or batches, and compares with sums in long double. A sum of k terms is off by a
/// few times sqrt(k) roundings of the sum of their sizes.
template <class T>
testing::AssertionResult gemm_is_right(T alpha, const View<T>& a, const View<T>& b, T beta, const View<T>& c,
                                       Precision precision = Precision::full) {
    const std::vector<T> left = a.to_vector();
    const std::vector<T> right = b.to_vector();
    const std::vector<T> old = c.to_vector();
    gemm(alpha, a, b, beta, c, precision);
    const std::vector<T> got = c.to_vector();
    const std::size_t m = c.shape()[c.shape().rank() - 2];
    const std::size_t n = c.shape()[c.shape().rank() - 1];
    const std::size_t k = a.shape()[a.shape().rank() - 1];
    const double unit =
        (precision == Precision::tf32 ? 0x1p-10 : 0) + (2 + std::sqrt(k)) * std::numeric_limits<T>::epsilon();
    for (std::size_t i = 0; i<got.size(); i += got.size()> 200000 ? 211 : 1) {
        long double exact = beta == 0 ? 0 : static_cast<long double>(beta) * old[i];
        long double size = std::abs(exact);
        const std::size_t row = k == 0 ? 0 : i / n * k % left.size();
        const std::size_t column = k == 0 ? 0 : (i / (m * n) * k * n + i % n) % right.size();
        for (std::size_t j = 0; j < k; ++j) {
            const long double term = static_cast<long double>(alpha) * left[row + j] * right[column + j * n];
            exact += term;
            size += std::abs(term);
        }
        if (!(std::abs(got[i] - exact) <= unit * size)) {
            return testing::AssertionFailure() << m << " x " << k << " x " << n << ": item " << i << " is "
                                               << got[i] << ", not " << exact;
        }
    }
    return testing::AssertionSuccess();
}

template <class T>
void check_size(std::size_t m, std::size_t k, std::size_t n, int transposed,
                Precision precision = Precision::full) {
    const View<T> a = random_matrix<T>(m, k, (transposed & 1) != 0, 1);
    const View<T> b = random_matrix<T>(k, n, (transposed & 2) != 0, 2);
    const View<T> c = random_matrix<T>(m, n, (transposed & 4) != 0, 3);
    EXPECT_TRUE(gemm_is_right<T>(1.5, a, b, -0.5, c, precision)) << transposed;
    c.assign(NAN);
    EXPECT_TRUE(gemm_is_right<T>(1, a, b, 0, c, precision)) << transposed;
}

TEST(Matmul, SizesAroundEveryTileEdge) {
    for (const std::size_t edge : {1, 5, 7, 15, 17, 31, 33, 63, 65, 127, 129, 255, 257}) {
        check_size<float>(edge, 19, 35, 0);
        check_size<float>(35, edge, 19, 0);
        check_size<float>(19, 35, edge, 0);
    }
    for (const std::size_t edge : {12, 16, 32, 60, 128, 260}) check_size<float>(edge, edge, edge, 0);
    check_size<float>(257, 513, 511, 0);
    check_size<float>(500, 19, 63, 0);
    check_size<float>(63, 19, 500, 0);
}

TEST(Matmul, EveryTransposition) {
    for (int transposed = 0; transposed < 8; ++transposed) check_size<float>(36, 44, 40, transposed);
    check_size<float>(37, 45, 41, 3);
}

TEST(Matmul, Doubles) {
    check_size<double>(130, 258, 132, 0);
    check_size<double>(33, 21, 35, 3);
    check_size<double>(3, 4, 5, 1);
}

// A GPU takes its largest tiles only when there are enough of them.
TEST(MatmulLarge, EveryTileAndPrecision) {
    const bool is_cpu = dev().info().kind == DeviceKind::cpu;
    for (const std::size_t side : {776, 1411, 1412}) {
        for (int transposed = 0; transposed < (is_cpu || side != 1412 ? 1 : 4); ++transposed) {
            check_size<float>(side, 44, side, transposed);
            check_size<float>(side, 44, side, transposed, Precision::tf32);
        }
    }
    check_size<float>(31000, 44, 60, 0);
    check_size<float>(61, 44, 31001, 2);
    if (dev().info().has_double) check_size<double>(1412, 22, 1412, 0);
}

TEST(Matmul, Tf32RoundsOnlyWhenAskedAndOnlyOnTensorCores) {
    const Array<float> a = full<float>(dev(), {64, 64}, 1 + 0x1p-13F);
    const Array<float> ones = full<float>(dev(), {64, 64}, 1);
    EXPECT_EQ(matmul(a, ones).at(0), 64 + 0x1p-7F);
    const float fast = matmul(a, ones, Precision::tf32).at(0);
    EXPECT_TRUE(fast == 64 + 0x1p-7F || (fast == 64 && dev().info().vendor.starts_with("NVIDIA"))) << fast;
}

TEST(Matmul, ALongInnerAxisIsCutIntoSegments) {
    check_size<float>(5, 70001, 3, 0);
    const View<float> with_gaps = random_array<float>({5, 6}, 3).slice(0, 3, Axis{1});
    EXPECT_TRUE(gemm_is_right<float>(2, random_matrix<float>(5, 9001, false, 1),
                                     random_matrix<float>(9001, 3, false, 2), 3, with_gaps));
    const View<float> a = random_array<float>({2, 3, 9001}, 1).view();
    EXPECT_TRUE(gemm_is_right<float>(2, a, random_matrix<float>(9001, 5, false, 2), 3,
                                     random_array<float>({2, 3, 5}, 3).view()));
}

TEST(Matmul, BatchesBroadcast) {
    for (const auto& [batch, side] : {std::pair(20001, 4), {5, 36}}) {
        const View<float> many = random_array<float>({batch, side, side}, 1).view();
        const View<float> one = random_matrix<float>(side, side, false, 2);
        const View<float> c = random_array<float>(many.shape(), 3).view();
        EXPECT_TRUE(gemm_is_right<float>(1, many, many.transpose({1}, {2}), 2, c));
        EXPECT_TRUE(gemm_is_right<float>(1, one, many, 0, c));
        EXPECT_TRUE(gemm_is_right<float>(1, many, one.reshape({1, side, side}), 1, c));
    }
}

TEST(Matmul, RowsAndColumnsAreVectors) {
    check_size<float>(1, 5000, 1, 0);
    const View<float> many = random_array<float>({3, 40, 40}, 1).view();
    const View<float> thin = random_array<float>({3, 40, 1}, 2).view();
    const View<float> c = random_array<float>(thin.shape(), 3).view();
    EXPECT_TRUE(gemm_is_right<float>(2, many, thin, 1, c));
    EXPECT_TRUE(gemm_is_right<float>(2, thin.transpose({1}, {2}), many, 1, c.transpose({1}, {2})));
}

TEST(Matmul, SlicesAndOverlaps) {
    Array<float> all = random_array<float>({100, 100}, 1);
    const std::vector<float> before = all.to_vector();
    const View<float> a = all.slice(98, 24, -2).slice(1, 42, Axis{1});
    const View<float> b = all.slice(0, 41).slice(0, 99, 3, Axis{1});
    EXPECT_TRUE(gemm_is_right<float>(1, a, b, 1, all.slice(1, 38).slice(3, 36, Axis{1})));
    const std::vector<float> after = all.to_vector();
    for (std::size_t i = 0; i < after.size(); ++i) {
        const bool is_inside = i / 100 >= 1 && i / 100 < 38 && i % 100 >= 3 && i % 100 < 36;
        ASSERT_TRUE(is_inside || after[i] == before[i]) << i;
    }
}

TEST(Matmul, CoefficientsOnTheDeviceAndNoItems) {
    const Array<float> m = iota<float>(dev(), {2, 2});
    Array<float> c = full<float>(dev(), {2, 2}, NAN);
    gemm(full<float>(dev(), {}, 2), m, m + 1, zeros<float>(dev(), {}), c);
    EXPECT_EQ(c.to_vector(), (std::vector<float>{6, 8, 22, 32}));
    gemm(1, zeros<float>(dev(), {2, 0}), zeros<float>(dev(), {0, 2}), c.reshape(4).slice(0, 1), c);
    EXPECT_EQ(c.to_vector(), (std::vector<float>{36, 48, 132, 192}));
    EXPECT_EQ(matmul(zeros<float>(dev(), {0, 2}), m).shape(), Shape(0, 2));
}

TEST(Matmul, IntegersBoolsAndVectorsAreTyped) {
    const Array<std::int8_t> a =
        upload<std::int8_t>(dev(), std::vector<std::int8_t>{100, 100, 1, -2}, {2, 2});
    const Array<std::int8_t> square = matmul(a, a);
    EXPECT_EQ(square.to_vector(), (std::vector<std::int8_t>{116, 72, 98, 104}));
    const Array<int> x = upload<int>(dev(), {3, 4});
    Array<int> y = matmul(x, a);
    EXPECT_EQ(y.to_vector(), (std::vector{304, 292}));
    matmul(a, x, out(y));
    EXPECT_EQ(y.to_vector(), (std::vector{700, -5}));
    EXPECT_EQ(matmul(x, y).item(), 2080);
    matmul(x, y, out(y.slice(0, 1).reshape({})));
    EXPECT_EQ(y.to_vector(), (std::vector{2080, -5}));
    const Array<bool> reached = matvec(a<0, x> 3);
    EXPECT_EQ(reached.to_vector(), (std::vector{false, true}));
}

TEST(Matmul, MistakesAreNamed) {
    Array<float> a = zeros<float>(dev(), {2, 3});
    const auto batch = [](int length) { return zeros<float>(dev(), {length, 2, 2}); };
    EXPECT_TRUE(refuses([&] { matmul(a, a.slice(0, 1)); }, {"(2, 3)", "(1, 3)", "columns"}));
    EXPECT_TRUE(refuses([&] { matmul(a, zeros<float>(dev(), 2)); }, {"(2, 3)", "(2,)", "columns"}));
    EXPECT_TRUE(refuses([&] { matmul(batch(3), batch(4)); }, {"(3, 2, 2)", "(4, 2, 2)"}));
    EXPECT_TRUE(refuses([&] { matmul(a, a.transpose(), out(a)); }, {"(2, 2)", "(2, 3)"}));
    EXPECT_TRUE(refuses([&] { gemm(a, batch(1), a, 0, a.reshape({1, 2, 3})); }, {"alpha", "(2, 3)"}));
    const std::string_view cause = dev().info().has_double ? "TF32" : "cannot compute";
    EXPECT_TRUE(
        refuses([&] { matmul(cast<double>(a), a.transpose(), Precision::tf32); }, {cause, "float64"}));
    EXPECT_TRUE(refuses([&] { a.transpose({0}, {2}); }, {"no axis 2"}));
}

}  // namespace
}  // namespace clave::test
