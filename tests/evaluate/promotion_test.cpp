// The types of typed C++. tests/python/test_py_types.py holds the run-time rules against NumPy.

#include "support/support.hpp"

namespace clave::test {
namespace {

template <class A, class B>
using Added = decltype(std::declval<A>() + std::declval<B>());
using Promoted = Expr<PromotedDouble>;

static_assert(std::is_same_v<Added<Array<std::int8_t>, Array<std::uint8_t>>, Expr<std::int16_t>>);
static_assert(std::is_same_v<Added<Array<std::uint32_t>, Expr<std::int32_t>>, Expr<std::int64_t>>);
static_assert(std::is_same_v<Added<Array<std::uint64_t>, Array<int>>, Promoted>);
static_assert(std::is_same_v<Added<Array<std::int64_t>, View<const float>>, Expr<float>>);
static_assert(std::is_same_v<Added<Array<float>, double>, Expr<float>>);
static_assert(std::is_same_v<Added<float, Array<int>>, Expr<float>>);
static_assert(std::is_same_v<Added<double, Array<int>>, Promoted>);
static_assert(std::is_same_v<Added<Promoted, Array<float>>, Expr<float>>);
static_assert(std::is_same_v<Added<Promoted, Array<double>>, Expr<double>>);
static_assert(std::is_same_v<Added<Promoted, float>, Promoted>);
static_assert(std::is_same_v<Added<Array<std::uint8_t>, long>, Expr<std::uint8_t>>);
static_assert(std::is_same_v<Added<Array<bool>, int>, Expr<std::int64_t>>);
static_assert(std::is_same_v<decltype(std::declval<Array<std::uint8_t>>() / 2), Promoted>);
static_assert(std::is_same_v<decltype(sin(std::declval<Array<int>>())), Promoted>);
static_assert(std::is_same_v<decltype(sin(std::declval<Array<short>>())), Expr<float>>);
static_assert(std::is_same_v<decltype(mean(std::declval<Array<short>>())), double>);
static_assert(std::is_assignable_v<Array<double>&, Expr<float>> &&
              std::is_assignable_v<Array<float>&, Promoted>);
static_assert(!std::is_assignable_v<Array<float>&, Expr<double>>);
static_assert(!std::is_constructible_v<Array<int>, Expr<float>> &&
              !std::is_constructible_v<Array<long>, Promoted>);

template <class A, class B>
void expect_numpys_type_but_with_float() {
    const Expr<A> a = zeros<A>(dev(), 1);
    const Expr<B> b = zeros<B>(dev(), 1);
    const bool gives_float =
        (std::is_same_v<A, float> || std::is_same_v<B, float>)&&!std::is_same_v<A, double> &&
        !std::is_same_v<B, double>;
    const auto expect = [&](const AnyExpr& typed, std::string_view name) {
        const DType numpys = AnyExpr::call(name, {a, b}).dtype();
        EXPECT_EQ(typed.dtype(), gives_float ? dtype_of<float>() : numpys)
            << name << " of " << dtype_of<A>().name() << " and " << dtype_of<B>().name();
    };
    expect(a * b, "multiply");
    expect(a / b, "divide");
    expect(hypot(a, b), "hypot");
}

template <class... T>
void expect_for_pairs() {
    ([]<class A>(A /*first*/) { (expect_numpys_type_but_with_float<A, T>(), ...); }(T{}), ...);
}

TEST(Promotion, TypedAndRunTimeRulesAgree) {
    if (!dev().info().has_double) GTEST_SKIP() << "the device has no doubles";
    expect_for_pairs<bool, std::int8_t, std::uint16_t, std::int32_t, std::uint64_t, float, double>();
}

TEST(Promotion, IntegersWithFractionsKeepTheirDigits) {
    if (!dev().info().has_double) GTEST_SKIP() << "the device has no doubles";
    const Array<double> grid = zeros<double>(dev(), 3) + iota<int>(dev(), 3) * 0.1;
    EXPECT_EQ(grid.to_vector(), (std::vector<double>{0, 0.1, 0.2}));
    const Array<int> times = upload<int>(dev(), {1700000000, 1700000060});
    EXPECT_EQ((times - 1.7e9).to_vector(), (std::vector<double>{0, 60}));
    const Array<float> since = times - 1.7e9;
    EXPECT_EQ(since.to_vector(), (std::vector<float>{0, 60}));
    EXPECT_EQ(mean(times), 1700000030.0);
}

TEST(Promotion, PromotedDoublesGoIntoFloats) {
    const Array<int> counts = iota<int>(dev(), {2, 2});
    Array<float> halves = counts / 2;
    EXPECT_EQ(halves.to_vector(), (std::vector<float>{0, 0.5, 1, 1.5}));
    halves += counts / 2;
    EXPECT_EQ(halves.to_vector(), (std::vector<float>{0, 1, 2, 3}));

    Array<float> means = mean(counts, Axis{0});
    EXPECT_EQ(means.to_vector(), (std::vector<float>{1, 2}));
    mean(counts, Axis{1}, out(means));
    EXPECT_EQ(means.to_vector(), (std::vector<float>{0.5, 2.5}));
    EXPECT_EQ(mean(counts, Axis{1}).at(1), 2.5);

    const Array<float> product = matvec(counts / 2, means);
    EXPECT_EQ(product.to_vector(), (std::vector<float>{1.25, 4.25}));
    const Array<float> sums = inclusive_scan(counts / 2);
    EXPECT_EQ(sums.to_vector(), (std::vector<float>{0, 0.5, 1.5, 3}));
    const Array<float> kept = compress(counts > 1, counts / 2);
    EXPECT_EQ(kept.to_vector(), (std::vector<float>{1, 1.5}));
}

TEST(Promotion, PromotedDoublesAreRoundedAmongFloats) {
    const Array<int> steps = iota<int>(dev(), 4) + 1;
    const Array<float> tenths = steps * 0.1;
    using Longs = std::vector<std::int64_t>;
    EXPECT_EQ(searchsorted(tenths, steps * 0.1, Side::right).to_vector(), (Longs{1, 2, 3, 4}));
    EXPECT_EQ(searchsorted(steps * 0.1, tenths).to_vector(), (Longs{0, 1, 2, 3}));
    EXPECT_EQ(histogram(steps * 0.1, tenths).to_vector(), (Longs{1, 1, 2}));

    const auto vertex = iota<int>(dev(), {1, 3}) / 2;
    Array<float> moved = transform_vertices(Mat4::translate({1, 0, 0}), vertex);
    EXPECT_EQ(moved.to_vector(), (std::vector<float>{1, 0.5, 1, 1}));
    transform_vertices(Mat4::translate({2, 0, 0}), vertex, out(moved));
    EXPECT_EQ(moved.to_vector(), (std::vector<float>{2, 0.5, 1, 1}));
}

TEST(Promotion, AMeanOfEqualIntegersIsThatInteger) {
    const Expr<std::uint8_t> white = full(dev(), {299, 299}, std::uint8_t{255});
    EXPECT_EQ(mean(white), 255);
    EXPECT_EQ(Array<float>(reduce(white, Reduction::mean, {.real = ScalarType::float32})).item(), 255);
}

TEST(Promotion, PowersOfIntegersAreExact) {
    const Array<int> base = upload<int>(dev(), {4097, -3});
    EXPECT_EQ(power(base, 2).to_vector(), (std::vector{16785409, 9}));
    EXPECT_EQ(power(base, upload<int>(dev(), {0, 19})).to_vector(), (std::vector{1, -1162261467}));
    EXPECT_TRUE(refuses([&] { return power(base, -1); }, {"power", "negative", "pow"}));
    EXPECT_TRUE(refuses([&] { return power(base, base).to_vector(); }, {"power", "negative"}));
}

TEST(Promotion, NarrowIntegersAreScannedInSixtyFourBits) {
    const Array<std::uint8_t> bytes = upload<std::uint8_t>(dev(), {200, 100});
    EXPECT_EQ(inclusive_scan(bytes).to_vector(), (std::vector<std::uint64_t>{200, 300}));
    EXPECT_EQ(inclusive_scan(bytes > 0, Sum{}).to_vector(), (std::vector<std::int64_t>{1, 2}));
    EXPECT_TRUE(refuses([&] { inclusive_scan(AnyExpr(bytes > 0)); }, {"bools", "sum counts"}));
    Array<std::uint16_t> sums = zeros<std::uint16_t>(dev(), 2);
    inclusive_scan(bytes, out(sums));
    EXPECT_EQ(sums.to_vector(), (std::vector<std::uint16_t>{200, 300}));
}

}  // namespace
}  // namespace clave::test
