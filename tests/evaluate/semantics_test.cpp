#include "support/support.hpp"

#include <sstream>

namespace clave::test {
namespace {

using Ints = std::vector<int>;

TEST(Expression, MistakesAreNamed) {
    Array<std::uint8_t> a = iota<std::uint8_t>(dev(), {2, 3});
    EXPECT_TRUE(refuses([&] { return a + iota<int>(dev(), 2); }, {"add", "(2, 3)", "(2,)"}));
    EXPECT_TRUE(refuses([&] { return a + 300; }, {"300", "uint8"}));
    EXPECT_TRUE(refuses([&] { a.assign(2.5); }, {"2.5", "uint8"}));
    EXPECT_TRUE(refuses([&] { a.slice(0, 1).assign(a); }, {"(2, 3)", "(1, 3)"}));
    EXPECT_TRUE(refuses([&] { AnyView(a).assign(a * 0.5); }, {"uint8", "cast"}));
    EXPECT_TRUE(refuses([&] { return -cast<bool>(a); }, {"negative", "bool"}));
    EXPECT_TRUE(refuses(
        [&] {
            AnyExpr::call("bitwise_or", {cast<std::uint64_t>(a), cast<int>(a)});
        },
        {"uint64", "cast"}));
    EXPECT_TRUE(refuses([&] { AnyExpr::call("sine", {a}); }, {"'sine'", "'sin'"}));
    EXPECT_TRUE(refuses([&] { AnyExpr::call("sin", {a, a}); }, {"1 operand", "not 2"}));
    EXPECT_TRUE(refuses([&] { AnyExpr::call("sin", {zeros<float4>(dev(), 1)}); }, {"float32x4", "as<T>"}));
    EXPECT_EQ(a.to_vector(), (std::vector<std::uint8_t>{0, 1, 2, 3, 4, 5}));
}

TEST(Expression, DevicesDoNotMix) {
    const Device other = other_device();
    if (!other) GTEST_SKIP() << "there is only one device";
    Array<int> here = upload<int>(dev(), {1});
    const Array<int> there = upload<int>(other, {2});
    EXPECT_TRUE(refuses([&] { return here + there; }, {"different devices", other.info().id}));
    EXPECT_TRUE(refuses([&] { here.assign(there); }, {"different devices"}));
    here = there.view();
    EXPECT_EQ(here.device(), other);
    EXPECT_EQ(here.item(), 2);
}

TEST(Expression, OverlapGivesTheSeparateResult) {
    Array<int> a = iota<int>(dev(), 100000);
    a.slice(1, 100000).assign(a.slice(0, 99999));
    EXPECT_EQ(a.slice(99998, 100000).to_vector(), (Ints{99997, 99998}));

    Array<int> square = iota<int>(dev(), {2, 2});
    const Expr<int> flipped = square.transpose();
    square = flipped;
    EXPECT_EQ(square.to_vector(), (Ints{0, 2, 1, 3}));

    Array<int> row = iota<int>(dev(), 2);
    row.reserve(100);
    row = row + square;
    EXPECT_EQ(row.to_vector(), (Ints{0, 3, 1, 4}));
}

TEST(Expression, LongChainsRunInParts) {
    const Array<int> one = upload<int>(dev(), {1, 2, 3});
    Expr<int> total = one;
    EXPECT_EQ(launches_in([&] {
                  for (int i = 0; i < 100000; ++i) total = total + one;
              }),
              0U);
    EXPECT_EQ(total.to_vector(), (Ints{100001, 200002, 300003}));

    Expr<std::uint64_t> doubled = cast<std::uint64_t>(one);
    for (int i = 0; i < 60; ++i) doubled = doubled + doubled;
    EXPECT_EQ(doubled.eval().at(2), std::uint64_t{3} << 60);
}

TEST(Expression, IsSlicedReshapedAndReadAsAnArrayIs) {
    const Expr<std::int64_t> huge = iota<std::int64_t>(dev(), {1 << 20, 1 << 20}) * 2;
    EXPECT_EQ(huge.at((std::int64_t{1} << 39) + 1), (std::int64_t{1} << 40) + 2);
    EXPECT_EQ(huge.transpose().slice(3, 0, -2).slice(1, 2, Axis{1}).reshape(-1).to_vector(),
              (std::vector<std::int64_t>{(2 << 20) + 6, (2 << 20) + 2}));

    const Array<int> a = iota<int>(dev(), {2, 3});
    const Expr<int> flat = Expr<int>(a.transpose()).reshape({-1, 2}).reshape(6);
    Ints host(6);
    flat.copy_to(host);
    EXPECT_EQ(host, (Ints{0, 3, 1, 4, 2, 5}));
    EXPECT_EQ(flat.slice(3, 4).item(), 4);
    EXPECT_TRUE(refuses([&] { flat.at(6); }, {"index 6", "6 items"}));
    EXPECT_TRUE(refuses([&] { flat.item(); }, {"(6,)", "not one"}));
    EXPECT_TRUE(refuses([&] { flat.reshape({4, -1}); }, {"-1", "6 items", "4"}));
    EXPECT_TRUE(refuses([&] { a.reshape({-1, -1}); }, {"only one"}));
}

TEST(Expression, PrintsAsNumPyDoes) {
    const auto text = [](const auto& value) { return (std::ostringstream() << value).str(); };
    const Array<int> a = upload<int>(dev(), {1, -20, 3, 4, 5, 6, 7, 8}, {2, 2, 2});
    EXPECT_EQ(text(a), "[[[  1 -20]\n  [  3   4]]\n\n [[  5   6]\n  [  7   8]]]");
    EXPECT_EQ(text(a.reshape(8).slice(0, 1).reshape({})), "1");
    EXPECT_EQ(text(a.slice(0, 0)), "[]");
    EXPECT_EQ(text(iota<int>(dev(), {2, 1000})),
              "[[   0    1    2 ...  997  998  999]\n [1000 1001 1002 ... 1997 1998 1999]]");
    EXPECT_EQ(text(upload<float2>(dev(), {{0.5F, 2.5F}})), "[(0.5, 2.5)]");
}

TEST(Expression, ManyInputsFitTheArgumentLimit) {
    Expr<int> total = zeros<int>(dev(), 2);
    for (int i = 1; i <= 100; ++i) total = total + upload<int>(dev(), {i, -i});
    Array<int> deep = Array<int>::uninitialized(dev(), {2, 2, 2, 2, 2, 2, 2, 2});
    deep.assign(total);
    EXPECT_EQ(deep.reshape(256).slice(254, 256).to_vector(), (Ints{5050, -5050}));
}

}  // namespace
}  // namespace clave::test
