#pragma once

#include <clave/dtype.hpp>
#include <clave/error.hpp>
#include <clave/number.hpp>
#include <clave/shape.hpp>

#include <fmt/core.h>

#include <string_view>
#include <utility>

namespace clave::detail {

/// Throws an error with a formatted message.
template <class E = UsageError, class... Args>
[[noreturn, gnu::cold]] void fail(fmt::format_string<Args...> message, Args&&... args) {
    throw E(fmt::format(message, std::forward<Args>(args)...));
}

template <class T, auto Text>
struct TextFormatter {
    constexpr auto parse(fmt::format_parse_context& context) { return context.begin(); }
    auto format(const T& value, fmt::format_context& context) const {
        return fmt::format_to(context.out(), "{}", (value.*Text)());
    }
};

}  // namespace clave::detail

template <>
struct fmt::formatter<clave::DType> : clave::detail::TextFormatter<clave::DType, &clave::DType::name> {};
template <>
struct fmt::formatter<clave::Shape> : clave::detail::TextFormatter<clave::Shape, &clave::Shape::to_string> {};
template <>
struct fmt::formatter<clave::Number>
    : clave::detail::TextFormatter<clave::Number, &clave::Number::to_string> {};
