#include "support/support.hpp"

#include <cmath>
#include <limits>

namespace clave::test {
namespace {

using Floats = std::vector<float>;

template <class T>
void expect_product(const View<const T>& matrix, const View<const T>& vector) {
    const std::vector<T> a = matrix.to_vector();
    const std::vector<T> x = vector.to_vector();
    const std::vector<T> y = matvec(matrix, vector).to_vector();
    ASSERT_EQ(y.size(), matrix.shape()[0]);
    for (std::size_t row = 0; row < y.size(); ++row) {
        long double sum = 0;
        long double size = 0;
        for (std::size_t i = 0; i < x.size(); ++i) {
            sum += static_cast<long double>(a[row * x.size() + i]) * x[i];
            size += std::abs(a[row * x.size() + i] * x[i]);
        }
        ASSERT_LE(std::abs(y[row] - sum), 8 * std::numeric_limits<T>::epsilon() * size)
            << "row " << row << " of " << matrix.shape().to_string();
    }
}

template <class T>
Array<T> random_array(const Shape& shape) {
    return upload(dev(), random_values<T>(shape.size(), shape.size()), shape);
}

TEST(Matvec, TheClassicProductNeverReadsItsOutput) {
    const Array<float> m = 2 * iota<float>(dev(), {4, 4});
    Array<float> y = full<float>(dev(), 4, NAN);
    matvec(m, upload<float>(dev(), {0, 3, 6, 9}), out(y));
    EXPECT_EQ(y.to_vector(), (Floats{84, 228, 372, 516}));
}

TEST(Matvec, SizesAroundEveryBoundary) {
    for (const int columns : {1, 3, 4, 16, 17, 63, 256, 1023, 4096, 4100, 32768, 32769, 70000}) {
        for (const int rows : {1, 2, 5, 9, columns < 100 ? 40001 : 37}) {
            const auto a = random_array<float>({rows, columns});
            const auto x = random_array<float>(columns);
            expect_product<float>(a, x);
        }
    }
}

TEST(Matvec, Doubles) {
    for (const int columns : {4, 1001, 40000}) {
        const auto a = random_array<double>({67, columns});
        const auto x = random_array<double>(columns);
        expect_product<double>(a, x);
    }
}

TEST(Matvec, ViewsOfEveryKind) {
    const auto a = random_array<float>({70, 72});
    const auto x = random_array<float>(200);
    expect_product(a.slice(3, 60, 2).slice(4, 67, Axis{1}), x.slice(8, 71));
    expect_product(a.slice(69, -1, -1).slice(1, 64, Axis{1}), x.slice(3, 66));
    expect_product(a.transpose(), x.slice(0, 140, 2));
    expect_product(a.slice(5, 6, Axis{1}), x.slice(7, 8));
}

TEST(Matvec, LongRowsDoNotStall) {
    constexpr int count = (1 << 25) + 4;
    const Array<float> ones = full<float>(dev(), count, 1);
    EXPECT_EQ(matvec(ones.reshape({1, count}), ones).item(), count);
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
    EXPECT_EQ(matvec(iota<int>(dev(), {1, 4}), full<double>(dev(), 4, 0.5)).item(), 3.0);
}

TEST(Matvec, MistakesNameBothShapes) {
    const Array<float> a = zeros<float>(dev(), {2, 3});
    Array<float> y = upload<float>(dev(), {1, 2, 3});
    EXPECT_TRUE(refuses([&] { matvec(a, zeros<float>(dev(), 4)); }, {"(2, 3)", "(4,)"}));
    EXPECT_TRUE(refuses([&] { matvec(y, y); }, {"(3,)", "matrix"}));
    EXPECT_TRUE(refuses([&] { matvec(a, y, out(y)); }, {"(2,)", "(3,)"}));
    EXPECT_TRUE(
        refuses([&] { matvec(AnyExpr(a), y, out(AnyView(y.slice(0, 2).as<int>()))); }, {"float32", "int32"}));
    EXPECT_TRUE(refuses([&] { matvec(AnyExpr(cast<int>(a)), cast<int>(y)); }, {"int32", "cast"}));
    EXPECT_EQ(y.to_vector(), (Floats{1, 2, 3}));
}

}  // namespace
}  // namespace clave::test
