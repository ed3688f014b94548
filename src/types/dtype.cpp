#include <clave/dtype.hpp>
#include <clave/expr.hpp>

#include "core/fail.hpp"
#include "types/structs.hpp"
#include "types/types.hpp"

#include <algorithm>

namespace clave {

static_assert(std::ranges::all_of(detail::item_types, [](const detail::ItemType& row) {
    return &detail::item_type(row.scalar) == &row;
}));

DType DType::vector(ScalarType scalar, int lanes) {
    DType type(scalar);
    const bool known_lanes = lanes == 2 || lanes == 3 || lanes == 4 || lanes == 8 || lanes == 16;
    if (!known_lanes || !(type.is_integer() || type.is_float()) || type.is_half()) {
        detail::fail("an OpenCL vector has 2, 3, 4, 8 or 16 integers or floats, not {} of {}{}", lanes, type,
                     type.is_half() ? "; give a kernel its halves in a flat array" : "");
    }
    type.lanes_ = static_cast<std::uint8_t>(lanes);
    type.size_ *= static_cast<std::uint32_t>(lanes == 3 ? 4 : lanes);
    return type;
}

DType DType::structure(std::size_t bytes) {
    if (bytes == 0 || bytes > INT32_MAX) detail::fail("a struct has 1 to 2^31 - 1 bytes, not {}", bytes);
    DType type(ScalarType::structure);
    type.size_ = static_cast<std::uint32_t>(bytes);
    return type;
}

std::string DType::name() const {
    if (scalar_ == ScalarType::structure) {
        const std::string_view own = detail::struct_name(*this);
        return fmt::format("struct {}{}of {} bytes", own, own.empty() ? "" : " ", size_);
    }
    const std::string_view scalar = detail::item_type(scalar_).name;
    return lanes_ == 1 ? std::string(scalar) : fmt::format("{}x{}", scalar, lanes());
}

namespace detail {

void require_dtype(const char* what, DType wanted, DType given) {
    if (wanted != given) fail("{}<{}> cannot hold items of {}; cast them first", what, wanted, given);
    require_same_layout(what, given, wanted);
}

void refuse_as_arithmetic(ScalarType scalar) {
    fail("items of {} are not taken here; cast them first", DType(scalar));
}

void require_real_option(std::string_view operation, DType real) {
    if (!real.is_float()) fail("{}: integers cannot become {}, which is no float", operation, real);
    if (real.is_half())
        fail("{}: integers become float32 or float64, not {}; cast the result", operation, real);
}

std::vector<ScalarType> number_types() {
    std::vector<ScalarType> types;
    for (const ItemType& row : item_types) {
        if (row.kind != TypeKind::structure) types.push_back(row.scalar);
    }
    return types;
}

std::vector<ScalarType> lane_types() {
    std::vector<ScalarType> types = number_types();
    std::erase_if(
        types, [](DType type) { return type == ScalarType::boolean || type.is_half() || type.is_complex(); });
    return types;
}

std::string opencl_name(ScalarType scalar, int lanes) {
    if (DType(scalar).is_complex()) return opencl_name(part_type(scalar), 2 * lanes);
    const std::string_view name = item_type(scalar).storage;
    return lanes == 1 ? std::string(name) : fmt::format("{}{}", name, lanes);
}

std::uint64_t poison_word(DType dtype, std::size_t variant) {
    const std::uint64_t byte = 0x80 + (0x25 + variant) % 0x40;
    const std::uint64_t bytes = byte * 0x0101010101010101;
    if (dtype.is_half()) return bytes | 0xFF00FF00FF00FF00;
    if (part_type(dtype.scalar()) == ScalarType::float64) return bytes >> 16 | 0xFFF4000000000000;
    return DType(dtype.scalar()).size() < 4 && dtype.scalar() != ScalarType::structure
               ? bytes
               : bytes | 0xFF000000FF000000;
}

std::optional<DType> opencl_type(std::string_view name) {
    for (const ScalarType scalar : lane_types()) {
        if (!name.starts_with(item_type(scalar).storage)) continue;
        for (const int lanes : {1, 2, 3, 4, 8, 16}) {
            if (name == opencl_name(scalar, lanes)) return lanes == 1 ? scalar : DType::vector(scalar, lanes);
        }
    }
    return std::nullopt;
}

}  // namespace detail
}  // namespace clave
