#include "oclgrind/small_sizes.hpp"

#include <array>
#include <complex>

namespace clave::test {
namespace {

/// (m, k) times (k, n), by rows.
std::vector<float> host_product(const std::vector<float>& a, const std::vector<float>& b, std::size_t k) {
    const std::size_t n = b.size() / k;
    return tabulate<float>(a.size() / k * n, [&](std::size_t i) {
        float total = 0;
        for (std::size_t j = 0; j < k; ++j) total += a[i / n * k + j] * b[j * n + i % n];
        return total;
    });
}

TEST(Products, MatrixAndVector) {
    for (const auto& [m, n] : {std::array<std::size_t, 2>{37, 71}, {20, 132}, {301, 3}, {4, 601}}) {
        const auto matrix = whole_numbers<float>(m * n, 10, m);
        const auto right = whole_numbers<float>(n, 10, 1);
        const auto left = whole_numbers<float>(m, 10, 2);
        const Array<float> a = upload(dev(), matrix, {m, n});
        EXPECT_EQ(fetch(matvec(a, upload(dev(), right))), host_product(matrix, right, n));
        if (m == 37) {
            EXPECT_EQ(fetch(abs(matvec(a, upload(dev(), right))).eval()), host_product(matrix, right, n));
        }
        EXPECT_EQ(fetch(matvec(a.transpose(), upload(dev(), left))), host_product(left, matrix, m));
    }
}

TEST(Products, Matrices) {
    for (const auto& [m, k, n] :
         {std::array<std::size_t, 3>{3, 5, 4}, {37, 19, 35}, {64, 12, 64}, {50, 3, 113}, {100, 4, 116}}) {
        const auto a = whole_numbers<float>(m * k, 10, m);
        const auto b = whole_numbers<float>(k * n, 10, n + 1);
        EXPECT_EQ(fetch(matmul(upload(dev(), a, {m, k}), upload(dev(), b, {k, n}))), host_product(a, b, k));
    }
}

TEST(Products, MatricesWithAnEpilogue) {
    for (const auto& [m, k, n] : {std::array<std::size_t, 3>{3, 5, 4}, {13, 19, 35}, {17, 3, 20}}) {
        const auto a = whole_numbers<float>(m * k, 10, m);
        const auto b = whole_numbers<float>(k * n, 10, n + 1);
        const Array<float> c = abs(matmul(upload(dev(), a, {m, k}), upload(dev(), b, {k, n})));
        EXPECT_EQ(fetch(c), host_product(a, b, k));
    }
}

// Halves are read in narrower loads, complex numbers in wider ones, and both keep their sums on a CPU's
// stack.
template <class T>
void check_type() {
    constexpr std::size_t m = 19;
    constexpr std::size_t k = 20;
    constexpr std::size_t n = 24;
    const auto a = whole_numbers<float>(m * k, 10, 1);
    const auto b = whole_numbers<float>(k * n, 10, 2);
    const Array<T> left = cast<T>(upload(dev(), a, {m, k}));
    const Array<T> right = cast<T>(upload(dev(), b, {k, n}));
    const auto as_floats = [](const Array<T>& items) { return fetch(Array<float>(real(items))); };
    EXPECT_EQ(as_floats(matmul(left, right)), host_product(a, b, k));
    const std::vector<float> row(a.begin(), a.begin() + k);
    const auto x = left.reshape(m * k).slice(0, k);
    EXPECT_EQ(as_floats(matvec(left, x)), host_product(a, row, k));
    EXPECT_EQ(as_floats(matmul(x, right)), host_product(row, b, k));
}

TEST(Products, HalvesAndComplexNumbers) {
    if (!is_thorough()) GTEST_SKIP() << "it builds many kernels";
    check_type<half>();
    check_type<std::complex<float>>();
}

TEST(Products, Sparse) {
    // One row spans tiles, and some are empty.
    constexpr std::size_t side = 401;
    auto lengths = whole_numbers<int>(side, 3, 1);
    lengths[300] = 400;
    const auto x = whole_numbers<float>(side, 10, 2);
    std::vector<int> offsets{0};
    std::vector<int> columns;
    std::vector<float> values;
    std::vector<float> expected(side);
    for (std::size_t row = 0; row < side; ++row) {
        for (int k = 0; k < lengths[row]; ++k) {
            columns.push_back(static_cast<int>((row + 7UL * k) % side));
            values.push_back(static_cast<float>(k % 9 + 1));
            expected[row] += values.back() * x[columns.back()];
        }
        offsets.push_back(static_cast<int>(columns.size()));
    }
    const auto matrix = SparseMatrix<float>::from_csr({side, side}, upload(dev(), offsets),
                                                      upload(dev(), columns), upload(dev(), values));
    EXPECT_EQ(fetch(matvec(matrix, upload(dev(), x))), expected);
}

TEST(Products, Vertices) {
    for (const std::size_t n : {std::size_t{1}, std::size_t{301}}) {
        const auto xyz = whole_numbers<float>(3 * n, 10, n);
        const Array<float> vertices = upload(dev(), xyz, {n, 3});
        const auto moved =
            tabulate<float>(4 * n, [&](std::size_t i) { return i % 4 == 3 ? 1 : xyz[i - i / 4] + 2; });
        EXPECT_EQ(fetch(transform_vertices(Mat4::translate({2, 2, 2}), vertices)), moved);

        const auto [screen, flags] = project_vertices(Mat4::scale(0.0625), vertices, Viewport(32, 32));
        EXPECT_EQ(screen.at(4 * n - 4), 16 + xyz[3 * n - 3]);
        EXPECT_EQ(fetch(flags), std::vector<std::uint8_t>(n));
        const Array<float> normals = transform_normals(Mat4::scale(3), vertices + 1);
        EXPECT_NEAR(sum(normals * normals), static_cast<float>(n), 1e-3);
    }
}

}  // namespace
}  // namespace clave::test
