#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace clave {

/// What one lane of an element holds. `structure` is bytes that only the user's kernels interpret.
enum class ScalarType : std::uint8_t {
    boolean,
    int8,
    uint8,
    int16,
    uint16,
    int32,
    uint32,
    int64,
    uint64,
    float32,
    float64,
    structure,
    float16,
    bfloat16,
    complex64,
    complex128,
};

namespace detail {

enum class TypeKind : std::uint8_t {
    boolean,
    signed_integer,
    unsigned_integer,
    floating,
    complex,
    structure
};

/// All that is known of a `ScalarType`. The enumerator's value only finds the row.
struct ItemType {
    ScalarType scalar;
    TypeKind kind;
    std::uint8_t bits;
    ScalarType compute;  ///< the type that kernels do its arithmetic in
    std::int32_t c_code;
    std::string_view name;     ///< NumPy's
    std::string_view storage;  ///< the OpenCL C type that it has in memory
};

// clang-format off
inline constexpr ItemType item_types[] = {
    {ScalarType::boolean,    TypeKind::boolean,            8, ScalarType::uint8,       1, "bool",       "uchar"},
    {ScalarType::int8,       TypeKind::signed_integer,     8, ScalarType::int8,        2, "int8",       "char"},
    {ScalarType::uint8,      TypeKind::unsigned_integer,   8, ScalarType::uint8,       3, "uint8",      "uchar"},
    {ScalarType::int16,      TypeKind::signed_integer,    16, ScalarType::int16,       4, "int16",      "short"},
    {ScalarType::uint16,     TypeKind::unsigned_integer,  16, ScalarType::uint16,      5, "uint16",     "ushort"},
    {ScalarType::int32,      TypeKind::signed_integer,    32, ScalarType::int32,       6, "int32",      "int"},
    {ScalarType::uint32,     TypeKind::unsigned_integer,  32, ScalarType::uint32,      7, "uint32",     "uint"},
    {ScalarType::int64,      TypeKind::signed_integer,    64, ScalarType::int64,       8, "int64",      "long"},
    {ScalarType::uint64,     TypeKind::unsigned_integer,  64, ScalarType::uint64,      9, "uint64",     "ulong"},
    {ScalarType::float32,    TypeKind::floating,          32, ScalarType::float32,    10, "float32",    "float"},
    {ScalarType::float64,    TypeKind::floating,          64, ScalarType::float64,    11, "float64",    "double"},
    {ScalarType::structure,  TypeKind::structure,          8, ScalarType::structure,  12, "struct",     ""},
    {ScalarType::float16,    TypeKind::floating,          16, ScalarType::float32,    13, "float16",    "ushort"},
    {ScalarType::bfloat16,   TypeKind::floating,          16, ScalarType::float32,    14, "bfloat16",   "ushort"},
    {ScalarType::complex64,  TypeKind::complex,           64, ScalarType::complex64,  15, "complex64",  "float2"},
    {ScalarType::complex128, TypeKind::complex,          128, ScalarType::complex128, 16, "complex128", "double2"},
};
// clang-format on

constexpr const ItemType& item_type(ScalarType scalar) {
    return item_types[static_cast<std::size_t>(scalar)];
}

/// `structure` where there is no such number.
constexpr ScalarType find_type(TypeKind kind, std::size_t bits) {
    for (const ItemType& row : item_types) {
        if (row.kind == kind && row.bits == bits) return row.scalar;
    }
    return ScalarType::structure;
}

constexpr ScalarType integer_type(std::size_t bytes, bool is_signed) {
    return find_type(is_signed ? TypeKind::signed_integer : TypeKind::unsigned_integer, 8 * bytes);
}

/// The type of a complex number's parts. Any other type stays as it is.
constexpr ScalarType part_type(ScalarType scalar) {
    const ItemType& row = item_type(scalar);
    return row.kind == TypeKind::complex ? find_type(TypeKind::floating, row.bits / 2U) : scalar;
}

/// The narrowest complex type that holds a float type.
constexpr ScalarType complex_type(ScalarType real) {
    return part_type(real) == ScalarType::float64 ? ScalarType::complex128 : ScalarType::complex64;
}

}  // namespace detail
}  // namespace clave
