#pragma once

#include <clave/aggregate.hpp>
#include <clave/export.hpp>
#include <clave/half.hpp>
#include <clave/item_types.hpp>
#include <clave/vec.hpp>

#include <complex>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

/// Lets `dtype_of` find what `CLAVE_STRUCT` declares. It is global, so that the macro may be used there too.
template <class T>
struct ClaveStructTag {};

namespace clave {

struct Field;

/// An element type known at run time: a number, an OpenCL vector or a struct.
class CLAVE_API DType {
public:
    /// A single number.
    constexpr DType(ScalarType scalar = ScalarType::float32)
        : scalar_(scalar), size_(detail::item_type(scalar).bits / 8U) {}
    /// An OpenCL vector of 2, 3, 4, 8 or 16 integers, or floats of 32 or 64 bits.
    static DType vector(ScalarType scalar, int lanes);
    /// A struct of so many bytes.
    static DType structure(std::size_t bytes);
    /// A struct of up to 1 MiB with known fields, which must not overlap. See <clave/structs.hpp>.
    static DType structure(std::size_t bytes, std::string_view name, std::span<const Field> fields);

    /// What each lane holds.
    constexpr ScalarType scalar() const noexcept { return scalar_; }
    /// 1 for a number or a struct.
    constexpr int lanes() const noexcept { return lanes_; }
    /// Bytes an element takes; three lanes take the room of four.
    constexpr std::size_t size() const noexcept { return size_; }

    /// A bool, an integer, a float or a complex number, and not a vector of them.
    constexpr bool is_number() const noexcept { return lanes_ == 1 && scalar_ != ScalarType::structure; }
    /// A real float of any size. Like the next five, false for a vector.
    constexpr bool is_float() const noexcept { return is(detail::TypeKind::floating); }
    /// `float16` or `bfloat16`.
    constexpr bool is_half() const noexcept { return is_float() && size_ == 2; }
    /// `complex64` or `complex128`.
    constexpr bool is_complex() const noexcept { return is(detail::TypeKind::complex); }
    /// A float or a complex number.
    constexpr bool is_inexact() const noexcept { return is_float() || is_complex(); }
    /// False for a bool.
    constexpr bool is_integer() const noexcept {
        return is(detail::TypeKind::signed_integer) || is(detail::TypeKind::unsigned_integer);
    }
    /// A real number that can be negative.
    constexpr bool is_signed() const noexcept { return is_float() || is(detail::TypeKind::signed_integer); }

    /// Whether it is a struct whose fields are known by name.
    constexpr bool has_fields() const noexcept { return fields_id_ != 0 && fields_id_ < first_unnamed_id; }
    /// Those fields by offset; `Field` is in <clave/structs.hpp>. They live as long as the program.
    std::span<const Field> fields() const;

    /// `float32`, `uint8`, `bool`, `float32x4`, `struct of 12 bytes`.
    std::string name() const;

    /// Structs of one size are equal, whatever is known of their fields.
    friend constexpr bool operator==(const DType& a, const DType& b) noexcept {
        return a.scalar_ == b.scalar_ && a.lanes_ == b.lanes_ && a.size_ == b.size_;
    }

private:
    friend struct detail::Access;
    constexpr bool is(detail::TypeKind kind) const noexcept {
        return lanes_ == 1 && detail::item_type(scalar_).kind == kind;
    }

    ScalarType scalar_;
    std::uint8_t lanes_ = 1;
    static constexpr std::uint16_t first_unnamed_id = 0xF000;  ///< of layouts that only the checks see
    std::uint16_t fields_id_ = 0;
    std::uint32_t size_;
};

namespace detail {

/// A struct without `CLAVE_STRUCT`, with as much of its layout as `note_members` shows.
CLAVE_API DType plain_struct(std::size_t size, bool (*note_members)(void*, MemberLog&));

template <class T>
concept HalfType = std::is_same_v<T, half> || std::is_same_v<T, bfloat16>;

template <class T>
concept FloatType = std::is_same_v<T, float> || std::is_same_v<T, double> || HalfType<T>;

template <class T>
concept ComplexType = std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>;

template <class T>
concept NumberType = (std::is_integral_v<T> && sizeof(T) <= 8) || FloatType<T> || ComplexType<T>;

template <class T>
concept ComplexLike = requires(const T& value) {
    value.real();
    value.imag();
};

/// A span or its like is trivially copyable, but its bytes are a host address.
template <class T>
inline constexpr bool points_to_host = std::ranges::enable_borrowed_range<T>;
template <class T>
inline constexpr bool points_to_host<std::initializer_list<T>> = true;

template <class T>
concept Struct = std::is_trivially_copyable_v<T> && !ComplexLike<T> && !points_to_host<T> &&
                 (std::is_class_v<T> || std::is_union_v<T>);

template <class T>
inline constexpr int lanes_of = 0;
template <class T, int Lanes>
inline constexpr int lanes_of<Vec<T, Lanes>> = Lanes;

template <class T>
inline constexpr ScalarType scalar_of = std::is_same_v<T, bool>     ? ScalarType::boolean
                                        : std::is_same_v<T, float>  ? ScalarType::float32
                                        : std::is_same_v<T, double> ? ScalarType::float64
                                        : std::is_integral_v<T> ? integer_type(sizeof(T), std::is_signed_v<T>)
                                                                : ScalarType::structure;
template <>
inline constexpr ScalarType scalar_of<half> = ScalarType::float16;
template <>
inline constexpr ScalarType scalar_of<bfloat16> = ScalarType::bfloat16;
template <>
inline constexpr ScalarType scalar_of<std::complex<float>> = ScalarType::complex64;
template <>
inline constexpr ScalarType scalar_of<std::complex<double>> = ScalarType::complex128;
template <class T, int Lanes>
inline constexpr ScalarType scalar_of<Vec<T, Lanes>> = scalar_of<T>;

}  // namespace detail

/// What an array can hold: a number, an enum, an OpenCL vector or a trivially copyable struct.
template <class T>
concept Element = !std::is_const_v<T> && (detail::NumberType<T> || std::is_enum_v<T> || detail::Struct<T>);

/// The run-time type of `T`.
template <Element T>
DType dtype_of() {
    if constexpr (std::is_enum_v<T>) {
        return dtype_of<std::underlying_type_t<T>>();
    } else if constexpr (detail::lanes_of<T> != 0) {
        return DType::vector(detail::scalar_of<T>, detail::lanes_of<T>);
    } else if constexpr (detail::NumberType<T>) {
        return detail::scalar_of<T>;
    } else if constexpr (requires { clave_describe(ClaveStructTag<T>()); }) {
        return clave_describe(ClaveStructTag<T>());
    } else {
        static const DType dtype = detail::plain_struct(sizeof(T), detail::note_members<T>);
        return dtype;
    }
}

}  // namespace clave
