#include "support/support.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace clave::test {
namespace {

constexpr double pi = std::numbers::pi;
using Position = std::array<double, 3>;

/// Whether the matrix takes one point to another, after the divide.
testing::AssertionResult maps(const Mat4d& m, Position from, Position to) {
    const auto row = [&](int r) {
        return m(r, 0) * from[0] + m(r, 1) * from[1] + m(r, 2) * from[2] + m(r, 3);
    };
    for (int r = 0; r < 3; ++r) {
        if (!(std::abs(row(r) / row(3) - to[r]) < 1e-12))
            return testing::AssertionFailure() << "coordinate " << r << " is " << row(r) / row(3);
    }
    return testing::AssertionSuccess();
}

/// Whether `inverse * m` is the identity, to a few roundings of the terms that make up each item.
template <class T>
testing::AssertionResult inverts(const BasicMat4<T>& m) {
    const BasicMat4<T> inverse = m.inverse();
    for (int i = 0; i < 16; ++i) {
        long double error = i / 4 == i % 4 ? -1 : 0;
        long double size = 0;
        for (int k = 0; k < 4; ++k) {
            const long double term = static_cast<long double>(inverse(i / 4, k)) * m(k, i % 4);
            error += term;
            size += std::abs(term);
        }
        if (!(std::abs(error) <= 4 * std::numeric_limits<T>::epsilon() * size))
            return testing::AssertionFailure() << "item " << i << " is off by " << error;
    }
    return testing::AssertionSuccess();
}

TEST(Mat4, ReadsPointers) {
    const auto numbers = random_values<float>(16, 1);
    EXPECT_EQ(Mat4::from_rows(numbers.data())(1, 2), numbers[6]);
    EXPECT_EQ(Mat4d::from_columns(numbers.data())(1, 2), numbers[9]);
    const double rows[4][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
    EXPECT_EQ(Mat4d::from_rows(&rows[0]), Mat4d::from_rows(rows));
    const float nine[9] = {};
    EXPECT_TRUE(refuses([&] { Mat4::from_rows(nine); }, {"not 9"}));
    EXPECT_TRUE(refuses([] { Mat4::from_rows(static_cast<float*>(nullptr)); }, {"null"}));
}

TEST(Mat4, MovesScalesAndTurns) {
    const int two = 2;
    EXPECT_TRUE(maps(Mat4::translate({1, two, 3.5}), {1, 1, 1}, {2, 3, 4.5}));
    EXPECT_TRUE(maps(Mat4::scale(float3{2, 0, -1}) * Mat4::scale(3), {1, 1, 1}, {6, 0, -3}));
    EXPECT_TRUE(maps(Mat4d::rotate(pi / 2, {0, 0, 1e-200}), {1, 0, 5}, {0, 1, 5}));
    EXPECT_TRUE(maps(Mat4d::rotate(2 * pi / 3, {7, 7, 7}), {1, 2, 3}, {3, 1, 2}));
    EXPECT_EQ(Mat4d::rotate(2.3, {0, 1, 0})(1, 1), 1);
}

TEST(Mat4, CamerasFollowOpenGl) {
    const Mat4d view = Mat4d::look_at({5, 1, 2}, {1, 1, 2}, {3, 0, 0.5});
    EXPECT_TRUE(maps(view, {5, 1, 2}, {0, 0, 0}));
    EXPECT_TRUE(maps(view, {1, 1, 2}, {0, 0, -4}));
    EXPECT_TRUE(maps(view, {5, 3, 5}, {2, 3, 0}));

    const Mat4d lens = Mat4d::perspective(pi / 2, 2, 0.5, 10);
    EXPECT_TRUE(maps(lens, {-1, 0.5, -0.5}, {-1, 1, -1}));
    EXPECT_TRUE(maps(lens, {20, -10, -10}, {1, -1, 1}));
    EXPECT_EQ(lens(3, 2), -1);
    EXPECT_TRUE(maps(Mat4d::perspective(pi / 2, 1, 2, INFINITY), {4, 0, -8}, {0.5, 0, 0.5}));

    const Mat4d box = Mat4d::orthographic(1, 3, 8, 4, -1, 9);
    EXPECT_TRUE(maps(box, {1, 8, 1}, {-1, -1, -1}));
    EXPECT_TRUE(maps(box, {3, 4, -9}, {1, 1, 1}));
}

TEST(Mat4, InvertsAtAnyScale) {
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        EXPECT_TRUE(inverts(Mat4::from_rows(random_values<float>(16, seed)))) << seed;
        EXPECT_TRUE(inverts(Mat4d::from_rows(random_values<double>(16, seed)))) << seed;
    }
    const Mat4 turn = Mat4::rotate(1, {1, 2, 3});
    for (const double size : {1e-30, 1e-9, 1e9, 1e30}) {
        EXPECT_TRUE(inverts(Mat4::scale(size) * turn)) << size;
        EXPECT_TRUE(inverts(Mat4::scale({size, 1, 1 / size}) * turn)) << size;
        EXPECT_TRUE(inverts(turn * Mat4::scale({size, 1, 1}))) << size;
        EXPECT_TRUE(inverts(Mat4::translate({size, 0, 1}) * turn)) << size;
        EXPECT_TRUE(inverts(Mat4d::scale(std::pow(size, 10)) * Mat4d::rotate(1, {1, 2, 3}))) << size;
    }
    EXPECT_TRUE(
        inverts(Mat4::perspective(1, 1.5, 0.01, 1e4) * Mat4::look_at({300, 40, 500}, {0, 0, 0}, {0, 1, 0})));
    EXPECT_EQ(Mat4::translate({1, 2, 3}).inverse(), Mat4::translate({-1, -2, -3}));
}

TEST(Mat4, SingularMatricesAreRefused) {
    const auto refused = [](const auto& m, Words words) {
        return refuses([&] { (void)m.inverse(); }, words);
    };
    EXPECT_TRUE(
        refused(Mat4::scale({2, 0, 0.1}), {"singular", "[[2, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0.1, 0]"}));
    EXPECT_TRUE(
        refused(Mat4d::from_rows({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}), {"singular"}));
    EXPECT_TRUE(refused(Mat4::from_rows({.1F, .2F, .3F, 0, .4F, .5F, .6F, 0, .7F, .8F, .9F, 0, 0, 0, 0, 1}),
                        {"singular"}));
    EXPECT_TRUE(refused(Mat4::rotate(1, {1, 2, 3}) * Mat4::scale({1, 1, 0}) * Mat4::rotate(2, {3, 1, 2}),
                        {"singular"}));
    EXPECT_TRUE(refused(Mat4::scale(1e-40), {"not finite in float32"}));
    Mat4 spoilt;
    spoilt(1, 3) = NAN;
    EXPECT_TRUE(refused(spoilt, {"not finite", "nan"}));
}

TEST(Mat4, DegenerateArgumentsAreNamed) {
    EXPECT_TRUE(refuses([] { (void)Mat4::rotate(1, {0, 0, 0}); }, {"rotate", "(0, 0, 0)", "axis"}));
    EXPECT_TRUE(refuses([] { (void)Mat4::rotate(NAN, {0, 0, 1}); }, {"nan radians"}));
    EXPECT_TRUE(refuses([] { (void)Mat4::translate({1e40, 0, 0}); }, {"1e+40", "float32"}));
    EXPECT_TRUE(refuses(
        [] {
            (void)Mat4::look_at({1, 2, 3}, {1, 2, 3}, {0, 1, 0});
        },
        {"eye (1, 2, 3)", "apart"}));
    EXPECT_TRUE(refuses([] { (void)Mat4::look_at({.1F, .2F, .3F}, {0, 0, 0}, {1, 2, 3}); }, {"parallel"}));
    EXPECT_TRUE(refuses([] { (void)Mat4::look_at({0, 0, 1}, {0, 0, 0}, {0, 0, 0}); }, {"up (0, 0, 0)"}));
    EXPECT_TRUE(refuses([] { (void)Mat4::perspective(60, 1, 1, 2); }, {"fov_y 60", "radians"}));
    EXPECT_TRUE(refuses([] { (void)Mat4::perspective(1, 0, 1, 2); }, {"aspect 0"}));
    EXPECT_TRUE(refuses([] { (void)Mat4::perspective(1, 1, 0, 2); }, {"z_near 0", "positive"}));
    EXPECT_TRUE(refuses([] { (void)Mat4::perspective(1, 1, 2, 2); }, {"z_far 2", "differ"}));
    EXPECT_TRUE(refuses([] { (void)Mat4::orthographic(0, 1, 4, 4, 0, 1); }, {"top 4", "no height"}));
}

}  // namespace
}  // namespace clave::test
