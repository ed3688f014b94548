#pragma once

// Fitting results into the types that a file stores.

#include "core/fail.hpp"

#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <type_traits>

namespace clave::detail {

/// What three numbers of a file stand for.
enum class Attribute { point, normal };

/// A result in the type that the file stores, or nothing if that cannot hold it. A normal is only a
/// direction, so it may round to a whole number; a point may not.
template <class T>
std::optional<T> stored_as(double value, Attribute attribute) {
    using Limits = std::numeric_limits<T>;
    if constexpr (std::is_floating_point_v<T>) {
        if (std::abs(value) > Limits::max() && std::isfinite(value)) return std::nullopt;
        return static_cast<T>(value) + T{0};  // never -0
    } else {
        const double whole = std::round(value);
        const bool is_near = attribute == Attribute::normal || std::abs(value - whole) < 1e-6;
        const bool fits =
            whole >= static_cast<double>(Limits::min()) && whole < std::ldexp(1, Limits::digits);
        return is_near && fits ? std::optional(static_cast<T>(whole)) : std::nullopt;
    }
}

/// Reports that `stored_as` gave nothing for a number at this place in a file.
[[noreturn]] inline void refuse_to_store(const std::string& place, double value, ScalarType type) {
    fail<FileError>(
        "{}: a coordinate becomes {}, which the file's {} cannot hold; save it with {} coordinates", place,
        Number(value), DType(type), DType(type).is_float() ? "float64" : "floating-point");
}

}  // namespace clave::detail
