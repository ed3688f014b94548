#include "c_api/convert.hpp"

#include <clave/number.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace clave::c_api {

static_assert(detail::item_type(ScalarType::boolean).c_code == CLAVE_BOOL &&
              detail::item_type(ScalarType::structure).c_code == CLAVE_STRUCTURE);

const char* required_text(const char* text, std::string_view parameter) {
    if (text == nullptr) fail("'{}' is null", parameter);
    return text;
}

DType to_dtype(std::int32_t type) {
    const std::int32_t code = type % CLAVE_TIMES;
    const std::int32_t count = type / CLAVE_TIMES;
    const auto* row = std::ranges::find(detail::item_types, code, &detail::ItemType::c_code);
    if (row == std::end(detail::item_types)) fail("{} is not an element type, such as CLAVE_FLOAT32", type);
    if (code == CLAVE_STRUCTURE) return DType::structure(count);
    return count == 0 ? DType(row->scalar) : DType::vector(row->scalar, count);
}

std::int32_t type_code(DType dtype) {
    const std::int32_t code = detail::item_type(dtype.scalar()).c_code;
    if (dtype.is_number()) return code;
    return code + CLAVE_TIMES * (code == CLAVE_STRUCTURE ? static_cast<int>(dtype.size()) : dtype.lanes());
}

void require_list(std::int32_t rank, const std::int64_t* items, std::string_view parameter) {
    if (rank < 0 || rank > Shape::max_rank) fail("the rank is {}, not 0 to {}", rank, Shape::max_rank);
    if (items == nullptr && rank > 0) fail("'{}' is null, but the rank is {}", parameter, rank);
}

Shape to_shape(std::int32_t rank, const std::int64_t* extents, std::string_view parameter) {
    require_list(rank, extents, parameter);
    std::array<std::uint64_t, Shape::max_rank> counts{};
    for (std::int32_t axis = 0; axis < rank; ++axis) {
        if (extents[axis] < 0) fail("'{}' has the negative count {}", parameter, extents[axis]);
        counts[axis] = extents[axis];
    }
    return Shape(std::span(counts).first(rank));
}

std::size_t checked_bytes(const void* data, std::int64_t bytes, std::string_view parameter) {
    if (bytes < 0 || !std::in_range<std::ptrdiff_t>(bytes))
        fail("'{}' cannot have {} bytes", parameter, bytes);
    if (data == nullptr && bytes > 0) fail("'{}' is null, but is said to have {} bytes", parameter, bytes);
    return static_cast<std::size_t>(bytes);
}

double number_at(const AnyView& array, std::int64_t index) {
    if (!array.dtype().is_number())
        fail("an item of {} is not a number; use clave_array_read", array.dtype());
    if (array.dtype().is_complex())
        fail("a double cannot hold an item of {}; read it from an array with clave_array_read",
             array.dtype());
    std::uint64_t bits = 0;
    array.get(index, &bits);
    const Number number(array.dtype(), &bits);
    if (!number.as(ScalarType::float64)) {
        fail("a double would round {}; read it from an array with clave_array_read", number);
    }
    return number.to_double();
}

}  // namespace clave::c_api
