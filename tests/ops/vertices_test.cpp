#include "support/support.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace clave::test {
namespace {

template <class T>
testing::AssertionResult is_transform(const std::vector<T>& rows, const std::vector<T>& xyz,
                                      std::span<const T> xyzw) {
    if (xyzw.size() != xyz.size() / 3 * 4) return testing::AssertionFailure() << xyzw.size() << " numbers";
    for (std::size_t i = 0; i < xyzw.size(); ++i) {
        long double exact = rows[i % 4 * 4 + 3];
        for (std::size_t k = 0; k < 3; ++k)
            exact += static_cast<long double>(rows[i % 4 * 4 + k]) * xyz[i / 4 * 3 + k];
        if (!(std::abs(xyzw[i] - exact) <= 4 * std::numeric_limits<T>::epsilon())) {
            return testing::AssertionFailure()
                   << "number " << i << " of " << xyzw.size() << " is " << xyzw[i];
        }
    }
    return testing::AssertionSuccess();
}

template <class T>
void sweep_sizes() {
    const auto rows = random_values<T>(16, 1);
    const auto matrix = BasicMat4<T>::from_rows(rows);
    for (const std::size_t count : {0, 1, 3, 4, 5, 6, 7, 9, 17, 127, 129, 16383, 16385, 16390}) {
        const auto xyz = random_values<T>(3 * count, count);
        std::vector<T> host(4 * count, NAN);
        transform_vertices(dev(), matrix, std::span(xyz), std::span(host));
        EXPECT_TRUE(is_transform<T>(rows, xyz, host));

        for (const std::size_t at : {0, 1, 4, 12}) {
            Array<T> input = zeros<T>(dev(), at + 3 * count);
            input.slice(at, input.size()).copy_from(xyz);
            Array<T> output = full<T>(dev(), at + 4 * count + 16, 99);
            transform_vertices(matrix, input.slice(at, input.size()), out(output.slice(at, at + 4 * count)));
            const std::vector<T> all = output.to_vector();
            EXPECT_TRUE(is_transform<T>(rows, xyz, std::span(all).subspan(at, 4 * count)));
            EXPECT_EQ(std::count(all.begin(), all.end(), 99), at + 16);
        }
    }
}

TEST(Vertices, SizesAndOffsetsInFloat) { sweep_sizes<float>(); }

TEST(Vertices, SizesAndOffsetsInDouble) { sweep_sizes<double>(); }

TEST(Vertices, TakeViewsAndExpressionsAndGiveVectors) {
    const float shift[4][4] = {{1, 0, 0, 10}, {0, 1, 0, 20}, {0, 0, 1, 30}, {0, 0, 0, 1}};
    const Mat4 matrix = Mat4::from_rows(shift);
    const Array<float> moved = transform_vertices(matrix, iota<float>(dev(), {2, 3}));
    EXPECT_EQ(moved.shape(), Shape(2, 4));
    Array<float4> vectors = zeros<float4>(dev(), 4);
    transform_vertices(matrix, moved.slice(0, 3, Axis{1}), out(vectors.slice(1, 4, 2)));
    EXPECT_EQ(vectors.to_vector(), (std::vector<float4>{{}, {20, 41, 62, 1}, {}, {23, 44, 65, 1}}));
}

TEST(Vertices, TakeHostVerticesAsRenderersHoldThem) {
    struct HostPoint {
        float x, y, z;
    };
    const Mat4 matrix = Mat4::from_columns({{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {10, 20, 30, 1}});
    const std::vector<HostPoint> points{{1, 2, 3}, {4, 5, 6}};
    std::vector<float4> vectors(2);
    transform_vertices(dev(), matrix, std::span(points), std::span(vectors));
    EXPECT_EQ(vectors[1], (float4{14, 25, 36, 1}));

    if (!dev().info().has_double) return;
    const double rows[2][3] = {{1, 2, 3}, {4, 5, 6}};
    std::vector<std::array<double, 4>> arrays(2);
    transform_vertices(dev(), matrix, rows, arrays);
    EXPECT_EQ(arrays[1], (std::array<double, 4>{14, 25, 36, 1}));
}

TEST(Vertices, OutputMayOverlapTheInput) {
    const auto rows = random_values<float>(16, 2);
    const auto xyz = random_values<float>(3 * 1100000L, 3);
    std::vector<float> host = xyz;
    host.resize(xyz.size() / 3 * 4);
    Array<float> array = upload(dev(), host);
    transform_vertices(Mat4::from_rows(rows), array.slice(0, xyz.size()), out(array));
    transform_vertices(dev(), Mat4::from_rows(rows), std::span(host).first(xyz.size()), host);
    EXPECT_TRUE(is_transform<float>(rows, xyz, host));
    EXPECT_TRUE(array.to_vector() == host);
}

TEST(Vertices, MistakesAreNamed) {
    std::vector<float> xyz(6);
    std::vector<float> xyzw(7);
    Array<float> array = zeros<float>(dev(), {3, 4});
    EXPECT_TRUE(refuses([&] { transform_vertices(dev(), Mat4(), xyz, xyzw); }, {"2 vertices", "8", "7"}));
    EXPECT_TRUE(refuses([&] { transform_vertices(dev(), Mat4(), xyzw, xyz); }, {"7 numbers"}));
    EXPECT_TRUE(refuses([&] { transform_vertices(Mat4(), array.reshape({2, 6})); }, {"(2, 6)", "(n, 3)"}));
    EXPECT_TRUE(
        refuses([&] { transform_vertices(Mat4(), upload(dev(), xyz), out(array)); }, {"(2, 4)", "(3, 4)"}));
    EXPECT_TRUE(refuses([&] { Mat4::from_rows(xyz); }, {"16", "not 6"}));
    EXPECT_TRUE(refuses([] { Mat4::from_rows({{1, 2, 3, 4}, {1, 2, 3}, {}, {}}); }, {"each row", "not 3"}));
}

TEST(Mat4, OrdersAndProducts) {
    const Mat4 shift = Mat4::from_rows({1, 0, 0, 5, 0, 1, 0, 6, 0, 0, 1, 7, 0, 0, 0, 1});
    const Mat4 scale = Mat4::from_rows({2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1});
    EXPECT_EQ(shift, Mat4::from_columns({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 6, 7, 1}));
    EXPECT_EQ((scale * shift)(1, 3), 12);
    EXPECT_EQ((shift * scale)(1, 3), 6);
}

}  // namespace
}  // namespace clave::test
