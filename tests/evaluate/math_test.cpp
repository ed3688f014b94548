#include "evaluate/math_reference.hpp"

#include <cstdio>
#include <cstdlib>
#include <numbers>

namespace clave::test {
namespace {

using Bytes = const Array<std::int8_t>&;
using FloatArray = const Array<float>&;
using Doubles = const View<double>&;
static_assert(requires(Bytes bytes, FloatArray floats, Doubles doubles) {
    { exp(bytes) } -> std::same_as<Expr<float>>;
    { pow(bytes, 2) } -> std::same_as<Expr<float>>;
    { pow(2.0, floats) } -> std::same_as<Expr<float>>;
    { hypot(floats, doubles) } -> std::same_as<Expr<double>>;
    { fma(2.0, bytes, 1) } -> std::same_as<Expr<PromotedDouble>>;
    { fma(bytes, floats, doubles) } -> std::same_as<Expr<double>>;
});

/// Every `stride`th bit pattern for one float, and otherwise one sample for each 16 of those.
template <class T>
WorstError sweep(const MathFunction& f, std::uint64_t stride) {
    const std::uint64_t patterns = UINT32_MAX / stride + 1;
    if (sizeof(T) == 8 || f.arity > 1) {
        return worst_error<T>(f, patterns / 16, [&f](std::uint64_t i) { return sampled_call<T>(f, i); });
    }
    return worst_error<T>(f, patterns, [stride](std::uint64_t i) {
        return std::array<T, 3>{std::bit_cast<float>(static_cast<std::uint32_t>(i * stride))};
    });
}

template <class T>
void expect_within_limit(const MathFunction& f, const WorstError& worst) {
    EXPECT_LE(worst.ulp, sizeof(T) == 4 ? f.float_limit : f.double_limit) << worst.call;
}

/// Every combination of the values at which some function changes its ways.
template <class T>
Calls<T> edge_calls(const MathFunction& f) {
    using Limits = std::numeric_limits<T>;
    std::vector<T> sizes{0, INFINITY, NAN, Limits::denorm_min(), Limits::min(), Limits::max(), 1, 2, 3};
    if (f.arity < 3) {
        const T odd = 2 / Limits::epsilon() - 1;
        const T overflow = std::log(Limits::max());
        const T ln2 = std::numbers::ln2_v<T>;
        const T underflow = -std::log(Limits::denorm_min());
        for (const T size : {T{0.5}, T{1}, Limits::min(), odd / 2, odd, odd + 2, overflow, overflow + ln2,
                             underflow, T{Limits::max_exponent}, underflow / ln2}) {
            sizes.insert(sizes.end(),
                         {std::nextafter(size, T{0}), size, std::nextafter(size, Limits::max())});
        }
    }
    Calls<T> calls(1);
    for (int operand = 0; operand < f.arity; ++operand) {
        Calls<T> longer;
        for (auto call : calls) {
            for (std::size_t i = 0; i < 2 * sizes.size(); ++i) {
                call[operand] = i % 2 == 0 ? sizes[i / 2] : -sizes[i / 2];
                longer.push_back(call);
            }
        }
        calls = longer;
    }
    return calls;
}

template <class T>
void check_edges(const MathFunction& f) {
    const Calls<T> calls = edge_calls<T>(f);
    expect_within_limit<T>(f, worst_error<T>(f, calls.size(), [&](std::uint64_t i) { return calls[i]; }));

    // C99 leaves no room where an operand is a zero, an infinity or NaN.
    const std::vector<T> got = on_device(f, calls);
    for (std::size_t i = 0; i < calls.size(); ++i) {
        const auto [a, b, c] = calls[i];
        const auto is_special = [](T x) { return x == 0 || !std::isfinite(x); };
        if (std::none_of(calls[i].begin(), calls[i].begin() + f.arity, is_special) ||
            may_be_flushed(f, calls[i]))
            continue;
        ASSERT_PRED2(same_value, got[i], static_cast<T>(f.exact(a, b, c))) << a << ", " << b << ", " << c;
    }
}

/// A lone item takes the scalar code, and the same item in a long array takes the vector code.
template <class T>
void check_neighbours(const MathFunction& f) {
    Calls<T> calls(403);
    for (std::size_t i = 0; i < calls.size(); ++i) calls[i] = sampled_call<T>(f, i);
    std::vector<T> alone;
    for (const auto& call : calls) alone.push_back(on_device<T>(f, {call})[0]);
    for (const T loud : {T{1e-4F}, T{1e7}, T{-1}, T{INFINITY}, T{NAN}}) {
        Calls<T> mixed;
        for (const auto& call : calls) mixed.insert(mixed.end(), {{loud, loud, loud}, call, {1, 1, 1}});
        const std::vector<T> got = on_device(f, mixed);
        for (std::size_t i = 0; i < calls.size(); ++i) {
            ASSERT_PRED2(same_value, got[3 * i + 1], alone[i]) << calls[i][0] << " beside " << loud;
        }
    }
}

template <class T>
void report_sweep(const MathFunction& f) {
    const char* text = std::getenv("CLAVE_SWEEP_STRIDE");
    const std::uint64_t stride = text != nullptr ? std::stoull(text) : 1;
    ASSERT_TRUE(stride >= 1 && stride <= 1 << 24) << "CLAVE_SWEEP_STRIDE must be from 1 to 2^24";
    const WorstError worst = sweep<T>(f, stride);
    std::printf("worst: %-5s %-6s %5.2f ULP at %s\n", std::string(f.name).c_str(),
                sizeof(T) == 4 ? "float" : "double", worst.ulp, worst.call.c_str());
    expect_within_limit<T>(f, worst);
}

using Each = testing::TestWithParam<MathFunction>;

TEST_P(Each, KeepsItsLimit) {
    const MathFunction& f = GetParam();
    const std::uint64_t thinning = is_thorough() ? 1 : 7;
    expect_within_limit<float>(f, sweep<float>(f, thinning * (f.arity == 1 ? 2039 : 509)));
    if (dev().info().has_double) expect_within_limit<double>(f, sweep<double>(f, thinning * 769));
}

TEST_P(Each, SpecialValuesAreC99s) {
    check_edges<float>(GetParam());
    if (dev().info().has_double) check_edges<double>(GetParam());
}

TEST_P(Each, NeighboursAndWidthChangeNothing) {
    check_neighbours<float>(GetParam());
    if (dev().info().has_double) check_neighbours<double>(GetParam());
}

// Minutes long: docs/maths.md has the command. Run them after any change in src/codegen/math.
TEST_P(Each, DISABLED_SweepFloats) { report_sweep<float>(GetParam()); }
TEST_P(Each, DISABLED_SweepDoubles) { report_sweep<double>(GetParam()); }

INSTANTIATE_TEST_SUITE_P(Math, Each, testing::ValuesIn(math_functions), testing::PrintToStringParamName());

/// The reduction cancels most at multiples of pi / 2. The counts go past its reach.
template <class T>
void check_quarter_turns(const MathFunction& f, std::uint64_t count) {
    const std::uint64_t step = is_thorough() || sizeof(T) == 4 ? 1 : 13;
    expect_within_limit<T>(
        f, worst_error<T>(f, count / step, [step](std::uint64_t k) {
            return std::array<T, 3>{static_cast<T>(k * step * std::numbers::pi_v<long double> / 2)};
        }));
}

TEST(Math, QuarterTurnsKeepTheLimit) {
    for (const char* name : {"sin", "cos", "tan"}) {
        check_quarter_turns<float>(math_function(name), 400000);
        if (dev().info().has_double) check_quarter_turns<double>(math_function(name), 5400000);
    }
}

/// Within a few ULP is not enough for results that users compare with whole numbers.
template <class T>
void check_exact_results() {
    using Limits = std::numeric_limits<T>;
    const auto expect_exact = [](std::string_view name, const Calls<T>& calls) {
        const MathFunction& f = math_function(name);
        const std::vector<T> got = on_device(f, calls);
        for (std::size_t i = 0; i < calls.size(); ++i) {
            if (may_be_flushed(f, calls[i])) continue;
            const auto [a, b, c] = calls[i];
            ASSERT_EQ(got[i], static_cast<T>(f.exact(a, b, c))) << name << " of " << a << ", " << b;
        }
    };
    const T largest_whole = 2 / Limits::epsilon();
    Calls<T> powers;
    for (int whole = 2; whole <= 4096; ++whole) {
        const auto base = static_cast<T>(whole);
        T exponent = 1;
        T power = base;
        while (power <= largest_whole) {
            powers.insert(powers.end(), {{base, exponent}, {-base, exponent}});
            power *= base;
            ++exponent;
        }
    }
    expect_exact("pow", powers);

    Calls<T> exponents;
    Calls<T> twos;
    for (int k = Limits::min_exponent - Limits::digits; k < Limits::max_exponent; ++k) {
        exponents.push_back({static_cast<T>(k)});
        twos.push_back({std::ldexp(T{1}, k)});
    }
    expect_exact("exp2", exponents);
    expect_exact("log2", twos);
    expect_exact("log10", {{1}, {10}, {100}, {1e3}, {1e4}, {1e5}, {1e6}, {1e7}, {1e8}, {1e9}, {1e10F}});
}

TEST(Math, ALargeLaneSpoilsNoSmallOne) {
    std::vector<float> items;
    while (items.size() < 70) items.insert(items.end(), {1e-4F, 1e7F});
    const std::vector<float> sines = sin(upload(dev(), items)).to_vector();
    for (std::size_t i = 0; i < items.size(); ++i)
        EXPECT_FLOAT_EQ(sines[i], i % 2 == 0 ? 1e-4F : 0.42054779F) << i;
}

TEST(Math, WholePowersAndTheirLogarithmsAreExact) {
    check_exact_results<float>();
    if (dev().info().has_double) check_exact_results<double>();
}

// One ULP too many would make asin(sin(x)) NaN.
template <class T>
void check_peaks() {
    Calls<T> calls;
    for (int i = 0; i < 100000; ++i) {
        const T offset = static_cast<T>(i % 1000 - 500) * std::sqrt(std::numeric_limits<T>::epsilon()) / 128;
        const int quarters = i / 1000;
        calls.push_back({static_cast<T>(quarters) * std::numbers::pi_v<T> / 2 + offset});
    }
    for (const char* name : {"sin", "cos", "tanh", "erf"}) {
        for (const T y : on_device(math_function(name), calls)) ASSERT_LE(std::abs(y), 1) << name;
    }
}

TEST(Math, BoundedFunctionsNeverPassOne) {
    check_peaks<float>();
    if (dev().info().has_double) check_peaks<double>();
}

TEST(Math, EachWrapperCallsItsFunction) {
    const Array<float> x = upload<float>(dev(), {0.75F});
    const Array<float> y = upload<float>(dev(), {0.25F});
    // In the order of `math_functions`.
    const Expr<float> calls[] = {sqrt(x),     rsqrt(x),
                                 pow(x, y),   exp(x),
                                 exp2(x),     expm1(x),
                                 log(x),      log2(x),
                                 log10(x),    log1p(x),
                                 sin(x),      cos(x),
                                 tan(x),      asin(x),
                                 acos(x),     atan(x),
                                 atan2(x, y), sinh(x),
                                 cosh(x),     tanh(x),
                                 asinh(x),    acosh(x),
                                 atanh(x),    erf(x),
                                 hypot(x, y), fma(x, y, upload<float>(dev(), {2}))};
    static_assert(std::size(calls) == std::size(math_functions));
    for (std::size_t i = 0; i < std::size(calls); ++i) {
        const MathFunction& f = math_functions[i];
        EXPECT_LE(ulp_error(calls[i].to_vector()[0], f.exact(0.75F, 0.25F, 2.0F)), f.float_limit) << f;
    }
}

TEST(Math, NumbersIntegersAndBothFloatsMixInOneKernel) {
    if (!dev().info().has_double) GTEST_SKIP() << "the device has no doubles";
    const Array<int> n = iota<int>(dev(), 37);
    const std::vector<double> got =
        (fma(2, pow(n, 2), hypot(3, n)) + fma(atan2(cast<double>(n), -1), 0.5, pow(0.5, n))).to_vector();
    for (int i = 0; i < 37; ++i) {
        const double exact = 2 * i * i + std::hypot(3, i) + std::atan2(i, -1) / 2 + std::pow(0.5, i);
        EXPECT_NEAR(got[i], exact, 1e-6 * exact) << i;
    }
}

}  // namespace
}  // namespace clave::test
