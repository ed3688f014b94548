#include "support/support.hpp"

namespace clave::test {
namespace {

/// x -> scale * x + shift. Composing these is associative, and does not commute.
struct Affine {
    std::uint32_t scale;
    std::uint32_t shift;
    friend bool operator==(const Affine&, const Affine&) = default;
};
CLAVE_STRUCT(Affine, scale, shift);

constexpr const char* affine_source = R"(
Affine make(uint scale, uint shift) { return (Affine){scale | 1, shift}; }
Affine then(Affine f, Affine g) { return (Affine){g.scale * f.scale, g.scale * f.shift + g.shift}; }
uint apply(Affine f, uint x) { return f.scale * x + f.shift; }
)";

TEST(Function, FusesWithOperatorsAndOtherFunctions) {
    const Function<float(float, int)> first(
        "#define WIDTH 10\nfloat f(float x, int n) { return x * WIDTH + n; }", "f");
    const Function<bool(float)> second("#define WIDTH 50\nstatic bool f(float x) { return x > WIDTH; }", "f");
    const Array<float> x = iota<float>(dev(), 37);
    const std::vector<float> got = (first(x, 2) + second(first(x - 1, cast<std::int8_t>(x)))).to_vector();
    for (int i = 0; i < 37; ++i) ASSERT_EQ(got[i], 10 * i + 2 + (11 * i - 10 > 50 ? 1 : 0));
}

TEST(Function, NamesAndMacrosDisturbNothing) {
    const Function<float(float)> x(
        "#define JOIN 2\n#ifndef INFINITY\n#define INFINITY 0\n#endif\nfloat x(float v) { return JOIN * "
        "((float2)v).x; }",
        "x");
    EXPECT_EQ(count_nonzero(isinf(x(upload<float>(dev(), {3e38F, 1, 0})))), 1);
}

TEST(Function, ReducesStructsInTheirOrder) {
    const Function<Affine(unsigned, unsigned)> make(affine_source, "make");
    const Function<Affine(Affine, Affine)> then(affine_source, "then");
    const Function<unsigned(Affine, unsigned)> apply(affine_source, "apply");
    constexpr std::size_t rows = 1031;
    constexpr std::size_t columns = 70;
    const auto numbers = random_values<unsigned>(rows * columns, 1);
    const Array<unsigned> a = upload(dev(), numbers, {rows, columns});
    const auto composed = [&](std::size_t count, auto place) {
        Affine total{1, 0};
        for (std::size_t i = 0; i < count; ++i) {
            const unsigned scale = numbers[place(i)] | 1;
            total = {scale * total.scale, scale * total.shift + numbers[place(i)] / 3};
        }
        return total;
    };
    const Array<Affine> maps = make(a, floor_divide(a, 3));
    EXPECT_EQ(reduce(maps, then), composed(rows * columns, [](std::size_t i) { return i; }));
    EXPECT_EQ(reduce(maps.transpose(), then),
              composed(rows * columns, [](std::size_t i) { return i % rows * columns + i / rows; }));
    const std::vector<Affine> down = reduce(make(a, floor_divide(a, 3)), then, Axis{0}).to_vector();
    for (std::size_t k = 0; k < columns; ++k)
        ASSERT_EQ(down[k], composed(rows, [k](std::size_t i) { return i * columns + k; }));
    EXPECT_EQ(apply(Affine{2, 1}, upload<unsigned>(dev(), {5})).to_vector()[0], 11U);
    EXPECT_TRUE(refuses([&] { reduce(maps.slice(0, 0), then); }, {"no items"}));
}

TEST(Function, ReducesNumbersAndVectors) {
    const Function<int(int, int)> last_nonzero("int f(int a, int b) { return b != 0 ? b : a; }", "f");
    const Expr<int> i = iota<int>(dev(), 100003);
    EXPECT_EQ(reduce(where(i % 1000 == 7, i, 0), last_nonzero), 99007);
    const Function<float4(float4, float4)> widest("float4 widest(float4 a, float4 b) { return fmax(a, b); }",
                                                  "widest");
    EXPECT_EQ(reduce(upload<float4>(dev(), {{1, 9, 0, 0}, {2, 3, 4, -1}}), widest), (float4{2, 9, 4, 0}));
}

TEST(FunctionErrors, AreNamed) {
    const Array<float> x = zeros<float>(dev(), 3);
    const auto using_source = [&x](const char* source) {
        return [&x, source] { Function<float(float)>(source, "f")(x).eval(); };
    };
    EXPECT_TRUE(refuses<BuildError>(using_source("\nfloat f(float x) { return y; }"),
                                    {"f: <source>", "<source>:2:27", "return y;"}));
    EXPECT_TRUE(refuses<BuildError>(using_source("int f(int x) { return x; }"), {"'float f(float)'"}));
    EXPECT_TRUE(refuses<BuildError>(using_source("float g(float x) { return x; }"), {"'float f(float)'"}));
    EXPECT_TRUE(refuses(using_source("#include \"f.h\""), {"#include"}));
    EXPECT_TRUE(refuses([] { Function<int(int)>("f", "int f(int x) { return x; }"); }, {"source first"}));
    EXPECT_TRUE(refuses([&] { Function<int(int)>("", "f")(x); }, {"f: argument 1", "int32", "float32"}));
    struct Unnamed {
        int x;
    };
    EXPECT_TRUE(refuses([] { Function<int(Unnamed)>("", "f"); }, {"CLAVE_STRUCT"}));
}

}  // namespace
}  // namespace clave::test
