#include "support/support.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace clave::test {
namespace {

using Floats = std::vector<float>;

/// Checks `y` against `alpha * matvec(matrix, vector) + beta * before`.
template <class T>
void expect_result(const std::vector<T>& y, const View<const T>& matrix, const View<const T>& vector,
                   T alpha = 1, T beta = 0, const std::vector<T>& before = {}) {
    const std::vector<T> a = matrix.to_vector();
    const std::vector<T> x = vector.to_vector();
    const std::size_t columns = matrix.shape()[matrix.shape().rank() - 1];
    const std::size_t rows = matrix.shape()[matrix.shape().rank() - 2];
    ASSERT_EQ(y.size(), std::max(a.size() / columns, x.size() / columns * rows));
    for (std::size_t row = 0; row < y.size(); ++row) {
        const T* line = &a[row * columns % a.size()];
        const T* factors = &x[row / rows * columns % x.size()];
        long double sum = beta == 0 ? 0 : static_cast<long double>(beta) * before[row];
        long double size = std::abs(sum);
        for (std::size_t i = 0; i < columns; ++i) {
            const long double term = static_cast<long double>(line[i]) * factors[i] * alpha;
            sum += term;
            size += std::abs(term);
        }
        ASSERT_LE(std::abs(y[row] - sum), 8 * std::numeric_limits<T>::epsilon() * size)
            << "row " << row << " of " << matrix.shape().to_string() << " by " << vector.shape().to_string();
    }
}

template <class T>
void expect_product(const View<const T>& matrix, const View<const T>& vector) {
    expect_result(matvec(matrix, vector).to_vector(), matrix, vector);
}

template <class T>
Array<T> random_array(const Shape& shape) {
    return upload(dev(), random_values<T>(shape.size(), shape.size()), shape);
}

/// A random matrix that lies row by row, or column by column.
template <class T>
View<const T> random_matrix(int rows, int columns, bool transposed) {
    const auto a = random_array<T>(transposed ? Shape(columns, rows) : Shape(rows, columns));
    return transposed ? a.transpose() : View<const T>(a);
}

TEST(Matvec, TheClassicProductNeverReadsItsOutput) {
    const Array<float> m = 2 * iota<float>(dev(), {4, 4});
    Array<float> y = full<float>(dev(), 4, NAN);
    const Array<float> x = upload<float>(dev(), {0, 3, 6, 9});
    matvec(m, x, out(y));
    EXPECT_EQ(y.to_vector(), (Floats{84, 228, 372, 516}));
    y.assign(NAN);
    gemv(1, m, x, 0, y);
    EXPECT_EQ(y.to_vector(), (Floats{84, 228, 372, 516}));
}

TEST(Matvec, SizesAroundEveryBoundary) {
    for (const int columns : {1, 3, 4, 15, 16, 17, 256, 4095, 4096, 4100, 32768, 32769, 70000}) {
        for (const int rows :
             {columns == 4096 || columns == 32768 ? 1 : 3, 4, 5, 9, columns < 100 ? 40001 : 37}) {
            const auto a = random_array<float>({rows, columns});
            const auto x = random_array<float>(columns);
            expect_product<float>(a, x);
        }
    }
}

TEST(Matvec, SizesOfTransposedMatrices) {
    for (const int rows : {2, 3, 4, 7, 8, 9, 124, 127, 128, 129, 132, 4095, 4096, 4097, 4100}) {
        for (const int columns : {3, 4, 16, 17, 127, 128, 129, 511, 512, 513}) {
            if (rows > 4000 && columns > 17 && columns != 513) continue;
            expect_product<float>(random_matrix<float>(rows, columns, true), random_array<float>(columns));
        }
    }
    // Past 512 segments of 512 columns, the CPU shape takes three passes.
    for (const int rows : {3, 4}) {
        for (const int columns : {1023, 1024, 1025, 262145}) {
            expect_product<float>(random_matrix<float>(rows, columns, true), random_array<float>(columns));
        }
    }
}

TEST(Matvec, Doubles) {
    for (const int columns : {1001, 40000}) {
        const auto x = random_array<double>(columns);
        expect_product<double>(random_matrix<double>(67, columns, false), x);
        for (const int rows : {66, 67}) expect_product<double>(random_matrix<double>(rows, columns, true), x);
    }
}

TEST(Matvec, ViewsOfEveryKind) {
    const auto a = random_array<float>({70, 72});
    const auto x = random_array<float>(200);
    expect_product(a.slice(3, 60, 2).slice(4, 67, Axis{1}), x.slice(8, 71));
    expect_product(a.slice(69, -1, -1).slice(1, 64, Axis{1}), x.slice(3, 66));
    expect_product(a.transpose(), x.slice(0, 140, 2));
    expect_product(a.slice(5, 6, Axis{1}), x.slice(7, 8));
    expect_product(a.slice(4, 67, Axis{1}), x.slice(8, 71));
    expect_product(a.slice(71, -1, -1, Axis{1}), x.slice(199, 55, -2));
    expect_product(a.slice(1, 69, Axis{1}).transpose(), x.slice(1, 71));
    expect_product(a.slice(71, 0, -3, Axis{1}).slice(69, -1, -1).transpose(), x.slice(70, 0, -1));
    expect_product<float>(random_array<float>({300, 72}), x.slice(0, 144, 2));
}

TEST(Matvec, Batches) {
    for (const Shape& shape : {Shape(40001, 4, 4), Shape(11000, 3, 3), Shape(3, 5, 32772)}) {
        const auto a = random_array<float>(shape);
        const auto x = random_array<float>({shape[0], shape[2]});
        EXPECT_EQ(matvec(a, x).shape(), Shape(shape[0], shape[1]));
        expect_product<float>(a, x);
        expect_product<float>(a, random_array<float>(shape[2]));
        expect_product<float>(a, x.slice(1, 2));
        expect_product<float>(random_array<float>({shape[1], shape[2]}), x);
    }
}

TEST(Matvec, BatchesOfViews) {
    const auto a = random_array<float>({20, 9, 20});
    const auto x = random_array<float>({20, 20});
    expect_product<float>(a.transpose(), x.transpose());
    expect_product<float>(a.slice(1, 8, Axis{1}).slice(19, -1, -1), random_array<float>(20));
    for (const int columns : {4, 600}) {
        expect_product<float>(random_matrix<float>(4, columns, true), random_array<float>({77, columns}));
    }
}

TEST(Matvec, GemvScalesOnEveryPath) {
    const Array<float> alpha = upload<float>(dev(), {-1.5F});
    const Array<float> beta = upload<float>(dev(), {0, 0.25F});
    for (const int columns : {4, 256, 70000}) {
        for (const bool transposed : {false, true}) {
            const auto a = random_matrix<float>(20, columns, transposed);
            const auto x = random_array<float>(columns);
            Array<float> whole = random_array<float>(64);
            for (const View<float>& y : {whole.slice(0, 20), whole.slice(1, 21), whole.slice(60, 0, -3)}) {
                Floats before = y.to_vector();
                gemv(2, a, x, -3, y);
                expect_result<float>(y.to_vector(), a, x, 2, -3, before);
                before = y.to_vector();
                gemv(alpha, a, x, beta.slice(1, 2), y);
                expect_result<float>(y.to_vector(), a, x, -1.5F, 0.25F, before);
                for (const AnyExpr& zero : {AnyExpr(0), AnyExpr(beta.slice(0, 1))}) {
                    y.assign(NAN);
                    gemv(alpha, a, x, zero, y);
                    expect_result<float>(y.to_vector(), a, x, -1.5F);
                }
            }
        }
    }
}

TEST(Matvec, GemvMayOverlapEveryInput) {
    Array<float> m = 2 * iota<float>(dev(), {4, 4});
    Array<float> x = upload<float>(dev(), {0, 3, 6, 9});
    gemv(1, m, x, 0.5, m.reshape(16).slice(12, 16));
    EXPECT_EQ(m.slice(3, 4).to_vector(), (Floats{96, 241, 386, 531}));
    gemv(x.slice(1, 2), 2 * iota<float>(dev(), {4, 4}), x, x.slice(2, 3), x);
    EXPECT_EQ(x.to_vector(), (Floats{252, 702, 1152, 1602}));
}

TEST(Matvec, NothingIsWrittenPastTheOutput) {
    for (const bool transposed : {false, true}) {
        for (const int rows : {19, 20}) {
            Array<float> y = full<float>(dev(), 1100, 7);
            matvec(random_matrix<float>(rows, 256, transposed), random_array<float>(256),
                   out(y.slice(0, rows)));
            EXPECT_EQ(y.slice(rows, 1100).to_vector(), Floats(1100 - rows, 7));
        }
    }
}

TEST(Matvec, SameBitsAndLittleMemory) {
    for (const bool transposed : {false, true}) {
        const auto a = random_matrix<float>(4, 1 << 20, transposed);
        const auto x = random_array<float>(1 << 21).slice(0, 1 << 21, 2);
        const auto held = [] { return dev().memory_use().in_use + dev().memory_use().cached; };
        dev().finish();
        dev().trim_memory();
        const std::uint64_t before = held();
        const Array<float> first = matvec(a, x);
        EXPECT_LE(held() - before, a.size() * sizeof(float) / 50);
        for (int run = 0; run < 3; ++run) EXPECT_EQ(matvec(a, x).to_vector(), first.to_vector());
    }
}

TEST(Matvec, LongRowsDoNotStall) {
    constexpr int count = (1 << 25) + 4;
    const Array<float> ones = full<float>(dev(), count, 1);
    EXPECT_EQ(matvec(ones.reshape({1, count}), ones).item(), count);
    EXPECT_EQ(matvec(ones.reshape({count / 2, 2}).transpose(), ones.slice(0, count / 2)).to_vector(),
              Floats(2, static_cast<float>(count) / 2));
}

TEST(Matvec, OutputMayOverlapOrHaveGaps) {
    const Expr<float> m = 2 * iota<float>(dev(), {4, 4});
    Array<float> x = upload<float>(dev(), {0, 3, 6, 9});
    Array<float> spaced = full<float>(dev(), 9, -1);
    matvec(m, x, out(spaced.slice(1, 9, 2)));
    matvec(m, x, out(x));
    EXPECT_EQ(spaced.to_vector(), (Floats{-1, 84, -1, 228, -1, 372, -1, 516, -1}));
    EXPECT_EQ(x.to_vector(), (Floats{84, 228, 372, 516}));
}

TEST(Matvec, EmptyAndMixedOperands) {
    EXPECT_TRUE(matvec(zeros<float>(dev(), {0, 3}), zeros<float>(dev(), 3)).empty());
    EXPECT_EQ(matvec(zeros<float>(dev(), {2, 0}), zeros<float>(dev(), 0)).to_vector(), (Floats{0, 0}));
    if (dev().info().has_double) {
        EXPECT_EQ(matvec(iota<int>(dev(), {1, 4}), full<double>(dev(), 4, 0.5)).item(), 3.0);
    }
    EXPECT_EQ(matvec(zeros<float>(dev(), {0, 2, 3}), zeros<float>(dev(), 3)).shape(), Shape(0, 2));
    Array<float> y = upload<float>(dev(), {1, 2});
    gemv(5, zeros<float>(dev(), {0, 2}).eval().transpose(), zeros<float>(dev(), 0), 3, y);
    EXPECT_EQ(y.to_vector(), (Floats{3, 6}));
}

TEST(Matvec, MistakesNameBothShapes) {
    const Array<float> a = zeros<float>(dev(), {2, 3});
    Array<float> y = upload<float>(dev(), {1, 2, 3});
    EXPECT_TRUE(refuses([&] { matvec(a, zeros<float>(dev(), 4)); }, {"(2, 3)", "(4,)"}));
    EXPECT_TRUE(refuses([&] { matvec(y, y); }, {"(3,)", "matrix"}));
    EXPECT_TRUE(refuses([&] { matvec(a, y, out(y)); }, {"(2,)", "(3,)"}));
    EXPECT_TRUE(
        refuses([&] { matvec(AnyExpr(a), y, out(AnyView(y.slice(0, 2).as<int>()))); }, {"float32", "int32"}));
    EXPECT_TRUE(refuses(
        [&] {
            matvec(zeros<float>(dev(), {5, 2, 3}), a);
        },
        {"(5, 2, 3)", "(2, 3)", "(5,)", "(2,)", "broadcast"}));
    EXPECT_TRUE(refuses([&] { gemv(1, a.transpose(), y, 0, y); }, {"gemv", "(3, 2)", "(3,)"}));
    EXPECT_TRUE(refuses([&] { gemv(1, a, y, 0, y); }, {"gemv", "(2,)", "(3,)"}));
    EXPECT_TRUE(refuses([&] { gemv(y, a, y, 0, y.slice(0, 2)); }, {"alpha", "(3,)"}));
    EXPECT_TRUE(refuses([&] { gemv(1, a, y, 0, std::as_const(y).slice(0, 2)); }, {"gemv", "const"}));
    EXPECT_EQ(y.to_vector(), (Floats{1, 2, 3}));
}

}  // namespace
}  // namespace clave::test
