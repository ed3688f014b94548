#include "support/support.hpp"

namespace clave::test {
namespace {

using Doubles = std::vector<double>;
using Longs = std::vector<std::int64_t>;

template <class T>
std::vector<T> run(std::string_view text, const std::vector<Binding>& bindings = {}) {
    return Array<T>(eval(text, bindings)).to_vector();
}

TEST(Eval, FollowsPythonsPrecedence) {
    EXPECT_EQ(run<std::int64_t>("1 + 2 * 3 - 4 - -5"), (Longs{8}));
    EXPECT_EQ(run<std::int64_t>("-7 // 2 * [1, (1 + 1),] % 5"), (Longs{1, 2}));
    EXPECT_EQ(eval("zeros((2, 3))").shape(), Shape(2, 3));
    EXPECT_EQ(run<double>("1 / 2 / .25 + 1e1"), (Doubles{12}));
    EXPECT_EQ(run<std::int64_t>("[-9223372036854775808, 9007199254740993]"),
              (Longs{INT64_MIN, 9007199254740993}));
}

TEST(Eval, NumbersTakeTheArraysType) {
    const Array<float> x = upload<float>(dev(), {3, 6});
    EXPECT_EQ(run<float>("x * (1 / 4) + k", {{"x", x}, {"k", 0.5}}), (std::vector{1.25F, 2.0F}));
    EXPECT_EQ(eval("sin(iota(3))").dtype(), ScalarType::float64);
    EXPECT_EQ(eval("sin(iota(3)) + [0.5]", {}, {.real = ScalarType::float32}).dtype(), ScalarType::float32);
}

TEST(Eval, MultipliesVectorsAndMatrices) {
    EXPECT_EQ(run<std::int64_t>("2 * iota(4, 4) @ [0, 3, 6, 9]"), (Longs{84, 228, 372, 516}));
    EXPECT_EQ(run<double>("[1.0, 10] @ [[1, 2, 3], [4, 5, 6]]"), (Doubles{41, 52, 63}));
    EXPECT_EQ(run<std::int64_t>("[1, 2] @ [3, 4]"), (Longs{11}));
    EXPECT_EQ(eval("[1, 2] @ [3, 4]").shape(), Shape{});
}

TEST(Eval, BuildsOneGraph) {
    const Array<float> x = upload<float>(dev(), {1, 2, 3, 4, 5, 6}).reshape({3, 2});
    std::string schedule;
    eval_lazily("sum(x.T.reshape(2, 3), 1) @ x[:2]", {{"x", x}}, {.schedule = &schedule});
    EXPECT_EQ(schedule, "");
    const AnyArray doubled = eval("sum(x, 1)[1:] * (1 + 1)", {{"x", x}}, {.schedule = &schedule});
    EXPECT_EQ(Array<float>(doubled.view().clone()).to_vector(), (std::vector{14.0F, 22.0F}));
    EXPECT_TRUE(contains(schedule, {"kernel 1: sum"}));
}

TEST(Eval, ErrorsPointAtTheColumn) {
    const auto text = [](const char* source) { return [source] { eval(source, {{"alpha", 1}}); }; };
    EXPECT_TRUE(refuses(text("1 + * 2"), {"column 5", "'*'", "1 + * 2\n        ^"}));
    EXPECT_TRUE(refuses(text("(1 + 2"), {"column 7", "')'"}));
    EXPECT_TRUE(refuses(text(""), {"column 1", "ends"}));
    EXPECT_TRUE(refuses(text("1,5"), {"column 2", "brackets"}));
    EXPECT_TRUE(refuses(text("cast(1, 'int8)"), {"column 9", "never closed"}));
    EXPECT_TRUE(refuses(text("sin([1], out=[0.0])"), {"'out' is written"}));
    EXPECT_TRUE(refuses(text("2x"), {"not a number"}));
    EXPECT_TRUE(refuses(text("99999999999999999999"), {"int64"}));
    EXPECT_TRUE(refuses(text("2 * alpah"), {"column 5", "'alpah'", "'alpha'"}));
    EXPECT_TRUE(refuses(text("sine(1)"), {"'sine'", "there are: sin,"}));
    EXPECT_TRUE(refuses(text("iota(2) + iota(3)"), {"column 9", "(2,)", "(3,)"}));
    EXPECT_TRUE(refuses(text("iota(2, 3) @ iota(2)"), {"column 12", "(2, 3)", "(2,)"}));
    EXPECT_TRUE(refuses(text("[[1, 2], [3]]"), {"ragged"}));
    EXPECT_TRUE(refuses(text("zeros(-1)"), {"zeros", "-1"}));
    EXPECT_TRUE(refuses([] { eval("a", {{"a", 1}, {"a", 2}}); }, {"twice"}));
}

TEST(Eval, LimitsAreRefusedAndLongChainsRun) {
    for (const char opener : {'(', '[', '-'}) {
        std::string text(100000, opener);
        text.back() = '1';
        EXPECT_TRUE(refuses([&] { eval(text); }, {"more than 100 deep"}));
    }
    EXPECT_TRUE(refuses([] { eval(std::string(2 << 20, ' ')); }, {"limit is 1 MiB"}));
    std::string chain = "a";
    for (int i = 0; i < 5000; ++i) chain += "+a";
    EXPECT_EQ(run<int>(chain, {{"a", upload<int>(dev(), {1, 2, 3})}}), (std::vector{5001, 10002, 15003}));
    // A parser that looks ahead to the end at each term would take many minutes over this.
    while (chain.size() < 1000000) chain += "+a";
    EXPECT_TRUE(refuses([&] { eval(chain + "+unbound", {{"a", 1}}); }, {"unbound"}));
}

}  // namespace
}  // namespace clave::test
