#pragma once

#include <clave/dtype.hpp>
#include <clave/number.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clave::detail {

/// Calls `function` with a zero of the C++ type for a number's `scalar`.
template <class Function>
auto visit_type(ScalarType scalar, Function function) {
    switch (scalar) {
        case ScalarType::boolean: return function(bool{});
        case ScalarType::int8: return function(std::int8_t{});
        case ScalarType::int16: return function(std::int16_t{});
        case ScalarType::uint16: return function(std::uint16_t{});
        case ScalarType::int32: return function(std::int32_t{});
        case ScalarType::uint32: return function(std::uint32_t{});
        case ScalarType::int64: return function(std::int64_t{});
        case ScalarType::uint64: return function(std::uint64_t{});
        case ScalarType::float32: return function(float{});
        case ScalarType::float64: return function(double{});
        default: return function(std::uint8_t{});
    }
}

/// Every type but `structure`.
std::vector<ScalarType> number_types();
/// Those that OpenCL C has, and so can be the lanes of a vector.
std::vector<ScalarType> lane_types();

/// The OpenCL C name of so many lanes of a type: `float`, `uint16`. A bool is a `uchar`.
std::string opencl_name(ScalarType scalar, int lanes = 1);

/// The type of a built-in OpenCL C name such as `ushort4`.
std::optional<DType> opencl_type(std::string_view name);

/// Eight bytes that stand out among items of a type, and differ with the `variant`. As floats they are
/// signalling NaNs, which any arithmetic changes.
std::uint64_t poison_word(DType dtype, std::size_t variant);

/// The number in another type, if it keeps its value.
std::optional<Number> convert_exactly(const Number& number, ScalarType to);

/// The number rounded to the nearest value of a float type.
Number round_to(const Number& number, ScalarType to);

}  // namespace clave::detail
