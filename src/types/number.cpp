#include <clave/number.hpp>

#include "core/fail.hpp"
#include "types/types.hpp"

#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <utility>

namespace clave {
namespace {

template <class Function>
auto visit(const Number& number, Function function) {
    return detail::visit_type(number.dtype().scalar(), [&](auto value) {
        std::memcpy(&value, number.data(), sizeof value);
        return function(value);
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
    return detail::derive(rule, number, detail::visit_type(to, [](auto zero) { return Number(zero); }));
}

}  // namespace

Number::Number(DType type, const void* bytes) : type_(type.scalar()) {
    if (!type.is_number()) detail::fail("a Number cannot hold a {}", type);
    std::memcpy(&bits_, bytes, type.size());
    // A kernel may have stored any byte in a bool array.
    if (type_ == ScalarType::boolean) *this = Number(bits_ != 0);
}

double Number::to_double() const noexcept {
    return visit(*this, [](auto value) { return static_cast<double>(value); });
}

std::optional<Number> Number::as(ScalarType type) const {
    if (type == type_) return *this;
    if (!DType(type).is_number()) return std::nullopt;
    if (is_variable()) return converted_variable<&Number::as>(*this, type);
    if (!dtype().is_float() || !DType(type).is_float()) return detail::convert_exactly(*this, type);
    const Number rounded = detail::round_to(*this, type);
    return std::isinf(rounded.to_double()) == std::isinf(to_double()) ? std::optional(rounded) : std::nullopt;
}

std::string Number::to_string() const {
    if (std::isnan(to_double())) return "nan";  // its sign means nothing
    return visit(*this, [](auto value) { return fmt::format("{}", +value); });
}

namespace detail {

std::optional<Number> convert_exactly(const Number& number, ScalarType to) {
    if (number.is_variable()) return converted_variable<convert_exactly>(number, to);
    return visit(number, [to](auto value) {
        return visit_type(to, [value](auto zero) -> std::optional<Number> {
            using To = decltype(zero);
            if (!keeps_value<To>(value)) return std::nullopt;
            return Number(static_cast<To>(value));
        });
    });
}

Number round_to(const Number& number, ScalarType to) {
    if (number.is_variable()) return converted_variable<round_to>(number, to).value_or(number);
    if (to == ScalarType::float64) return number.to_double();
    return visit(number, [](auto value) { return static_cast<float>(value); });
}

}  // namespace detail
}  // namespace clave
