#pragma once

#include <clave/array.hpp>
#include <clave/mat4.hpp>
#include <clave/vector_types.hpp>

#include <concepts>
#include <span>

namespace clave {

/// `transform_vertices` with run-time types. The matrix is rounded to the vertices' type.
CLAVE_API AnyArray transform_vertices(const Mat4d& matrix, const AnyExpr& xyz);
CLAVE_API void transform_vertices(const Mat4d& matrix, const AnyExpr& xyz, const Out<AnyView>& xyzw);

/// `matrix * (x, y, z, 1)` for each vertex of an (n, 3) or (3n,) operand; the result is (n, 4).
template <Operand X, std::floating_point T = typename X::value_type>
Array<T> transform_vertices(const Mat4d& matrix, const X& xyz) {
    return Array<T>(transform_vertices(matrix, AnyExpr(xyz)));
}

/// The same into (n, 4) or (4n,) numbers, or (n,) four-lane vectors.
template <Operand X, class U, std::floating_point T = typename X::value_type>
requires std::same_as<U, T> || std::same_as<U, Vec<T, 4>>
void transform_vertices(const Mat4d& matrix, const X& xyz, const Out<View<U>>& xyzw) {
    transform_vertices(matrix, AnyExpr(xyz), Out<AnyView>{xyzw.target});
}

/// The same from 3n numbers in host memory to 4n; the result is there when this returns.
CLAVE_API void transform_vertices(const Device& device, const Mat4d& matrix, std::span<const float> xyz,
                                  std::span<float> xyzw);
CLAVE_API void transform_vertices(const Device& device, const Mat4d& matrix, std::span<const double> xyz,
                                  std::span<double> xyzw);

namespace detail {

/// The number type of a vertex that is a number, an array, or a struct with `x`, `y` and `z`.
template <class V>
auto coordinate_of(const V& vertex) {
    if constexpr (requires { vertex.x, vertex.y, vertex.z; }) {
        return vertex.x;
    } else if constexpr (requires { vertex[0]; }) {
        return vertex[0];
    } else {
        return vertex;
    }
}

template <std::size_t Count, class V, std::size_t Extent>
auto coordinates_of(std::span<V, Extent> vertices) {
    using T = decltype(coordinate_of(vertices[0]));
    constexpr std::size_t each = std::floating_point<V> ? 1 : Count;
    static_assert(
        std::floating_point<T> && sizeof(V) == each * sizeof(T),
        "a vertex is 3 packed floats or doubles going in (a float3 is padded to 4), and 4 coming out");
    return std::span(reinterpret_cast<std::conditional_t<std::is_const_v<V>, const T, T>*>(vertices.data()),
                     each * vertices.size());
}

}  // namespace detail

/// The same for contiguous host ranges of numbers, arrays, or structs with `x`, `y`, `z` in that order.
template <class In, class Result>
void transform_vertices(const Device& device, const Mat4d& matrix, const In& xyz, Result&& xyzw) {
    const auto from = detail::coordinates_of<3>(std::span(xyz));
    const auto to = detail::coordinates_of<4>(std::span(xyzw));
    using T = typename decltype(from)::value_type;
    static_assert(std::is_same_v<decltype(to), const std::span<T>>,
                  "the output must be writable, and of the input's number type");
    transform_vertices(device, matrix, std::span<const T>(from), to);
}

}  // namespace clave
