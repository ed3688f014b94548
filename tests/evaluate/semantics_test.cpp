#include "support/support.hpp"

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

TEST(Expression, KeepsItsInputsAlive) {
    const Expr<int> later = upload<int>(dev(), {1, 2}) * 2;
    const Array<int> reuser = upload<int>(dev(), {8, 9});
    EXPECT_EQ(later.to_vector(), (Ints{2, 4}));
    EXPECT_EQ(later.to_vector(), (Ints{2, 4}));
}

TEST(Expression, EveryKindOfWriteMakesItStale) {
    const Kernel touch = dev().build("kernel void k(global float* a) { a[0] = 1; }").kernel("k");
    const std::vector<std::function<void(Array<float>&)>> writes{
        [](auto& a) { a.set(0, 5); },
        [](auto& a) { a = a * 2; },
        [](auto& a) { a = zeros<float>(dev(), 0); },
        [](auto& a) { a = zeros<float>(dev(), 100); },
        [](auto& a) { a.slice(0, 1).assign(0); },
        [](auto& a) { a.map_write()[0] = 1; },
        [](auto& a) { a.push_back(1); },
        [](auto& a) { a.clear(); },
        [](auto& a) {
            matvec(iota<float>(dev(), {4, 4}), iota<float>(dev(), 4), out(a));
        },
        [&](auto& a) { touch(1, a); }};
    for (const auto& write : writes) {
        Array<float> a = iota<float>(dev(), 4);
        const Expr<float> early = a * 2;
        write(a);
        EXPECT_TRUE(refuses([&] { early.eval(); }, {"written after"}));
    }
}

TEST(Expression, WritesElsewhereInTheArrayDoNotCount) {
    Array<int> a = zeros<int>(dev(), 1000);
    const Expr<int> early = a.slice(0, 2) + 1;
    const Expr<int> overwritten = a.slice(2, 3) + 1;
    for (int i = 2; i < 1000; ++i) a.set(i, 5);
    EXPECT_EQ(early.to_vector(), (Ints{1, 1}));
    EXPECT_TRUE(refuses([&] { overwritten.eval(); }, {"written after"}));

    on_threads(8, [&a](int t) {
        const View<int> own = a.slice(100 * t + 100, 100 * t + 200);
        for (int round = 0; round < 300; ++round) own += t;
        EXPECT_EQ(own.at(99), 5 + 300 * t);
    });
}

TEST(Expression, InPlaceAllocatesNothing) {
    Array<float> a = iota<float>(dev(), 100000);
    dev().trim_memory();
    const std::uint64_t before = dev().memory_use().in_use;
    a = sin(a) * a + 1;
    EXPECT_EQ(dev().memory_use().in_use, before);
    EXPECT_EQ(dev().memory_use().cached, 0U);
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
    for (int i = 0; i < 20000; ++i) total = total + one;
    EXPECT_EQ(total.to_vector(), (Ints{20001, 40002, 60003}));

    Expr<std::uint64_t> doubled = cast<std::uint64_t>(one);
    for (int i = 0; i < 60; ++i) doubled = doubled + doubled;
    EXPECT_EQ(doubled.eval().at(2), std::uint64_t{3} << 60);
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
