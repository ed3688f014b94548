#pragma once

// Checked conversions between what C passes and the library's types. `parameter` names a value in an error.

#include <clave/any_view.hpp>

#include "c_api/status.hpp"

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace clave::c_api {

const char* required_text(const char* text, std::string_view parameter);
inline std::string_view optional_text(const char* text) { return text != nullptr ? text : ""; }

DType to_dtype(std::int32_t type);
std::int32_t type_code(DType dtype);

/// Refuses more items than a shape has axes, and a null pointer to any.
void require_list(std::int32_t rank, const std::int64_t* items, std::string_view parameter);
Shape to_shape(std::int32_t rank, const std::int64_t* extents, std::string_view parameter = "extents");

/// The size of a caller's buffer, which may be null only if it is empty.
std::size_t checked_bytes(const void* data, std::int64_t bytes, std::string_view parameter);

/// A caller's buffer as whole, aligned items.
template <class T, class Void>
std::span<T> to_span(Void* data, std::int64_t bytes, std::string_view parameter) {
    const std::size_t size = checked_bytes(data, bytes, parameter);
    if (size % sizeof(T) != 0 || reinterpret_cast<std::uintptr_t>(data) % sizeof(T) != 0) {
        fail("'{}' has {} bytes at {}, and both must be multiples of {}", parameter, size, fmt::ptr(data),
             sizeof(T));
    }
    return {static_cast<T*>(data), size / sizeof(T)};
}

/// One number of an array, which must keep its value as a double.
double number_at(const AnyView& array, std::int64_t index);

}  // namespace clave::c_api
