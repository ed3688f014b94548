#pragma once

// The maths functions' limits and host references, inputs that stress them, and their error in ULP.

#include "support/support.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <future>
#include <limits>
#include <sstream>
#include <thread>

namespace clave::test {

struct MathFunction {
    std::string_view name;
    int arity;
    double float_limit;
    double double_limit;
    double (*for_floats)(double, double, double);
    long double (*for_doubles)(long double, long double, long double);

    double exact(float a, float b, float c) const { return for_floats(a, b, c); }
    long double exact(double a, double b, double c) const { return for_doubles(a, b, c); }
};

inline std::ostream& operator<<(std::ostream& out, const MathFunction& f) { return out << f.name; }

constexpr MathFunction row(std::string_view name, int arity, double limit, auto exact) {
    return {name, arity, limit, name == "sqrt" ? 0.5 : limit, exact, exact};
}

// The limits are OpenCL's, for its full profile.
inline constexpr MathFunction math_functions[] = {
    row("sqrt", 1, 3, [](auto a, auto, auto) { return std::sqrt(a); }),
    row("rsqrt", 1, 2, [](auto a, auto, auto) { return 1 / std::sqrt(a); }),
    row("pow", 2, 16, [](auto a, auto b, auto) { return std::pow(a, b); }),
    row("exp", 1, 3, [](auto a, auto, auto) { return std::exp(a); }),
    row("exp2", 1, 3, [](auto a, auto, auto) { return std::exp2(a); }),
    row("expm1", 1, 3, [](auto a, auto, auto) { return std::expm1(a); }),
    row("log", 1, 3, [](auto a, auto, auto) { return std::log(a); }),
    row("log2", 1, 3, [](auto a, auto, auto) { return std::log2(a); }),
    row("log10", 1, 3, [](auto a, auto, auto) { return std::log10(a); }),
    row("log1p", 1, 2, [](auto a, auto, auto) { return std::log1p(a); }),
    row("sin", 1, 4, [](auto a, auto, auto) { return std::sin(a); }),
    row("cos", 1, 4, [](auto a, auto, auto) { return std::cos(a); }),
    row("tan", 1, 5, [](auto a, auto, auto) { return std::tan(a); }),
    row("asin", 1, 4, [](auto a, auto, auto) { return std::asin(a); }),
    row("acos", 1, 4, [](auto a, auto, auto) { return std::acos(a); }),
    row("atan", 1, 5, [](auto a, auto, auto) { return std::atan(a); }),
    row("atan2", 2, 6, [](auto a, auto b, auto) { return std::atan2(a, b); }),
    row("sinh", 1, 4, [](auto a, auto, auto) { return std::sinh(a); }),
    row("cosh", 1, 4, [](auto a, auto, auto) { return std::cosh(a); }),
    row("tanh", 1, 5, [](auto a, auto, auto) { return std::tanh(a); }),
    row("asinh", 1, 4, [](auto a, auto, auto) { return std::asinh(a); }),
    row("acosh", 1, 4, [](auto a, auto, auto) { return std::acosh(a); }),
    row("atanh", 1, 5, [](auto a, auto, auto) { return std::atanh(a); }),
    row("erf", 1, 16, [](auto a, auto, auto) { return std::erf(a); }),
    row("hypot", 2, 4, [](auto a, auto b, auto) { return std::hypot(a, b); }),
    row("fma", 3, 0.5, [](auto a, auto b, auto c) { return std::fma(a, b, c); }),
};

inline const MathFunction& math_function(std::string_view name) {
    return *std::ranges::find(math_functions, name, &MathFunction::name);
}

/// The operands of many calls. Those past a function's arity are ignored.
template <class T>
using Calls = std::vector<std::array<T, 3>>;

template <class T>
std::vector<T> on_device(const MathFunction& f, const Calls<T>& calls) {
    std::vector<AnyExpr> operands;
    std::vector<T> column(calls.size());
    for (int operand = 0; operand < f.arity; ++operand) {
        for (std::size_t i = 0; i < calls.size(); ++i) column[i] = calls[i][operand];
        operands.emplace_back(upload(dev(), column));
    }
    return Expr<T>(AnyExpr::call(f.name, operands)).to_vector();
}

/// Equal with the same sign, or both NaN.
inline bool same_value(long double a, long double b) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

/// Infinite for a wrong sign or NaN. An overflow counts as the power of two after the largest number.
template <class T, class Wide>
double ulp_error(T got, Wide exact) {
    using Limits = std::numeric_limits<T>;
    if (std::isnan(exact) || std::isnan(got)) return std::isnan(exact) && std::isnan(got) ? 0 : INFINITY;
    if (std::signbit(exact) != std::signbit(got)) return INFINITY;
    if (std::isinf(got) && got == static_cast<T>(exact)) return 0;
    if (std::isinf(exact)) return INFINITY;
    const Wide size = std::isinf(got) ? std::ldexp(Wide{1}, Limits::max_exponent) : std::abs(got);
    const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1) - Limits::digits + 1;
    return static_cast<double>(std::ldexp(std::abs(size - std::abs(exact)), -exponent));
}

/// Whether an operand or the result is subnormal, on a device that takes those for zero.
template <class T>
bool may_be_flushed(const MathFunction& f, const std::array<T, 3>& call) {
    const auto is_tiny = [](auto x) { return x != 0 && std::abs(x) <= std::numeric_limits<T>::min(); };
    return !keeps_subnormals() && (std::any_of(call.begin(), call.begin() + f.arity, is_tiny) ||
                                   is_tiny(f.exact(call[0], call[1], call[2])));
}

struct WorstError {
    double ulp = 0;
    std::string call;
};

/// Over the calls `make(0)` to `make(count - 1)`, on all cores, since the host's reference is the slow part.
template <class T>
WorstError worst_error(const MathFunction& f, std::uint64_t count,
                       const std::function<std::array<T, 3>(std::uint64_t)>& make) {
    const std::uint64_t block = std::clamp<std::uint64_t>(count / 64, 1 << 14, 1 << 20);
    std::atomic<std::uint64_t> next = 0;
    const auto work = [&] {
        std::pair<double, std::array<T, 3>> worst{};
        for (std::uint64_t first = 0; (first = next.fetch_add(block)) < count;) {
            Calls<T> calls(std::min(block, count - first));
            for (std::size_t i = 0; i < calls.size(); ++i) calls[i] = make(first + i);
            const std::vector<T> got = on_device(f, calls);
            for (std::size_t i = 0; i < calls.size(); ++i) {
                const double error = ulp_error(got[i], f.exact(calls[i][0], calls[i][1], calls[i][2]));
                if (error > worst.first && !may_be_flushed(f, calls[i])) worst = {error, calls[i]};
            }
        }
        return worst;
    };
    std::vector<std::future<decltype(work())>> parts(std::max(std::thread::hardware_concurrency(), 1U));
    for (auto& part : parts) part = std::async(std::launch::async, work);
    WorstError worst;
    for (auto& part : parts) {
        const auto [error, operands] = part.get();
        if (error <= worst.ulp) continue;
        std::ostringstream call;
        call << std::hexfloat << f.name;
        for (int i = 0; i < f.arity; ++i) call << (i == 0 ? "(" : ", ") << operands[i];
        worst = {error, call.str() + ")"};
    }
    return worst;
}

/// The operands of the sampled call with this index, the same on every run.
template <class T>
std::array<T, 3> sampled_call(const MathFunction& f, std::uint64_t index) {
    using Limits = std::numeric_limits<T>;
    std::uint64_t state = index << 8;
    const auto bits = [&state] {
        std::uint64_t mixed = ++state;
        for (int i = 0; i < 3; ++i) mixed = (mixed ^ mixed >> 31) * 0x9E3779B97F4A7C15;
        return mixed ^ mixed >> 32;
    };
    const auto unit = [&] { return static_cast<T>(static_cast<std::int64_t>(bits())) * T{0x1p-63}; };
    const auto scaled = [&](int low, int high) {
        const int exponent = low + static_cast<int>(bits() % (high - low + 1));
        return std::ldexp(unit(), exponent);
    };
    // Bit patterns alone would seldom fall where a function does its work.
    const auto number = [&]() -> T {
        using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
        switch (bits() % 8) {
            case 0:
            case 1: return std::bit_cast<T>(static_cast<Word>(bits()));
            case 2: return scaled(-Limits::digits, 31);
            case 3: return (index % 3 == 0 ? T{-1} : T{1}) + scaled(-Limits::digits, 0);
            case 4: return scaled(2, 11);
            default: return scaled(0, 1);
        }
    };
    std::array<T, 3> call{};
    for (int i = 0; i < f.arity; ++i) call[i] = number();
    auto& [a, b, c] = call;
    if (index % 2 == 0 || f.arity == 1) return call;
    if (f.name == "pow") {
        // Any result from 0 to infinity, which most magnifies the error of the logarithm.
        b = unit() * (Limits::max_exponent + Limits::digits + 4) / std::log2(std::abs(a));
        if (a < 0) b = std::round(b);
    } else if (f.name == "fma") {
        c = -a * b;
    } else {
        b = a * scaled(0, 3);
    }
    return call;
}

}  // namespace clave::test
