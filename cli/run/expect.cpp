#include "run/expect.hpp"

#include "items.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>

namespace clave::cli {
namespace {

/// Exact for 64-bit integers too, which a double is not.
long double exact_value(const Number& number) {
    if (number.dtype().is_float() || number.dtype().size() < 8) return number.to_double();
    std::uint64_t bits = 0;
    std::memcpy(&bits, number.data(), sizeof bits);
    return number.dtype().is_signed() ? static_cast<long double>(static_cast<std::int64_t>(bits))
                                      : static_cast<long double>(bits);
}

/// How far apart two numbers are, or nothing if they agree. NaN agrees with NaN.
std::optional<long double> error_of(const Number& got, const Number& expected, Tolerance tolerance) {
    const bool is_float = got.dtype().is_float();
    const long double value = exact_value(got);
    // A float cannot be expected to hold more digits than it has.
    const long double wanted =
        exact_value(is_float ? expected.as(got.dtype().scalar()).value_or(expected) : expected);
    if (value == wanted || (std::isnan(value) && std::isnan(wanted))) return std::nullopt;
    if (!std::isfinite(value) || !std::isfinite(wanted)) return INFINITY;
    const long double error = std::abs(value - wanted);
    const double relative = tolerance.relative.value_or(is_float ? 1e-5 : 0);
    return error <= tolerance.absolute + relative * std::abs(wanted) ? std::nullopt : std::optional(error);
}

}  // namespace

std::string differences(const std::string& name, const AnyView& result, const AnyView& expected,
                        Tolerance tolerance) {
    const Rows got(result, result.dtype(), name);
    const bool one_for_all = expected.shape().rank() == 0 && expected.dtype().is_number();
    const Rows wanted(expected, one_for_all ? expected.dtype() : result.dtype(), "the expected " + name);
    const bool either_flat = got.shape().rank() <= 1 || wanted.shape().rank() <= 1;
    if (!one_for_all &&
        (either_flat ? got.shape().size() != wanted.shape().size() : got.shape() != wanted.shape())) {
        return fmt::format("'{}' has shape {}, and the expected value has {}", name, got.shape().to_string(),
                           wanted.shape().to_string());
    }

    const std::size_t columns = got.columns().size();
    const auto expected_at = [&](std::uint64_t i) {
        return one_for_all ? wanted.at(0, 0) : wanted.at(i / columns, i % columns);
    };
    const std::uint64_t total = got.shape().size() * columns;
    std::uint64_t count = 0;
    std::uint64_t first = 0;
    std::uint64_t worst = 0;
    long double largest = -1;
    for (std::uint64_t i = 0; i < total; ++i) {
        const auto error = error_of(got.at(i / columns, i % columns), expected_at(i), tolerance);
        if (!error) continue;
        if (count++ == 0) first = i;
        if (*error <= largest) continue;
        largest = *error;
        worst = i;
    }
    if (count == 0) return {};
    const auto describe = [&](std::uint64_t i) {
        return fmt::format("{}{} is {}, expected {}", name, got.place(i / columns, i % columns),
                           got.at(i / columns, i % columns).to_string(), expected_at(i).to_string());
    };
    return fmt::format("'{}' differs in {} of {} numbers\n  first: {}\n  worst: {} (off by {:.3g})", name,
                       count, total, describe(first), describe(worst), static_cast<double>(largest));
}

}  // namespace clave::cli
