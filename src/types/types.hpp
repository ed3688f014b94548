#pragma once

#include <clave/dtype.hpp>
#include <clave/number.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clave::detail {

[[noreturn]] void refuse_as_arithmetic(ScalarType scalar);

/// Calls `function` with a zero of the C++ type for a bool, an integer, a `float32` or a `float64`.
template <class Function>
auto visit_type(ScalarType scalar, Function function) {
    switch (scalar) {
        case ScalarType::boolean: return function(bool{});
        case ScalarType::uint8: return function(std::uint8_t{});
        case ScalarType::int8: return function(std::int8_t{});
        case ScalarType::int16: return function(std::int16_t{});
        case ScalarType::uint16: return function(std::uint16_t{});
        case ScalarType::int32: return function(std::int32_t{});
        case ScalarType::uint32: return function(std::uint32_t{});
        case ScalarType::int64: return function(std::int64_t{});
        case ScalarType::uint64: return function(std::uint64_t{});
        case ScalarType::float32: return function(float{});
        case ScalarType::float64: return function(double{});
        default: refuse_as_arithmetic(scalar);
    }
}

/// The same for any number.
template <class Function>
auto visit_number_type(ScalarType scalar, Function function) {
    switch (scalar) {
        case ScalarType::float16: return function(half{});
        case ScalarType::bfloat16: return function(bfloat16{});
        case ScalarType::complex64: return function(std::complex<float>{});
        case ScalarType::complex128: return function(std::complex<double>{});
        default: return visit_type(scalar, function);
    }
}

/// The type that a number's sums and products add up in, which is `float32` for a half.
constexpr DType computed_type(DType dtype) { return dtype.is_half() ? ScalarType::float32 : dtype; }

/// Refuses all but `float32` and `float64` as the float that integers become.
void require_real_option(std::string_view operation, DType real);

/// Every type but `structure`.
std::vector<ScalarType> number_types();
/// Those that OpenCL C has, and so can be the lanes of a vector.
std::vector<ScalarType> lane_types();

/// The OpenCL C name of so many lanes of a type: `float`, `uint16`. A bool is a `uchar`, a half a
/// `ushort`, and a complex number two lanes of its parts' type.
std::string opencl_name(ScalarType scalar, int lanes = 1);

/// The type of a built-in OpenCL C name such as `ushort4`.
std::optional<DType> opencl_type(std::string_view name);

/// Eight bytes that stand out among items of a type, and differ with the `variant`. As floats they are
/// signalling NaNs, which any arithmetic changes.
std::uint64_t poison_word(DType dtype, std::size_t variant);

/// The number in another type, if it keeps its value.
std::optional<Number> convert_exactly(const Number& number, ScalarType to);

/// The number rounded to the nearest value of a float or complex type. A float takes its real part.
Number round_to(const Number& number, ScalarType to);

/// A complex number's parts, as variables if it is one. A real number is its own real part.
Number real_part(const Number& number);
Number imaginary_part(const Number& number);

}  // namespace clave::detail
