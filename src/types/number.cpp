#include <clave/number.hpp>

#include "core/fail.hpp"
#include "types/types.hpp"

#include <charconv>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <utility>

namespace clave {
namespace {

template <class Function>
auto visit(const Number& number, Function function) {
    return detail::visit_number_type(number.dtype().scalar(), [&](auto value) {
        std::memcpy(static_cast<void*>(&value), number.data(), sizeof value);
        return function(value);
    });
}

/// Calls `function` with a number's real part, in a type that C++ has.
template <class Function>
auto visit_real(const Number& number, Function function) {
    return visit(number, [&]<class T>(T value) {
        if constexpr (detail::ComplexType<T>) {
            return function(value.real());
        } else if constexpr (detail::HalfType<T>) {
            return function(static_cast<float>(value));
        } else {
            return function(value);
        }
    });
}

/// Whether a float is a whole number within an integer type's range, so that the cast is defined.
template <class Integer, class Float>
bool fits(Float value) {
    using Limits = std::numeric_limits<Integer>;
    return value >= static_cast<Float>(Limits::min()) && value < std::ldexp(Float{1}, Limits::digits) &&
           value == std::trunc(value);
}

template <class To, class From>
bool keeps_value(From value) {
    if constexpr (std::is_integral_v<From> && std::is_integral_v<To>) {
        using Limits = std::numeric_limits<To>;
        return std::cmp_greater_equal(+value, +Limits::min()) && std::cmp_less_equal(+value, +Limits::max());
    } else if constexpr (std::is_integral_v<To>) {
        return fits<To>(value);
    } else if constexpr (std::is_integral_v<From>) {
        const auto rounded = static_cast<To>(value);
        return fits<From>(rounded) && static_cast<From>(rounded) == value;
    } else {
        return std::isnan(value) || static_cast<From>(static_cast<To>(value)) == value;
    }
}

/// A variable's conversion, which is a variable too.
template <auto Convert>
std::optional<Number> converted_variable(const Number& number, ScalarType to) {
    const auto rule = [](const Number& value, const Number& like) -> std::optional<Number> {
        return std::invoke(Convert, value, like.dtype().scalar());
    };
    return detail::derive(rule, number,
                          detail::visit_number_type(to, [](auto zero) { return Number(zero); }));
}

bool is_same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

template <class Half>
std::string shortest_text(Half value) {
    for (int digits = 1;; ++digits) {
        const std::string text = fmt::format("{:.{}e}", static_cast<float>(value), digits - 1);
        double read = 0;
        std::from_chars(text.data(), text.data() + text.size(), read);
        if (Half(read).bits() == value.bits()) return fmt::format("{}", read);
    }
}

}  // namespace

Number::Number(DType type, const void* bytes) : type_(type.scalar()) {
    if (!type.is_number()) detail::fail("a Number cannot hold a {}", type);
    std::memcpy(bits_, bytes, type.size());
    // A kernel may have stored any byte in a bool array.
    if (type_ == ScalarType::boolean) *this = Number(bits_[0] != 0);
}

double Number::to_double() const noexcept {
    const std::complex<double> value = to_complex();
    return value.imag() == 0 ? value.real() : std::numeric_limits<double>::quiet_NaN();
}

std::complex<double> Number::to_complex() const noexcept {
    return visit(*this, []<class T>(T value) {
        if constexpr (detail::ComplexType<T>) {
            return std::complex<double>(value);
        } else {
            return std::complex<double>(static_cast<double>(value));
        }
    });
}

std::optional<Number> Number::as(ScalarType type) const {
    if (type == type_) return *this;
    if (!DType(type).is_number()) return std::nullopt;
    if (is_variable()) return converted_variable<&Number::as>(*this, type);
    if (!dtype().is_inexact() || !DType(type).is_inexact()) return detail::convert_exactly(*this, type);
    const std::complex<double> given = to_complex();
    if (given.imag() != 0 && !DType(type).is_complex()) return std::nullopt;
    const Number rounded = detail::round_to(*this, type);
    const std::complex<double> kept = rounded.to_complex();
    const bool overflows = std::isinf(kept.real()) != std::isinf(given.real()) ||
                           std::isinf(kept.imag()) != std::isinf(given.imag());
    return overflows ? std::nullopt : std::optional(rounded);
}

std::string Number::to_string() const {
    return visit(*this, []<class T>(T value) -> std::string {
        if constexpr (detail::ComplexType<T>) {
            const std::string imaginary = Number(value.imag()).to_string();
            return Number(value.real()).to_string() + (imaginary[0] == '-' ? "" : "+") + imaginary + 'j';
        } else {
            if (std::isnan(+value)) return "nan";  // its sign means nothing
            if constexpr (detail::HalfType<T>) return shortest_text(value);
            return fmt::format("{}", +value);
        }
    });
}

namespace detail {

std::optional<Number> convert_exactly(const Number& number, ScalarType to) {
    if (number.is_variable()) return converted_variable<convert_exactly>(number, to);
    if (const DType type = to; type.is_half() || type.is_complex()) {
        const Number rounded = round_to(number, to);
        const std::complex<double> given = number.to_complex();
        const std::complex<double> kept = rounded.to_complex();
        const bool is_exact = is_same(given.real(), kept.real()) && is_same(given.imag(), kept.imag()) &&
                              convert_exactly(real_part(number), ScalarType::float64);
        return is_exact ? std::optional(rounded) : std::nullopt;
    }
    if (number.to_complex().imag() != 0) return std::nullopt;
    return visit_real(number, [to](auto value) {
        return visit_type(to, [value](auto zero) -> std::optional<Number> {
            using To = decltype(zero);
            if (!keeps_value<To>(value)) return std::nullopt;
            return Number(static_cast<To>(value));
        });
    });
}

Number round_to(const Number& number, ScalarType to) {
    if (number.is_variable()) return converted_variable<round_to>(number, to).value_or(number);
    const std::complex<double> wide = number.to_complex();
    const auto narrow = [&] {
        return visit_real(number, [](auto real) { return static_cast<float>(real); });
    };
    switch (to) {
        case ScalarType::float16: return half(wide.real());
        case ScalarType::bfloat16: return bfloat16(wide.real());
        case ScalarType::float64: return wide.real();
        case ScalarType::complex64: return std::complex<float>(narrow(), static_cast<float>(wide.imag()));
        case ScalarType::complex128: return wide;
        default: return narrow();
    }
}

Number real_part(const Number& number) {
    return number.dtype().is_complex() ? round_to(number, part_type(number.dtype().scalar())) : number;
}

Number imaginary_part(const Number& number) {
    if (!number.dtype().is_complex()) return 0.0F;
    const auto rule = [](const Number& value, const Number& /*none*/) -> std::optional<Number> {
        return round_to(value.to_complex().imag(), part_type(value.dtype().scalar()));
    };
    return derive(rule, number, {}).value_or(number);
}

}  // namespace detail
}  // namespace clave
