#pragma once

#include <clave/dtype.hpp>
#include <clave/shape.hpp>

#include <cstddef>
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

}  // namespace detail
}  // namespace clave

/// Names a struct's fields, so that launches check their offsets and types, and files keep their names.
/// Write it after the struct, in the struct's namespace or the global one. It takes up to 256 fields.
#define CLAVE_STRUCT(Type, ...)                                                                             \
    [[maybe_unused]] inline ::clave::DType clave_describe(::ClaveStructTag<Type>) {                         \
        static const ::clave::Field fields[] = {CLAVE_DETAIL_SCAN(CLAVE_DETAIL_FIELDS(Type, __VA_ARGS__))}; \
        static const ::clave::DType dtype = ::clave::DType::structure(sizeof(Type), #Type, fields);         \
        return dtype;                                                                                       \
    }                                                                                                       \
    static_assert(::clave::Element<Type>, "CLAVE_STRUCT takes a trivially copyable struct")

// A macro cannot call itself, so each field leaves a call that the next scan of the text expands.
// clang-format off
#define CLAVE_DETAIL_FIELDS(Type, field, ...) \
    ::clave::detail::make_field<decltype(Type::field)>(#field, offsetof(Type, field)) \
    __VA_OPT__(, CLAVE_DETAIL_MORE CLAVE_DETAIL_CALL (Type, __VA_ARGS__))
#define CLAVE_DETAIL_MORE() CLAVE_DETAIL_FIELDS
#define CLAVE_DETAIL_CALL ()
#define CLAVE_DETAIL_SCAN(...) CLAVE_DETAIL_64(CLAVE_DETAIL_64(CLAVE_DETAIL_64(CLAVE_DETAIL_64(__VA_ARGS__))))
#define CLAVE_DETAIL_64(...) CLAVE_DETAIL_16(CLAVE_DETAIL_16(CLAVE_DETAIL_16(CLAVE_DETAIL_16(__VA_ARGS__))))
#define CLAVE_DETAIL_16(...) CLAVE_DETAIL_4(CLAVE_DETAIL_4(CLAVE_DETAIL_4(CLAVE_DETAIL_4(__VA_ARGS__))))
#define CLAVE_DETAIL_4(...) CLAVE_DETAIL_1(CLAVE_DETAIL_1(CLAVE_DETAIL_1(CLAVE_DETAIL_1(__VA_ARGS__))))
#define CLAVE_DETAIL_1(...) __VA_ARGS__
// clang-format on
