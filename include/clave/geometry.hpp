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

/// The same to n four-lane vectors.
inline void transform_vertices(const Device& device, const Mat4d& matrix, std::span<const float> xyz,
                               std::span<float4> xyzw) {
    transform_vertices(device, matrix, xyz, {reinterpret_cast<float*>(xyzw.data()), 4 * xyzw.size()});
}
inline void transform_vertices(const Device& device, const Mat4d& matrix, std::span<const double> xyz,
                               std::span<double4> xyzw) {
    transform_vertices(device, matrix, xyz, {reinterpret_cast<double*>(xyzw.data()), 4 * xyzw.size()});
}

}  // namespace clave
