#pragma once

#include <clave/dtype.hpp>
#include <clave/shape.hpp>

#include <bit>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace clave {

/// A member of a struct.
struct Field {
    std::string name;
    DType dtype;
    std::size_t offset = 0;  ///< in bytes
    Shape shape{};           ///< of an array member; rank 0 for any other
};

/// Each number in a type, in order, with its path as its name: `position.x`, `weights[2]`.
/// A struct whose fields are unknown is one entry.
CLAVE_API std::vector<Field> flat_fields(DType dtype);

/// OpenCL C that declares a struct with this name and layout, and the structs within it.
CLAVE_API std::string opencl_definition(DType dtype);
template <Element T>
std::string opencl_definition() {
    return opencl_definition(dtype_of<T>());
}

namespace detail {

template <class T>
concept StdArray = std::is_same_v<decltype(std::declval<T&>().data()), typename T::value_type*> &&
                   sizeof(T) == std::tuple_size<T>::value * sizeof(typename T::value_type);

template <class T, std::size_t... Extents>
Field make_field(const char* name, std::size_t offset) {
    if constexpr (std::is_array_v<T>) {
        return make_field<std::remove_extent_t<T>, Extents..., std::extent_v<T>>(name, offset);
    } else if constexpr (StdArray<T>) {
        return make_field<typename T::value_type, Extents..., std::tuple_size<T>::value>(name, offset);
    } else {
        static_assert(Element<std::remove_cv_t<T>>,
                      "a field is a number, an enum, a vector, a struct or an array of them");
        return {name, dtype_of<std::remove_cv_t<T>>(), offset, Shape(Extents...)};
    }
}

struct FieldBytes {
    std::size_t offset;
    std::size_t size;
};

/// The first byte from `begin` on that none of these fields covers.
constexpr std::size_t next_gap(std::size_t begin, std::initializer_list<FieldBytes> fields) {
    for (const FieldBytes* field = fields.begin(); field != fields.end();) {
        const bool covers = field->offset <= begin && begin < field->offset + field->size;
        if (covers) begin = field->offset + field->size;
        field = covers ? fields.begin() : field + 1;
    }
    return begin;
}

/// The longest run of a struct's bytes that none of these fields covers.
constexpr std::size_t widest_gap(std::size_t size, std::initializer_list<FieldBytes> fields) {
    const auto gap_from = [&](std::size_t begin) {
        std::size_t end = size;
        for (const FieldBytes& next : fields)
            end = next.offset >= begin && next.offset < end ? next.offset : end;
        return end - begin;
    };
    std::size_t widest = gap_from(0);
    for (const FieldBytes& field : fields) {
        const std::size_t gap = gap_from(field.offset + field.size);
        widest = gap > widest ? gap : widest;
    }
    return widest;
}

template <std::size_t Size>
struct RawBytes {
    unsigned char bytes[Size];
};

/// Padding loses its value on the way through a `T`, and is then no constant. Nor is any byte of a type with
/// a union. The size bounds the depth of `has_member_in_gap`.
template <class T, std::size_t Byte>
concept ShowsMemberAt = sizeof(T) <= 512 && requires {
    typename std::integral_constant<
        int, std::bit_cast<RawBytes<sizeof(T)>>(std::bit_cast<T>(RawBytes<sizeof(T)>{})).bytes[Byte]>;
};

template <class... Fields>
inline constexpr bool all_show_members = (ShowsMemberAt<std::remove_all_extents_t<Fields>, 0> && ...);

template <class T, class NextGap, std::size_t From = 0>
constexpr bool has_member_in_gap() {
    constexpr std::size_t byte = NextGap{}(From);
    if constexpr (byte >= sizeof(T)) {
        return false;
    } else if constexpr (ShowsMemberAt<T, byte>) {
        return true;
    } else {
        return has_member_in_gap<T, NextGap, byte + 1>();
    }
}

}  // namespace detail
}  // namespace clave

/// Names all of a struct's fields, so that launches check them by name, and files keep their names.
/// Write it after the struct, in the struct's namespace or the global one. It takes up to 256 fields.
#define CLAVE_STRUCT(Type, ...)                                                                            \
    [[maybe_unused]] inline ::clave::DType clave_describe(::ClaveStructTag<Type>) {                        \
        CLAVE_DETAIL_REQUIRE_ALL(Type, __VA_ARGS__);                                                       \
        static const ::clave::Field fields[] = {CLAVE_DETAIL_LIST(CLAVE_DETAIL_FIELD, Type, __VA_ARGS__)}; \
        static const ::clave::DType dtype = ::clave::DType::structure(sizeof(Type), #Type, fields);        \
        return dtype;                                                                                      \
    }                                                                                                      \
    static_assert(::clave::Element<Type>, "CLAVE_STRUCT takes a trivially copyable struct")

// clang-format off

// Where the compiler does not show which bytes are padding, a gap must be shorter than the struct's alignment.
// Such a gap may hide a field too, so a structured binding counts them. That cannot take anonymous unions, so it is
// kept for an aggregate that takes one more initialiser, and for a class that need not have one to hide its padding.
#define CLAVE_DETAIL_REQUIRE_ALL(Type, ...) \
    [[maybe_unused]] const auto clave_next_gap = [](std::size_t clave_from) { \
        return ::clave::detail::next_gap(clave_from, {CLAVE_DETAIL_LIST(CLAVE_DETAIL_BYTES, Type, __VA_ARGS__)}); \
    }; \
    constexpr std::size_t clave_gap = \
        ::clave::detail::widest_gap(sizeof(Type), {CLAVE_DETAIL_LIST(CLAVE_DETAIL_BYTES, Type, __VA_ARGS__)}); \
    [[maybe_unused]] const auto clave_count = []<class ClaveType>([[maybe_unused]] ClaveType* clave_object) { \
        if constexpr (clave_gap == 0 || std::is_union_v<ClaveType>) { \
        } else if constexpr (::clave::detail::ShowsMemberAt<ClaveType, 0>) { \
            static_assert(!::clave::detail::has_member_in_gap<ClaveType, decltype(clave_next_gap)>(), \
                          "CLAVE_STRUCT must name every field"); \
        } else if constexpr (clave_gap >= alignof(ClaveType)) { \
            static_assert(clave_gap < alignof(ClaveType), "CLAVE_STRUCT must name every field, so give padding a name"); \
        } else if constexpr (std::is_standard_layout_v<ClaveType> && \
                             (std::is_aggregate_v<ClaveType> \
                                  ? requires { ClaveType{CLAVE_DETAIL_LIST(CLAVE_DETAIL_EMPTY, Type, __VA_ARGS__), {}}; } \
                                  : !__is_literal_type(ClaveType) || \
                                        !::clave::detail::all_show_members<CLAVE_DETAIL_LIST(CLAVE_DETAIL_TYPE, Type, __VA_ARGS__)>)) { \
            [[maybe_unused]] auto& [CLAVE_DETAIL_LIST(CLAVE_DETAIL_NAME, Type, __VA_ARGS__)] = *clave_object; \
        } \
    }; \
    static_assert(std::is_void_v<decltype(clave_count(static_cast<Type*>(nullptr)))>)
#define CLAVE_DETAIL_FIELD(Type, field) ::clave::detail::make_field<decltype(Type::field)>(#field, offsetof(Type, field))
#define CLAVE_DETAIL_BYTES(Type, field) {offsetof(Type, field), sizeof(Type::field)}
#define CLAVE_DETAIL_TYPE(Type, field) decltype(Type::field)
#define CLAVE_DETAIL_EMPTY(Type, field) {}
#define CLAVE_DETAIL_NAME(Type, field) clave_field_##field

// A macro cannot call itself, so each field leaves a call that the next scan of the text expands.
#define CLAVE_DETAIL_LIST(each, Type, ...) CLAVE_DETAIL_SCAN(CLAVE_DETAIL_EACH(each, Type, __VA_ARGS__))
#define CLAVE_DETAIL_EACH(each, Type, field, ...) \
    each(Type, field) __VA_OPT__(, CLAVE_DETAIL_MORE CLAVE_DETAIL_CALL (each, Type, __VA_ARGS__))
#define CLAVE_DETAIL_MORE() CLAVE_DETAIL_EACH
#define CLAVE_DETAIL_CALL ()
#define CLAVE_DETAIL_SCAN(...) CLAVE_DETAIL_64(CLAVE_DETAIL_64(CLAVE_DETAIL_64(CLAVE_DETAIL_64(__VA_ARGS__))))
#define CLAVE_DETAIL_64(...) CLAVE_DETAIL_16(CLAVE_DETAIL_16(CLAVE_DETAIL_16(CLAVE_DETAIL_16(__VA_ARGS__))))
#define CLAVE_DETAIL_16(...) CLAVE_DETAIL_4(CLAVE_DETAIL_4(CLAVE_DETAIL_4(CLAVE_DETAIL_4(__VA_ARGS__))))
#define CLAVE_DETAIL_4(...) CLAVE_DETAIL_1(CLAVE_DETAIL_1(CLAVE_DETAIL_1(CLAVE_DETAIL_1(__VA_ARGS__))))
#define CLAVE_DETAIL_1(...) __VA_ARGS__
// clang-format on
