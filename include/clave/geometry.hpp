#pragma once

// A renderer's vertex stage, in `float` or `double`.
//
// On a device, vertices are (n, 3), (n, 4), (3n,) or (n,) of `float3` or `float4`. On the host they are an
// `Interleaved`, or a contiguous range of 3n numbers, of arrays, or of structs of `x`, `y`, `z` and perhaps
// `w`. An output has room for 3 or 4 numbers a vertex, and so chooses between xyz and xyzw. `matrix` is one
// matrix, or a contiguous range of k, which gives the whole mesh under each in turn.

#include <clave/array.hpp>
#include <clave/mat4.hpp>
#include <clave/vector_types.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

namespace clave {

/// Where the clip cube lands, as with `glViewport` and `glDepthRange`: its corner (-1, -1, -1) is at `x`, `y`
/// and `min_depth`. So y runs up; `Viewport(0, height, width, -height)` puts row 0 at the top.
struct Viewport {
    /// The corner is at (0, 0), and depth runs from 0 to 1.
    Viewport(Number columns, Number rows) : Viewport(0, 0, columns, rows) {}
    Viewport(Number left, Number bottom, Number columns, Number rows, Number nearest = 0, Number farthest = 1)
        : x(left.to_double()),
          y(bottom.to_double()),
          width(columns.to_double()),
          height(rows.to_double()),
          min_depth(nearest.to_double()),
          max_depth(farthest.to_double()) {}

    double x, y, width, height, min_depth, max_depth;
};

/// The bits of a projected vertex's flags, which are 0 inside the clip volume.
struct ClipFlags {
    static constexpr std::uint8_t left = 1;          ///< x < -w
    static constexpr std::uint8_t right = 2;         ///< x > w
    static constexpr std::uint8_t bottom = 4;        ///< y < -w
    static constexpr std::uint8_t top = 8;           ///< y > w
    static constexpr std::uint8_t near_plane = 16;   ///< z < -w
    static constexpr std::uint8_t far_plane = 32;    ///< z > w
    static constexpr std::uint8_t no_position = 64;  ///< w <= 0, or not finite: the coordinates are all 0
};

namespace detail {

class VertexStage;

/// Vertices in host memory, with a run-time type.
struct HostVertices {
    const void* data = nullptr;
    ScalarType type = ScalarType::float32;
    std::size_t width = 1;  ///< numbers in an item: 3, 4, or 1 in a flat range
    std::size_t count = 0;
    std::size_t stride = 0;  ///< in bytes
    bool lacks_w = false;    ///< of an output, even if it has room for one
};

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

template <class V>
using Coordinate = decltype(coordinate_of(std::declval<const V&>()));

/// Whether a vertex with room for four numbers says that the last is its w.
template <class V>
concept EndsInW = std::is_array_v<V> || std::tuple_size<V>::value == 4 ||
                  (std::same_as<decltype(V::w), Coordinate<V>> && offsetof(V, w) == 3 * sizeof(V::w));

template <bool IsOutput, class V>
HostVertices host_vertices(const V* first, std::size_t count, std::size_t stride = sizeof(V)) {
    using T = Coordinate<V>;
    static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>, "coordinates are floats or doubles");
    constexpr std::size_t bytes = sizeof(V);
    constexpr std::size_t room = bytes % sizeof(T) == 0 ? bytes / sizeof(T) : 0;
    constexpr bool padded = !IsOutput && lanes_of<V> == 3;
    static_assert(std::is_same_v<V, T> || room == 3 || (room == 4 && (IsOutput || padded || EndsInW<V>)),
                  "a vertex is x, y, z and perhaps w; clave::Interleaved reads them from a larger struct");
    return {first, scalar_of<T>, padded ? 3 : room, count, stride};
}

CLAVE_API HostVertices strided_vertices(const void* first, ScalarType type, Index count, Index stride,
                                        Index width);

}  // namespace detail

/// Host vertices that lie among other data, as an input. Like a span, it borrows the memory.
class Interleaved {
public:
    /// One member of each struct in a contiguous range: `Interleaved(mesh, &Vertex::position)`.
    template <class Range, class Member, class Vertex>
    Interleaved(const Range& range, Member Vertex::*member) {
        static_assert(!std::is_arithmetic_v<Member>, "name a whole position, or give a pointer and a stride");
        const auto all = std::span(range);
        vertices_ = detail::host_vertices<false>(all.empty() ? nullptr : &(all[0].*member), all.size(),
                                                 sizeof all[0]);
    }
    /// `count` vertices of `width` numbers, 3 or 4, each `stride_bytes` after the one before.
    template <class T>
    requires std::same_as<T, float> || std::same_as<T, double> Interleaved(const T* first, Index count,
                                                                           Index stride_bytes,
                                                                           Index width = 3)
        : vertices_(detail::strided_vertices(first, detail::scalar_of<T>, count, stride_bytes, width)) {}

private:
    friend class detail::VertexStage;
    detail::HostVertices vertices_;
};

namespace detail {

template <class M>
concept MatrixRange = std::same_as<HostItem<M>, Mat4> || std::same_as<HostItem<M>, Mat4d>;

template <class M>
concept Matrices = std::convertible_to<const M&, Mat4d> || MatrixRange<M>;

/// The number type of an operand of numbers or vectors.
template <class X>
using LaneOf = Coordinate<ItemOf<X>>;

template <class U, class T>
concept Holds = std::same_as<U, T> || std::same_as<U, Vec<T, 3>> || std::same_as<U, Vec<T, 4>>;

/// Whether items of `U` can take what becomes of the vertices `X`.
template <class U, class X>
concept Takes = Holds<U, Coordinate<U>> && StoredAs<LaneOf<X>, Coordinate<U>>;

template <class U, class X>
AnyExpr vertices_for(const X& vertices) {
    return is_promoted<ItemOf<X>> ? AnyExpr(vertices).cast(dtype_of<Coordinate<U>>()) : AnyExpr(vertices);
}

/// One call's work, whatever holds its vertices.
class CLAVE_API VertexStage {
public:
    enum Kind : std::uint8_t { transform, project, normals };

    template <class M>
    VertexStage(Kind what, const M& matrix, const Viewport& window = {1, 1}) : kind(what), viewport(window) {
        if constexpr (std::convertible_to<const M&, Mat4d>) {
            one = matrix;
            is_single_precision = std::same_as<M, Mat4>;
        } else if constexpr (std::same_as<HostItem<M>, Mat4>) {
            floats = std::span(matrix);
            is_many = is_single_precision = true;
        } else {
            doubles = std::span(matrix);
            is_many = true;
        }
    }

    /// Gives the results and, for a projection, the flags.
    std::pair<AnyArray, AnyArray> run(const AnyExpr& vertices) const;
    void run(AnyExpr vertices, const AnyView& result, const AnyView& flags = {}) const;
    template <class In, class Result>
    void run(const Device& device, const In& vertices, Result& result,
             std::span<std::uint8_t> flags = {}) const {
        const auto to = std::span(result);
        using Item = typename decltype(to)::element_type;
        static_assert(!std::is_const_v<Item>, "the output must be writable");
        HostVertices output = host_vertices<true>(to.data(), to.size());
        output.lacks_w = !std::is_arithmetic_v<Item> && !EndsInW<Item>;
        if constexpr (std::is_same_v<In, Interleaved>) {
            run_on_host(device, vertices.vertices_, output, flags);
        } else {
            const auto from = std::span(vertices);
            static_assert(std::is_same_v<LaneOf<decltype(from)>, Coordinate<Item>>,
                          "the output must be of the input's number type");
            run_on_host(device, host_vertices<false>(from.data(), from.size()), output, flags);
        }
    }

    Kind kind;
    Viewport viewport;
    bool is_many = false;
    bool is_single_precision = false;
    Mat4d one;
    std::span<const Mat4> floats;
    std::span<const Mat4d> doubles;

private:
    void run_on_host(const Device& device, HostVertices input, const HostVertices& output,
                     std::span<std::uint8_t> flags) const;
};

}  // namespace detail

/// `transform_vertices` with run-time types. The matrix is rounded to the vertices' type.
CLAVE_API AnyArray transform_vertices(const Mat4d& matrix, const AnyExpr& vertices);
CLAVE_API void transform_vertices(const Mat4d& matrix, AnyExpr vertices, const Out<AnyView>& result);
template <detail::MatrixRange M>
AnyArray transform_vertices(const M& matrices, const AnyExpr& vertices) {
    return detail::VertexStage(detail::VertexStage::transform, matrices).run(vertices).first;
}
template <detail::MatrixRange M>
void transform_vertices(const M& matrices, AnyExpr vertices, const Out<AnyView>& result) {
    detail::VertexStage(detail::VertexStage::transform, matrices).run(std::move(vertices), result.target);
}

/// `matrix * (x, y, z, w)` for each vertex, with w = 1 where it has none. The result is (n, 4) or (k, n, 4).
template <Operand X, detail::Real T = detail::LaneOf<X>, detail::Matrices M = Mat4d>
detail::Stored<T> transform_vertices(const M& matrix, const X& vertices) {
    return detail::Stored<T>(transform_vertices(matrix, AnyExpr(vertices)));
}

/// The same into numbers or vectors. An xyz output needs a matrix whose last row is 0 0 0 1.
/// It is divided by the w of an xyzw input, unless that is 0.
template <Operand X, class U, detail::Real T = detail::LaneOf<X>, detail::Matrices M = Mat4d>
requires detail::Takes<U, X>
void transform_vertices(const M& matrix, const X& vertices, const Out<View<U>>& result) {
    transform_vertices(matrix, detail::vertices_for<U>(vertices), Out<AnyView>{result.target});
}

/// The same from host memory to host memory; the result is there when this returns.
template <class In, class Result, detail::Matrices M = Mat4d>
void transform_vertices(const Device& device, const M& matrix, const In& vertices, Result&& result) {
    detail::VertexStage(detail::VertexStage::transform, matrix).run(device, vertices, result);
}
CLAVE_API void transform_vertices(const Device& device, const Mat4d& matrix, std::span<const float> xyz,
                                  std::span<float> result);
CLAVE_API void transform_vertices(const Device& device, const Mat4d& matrix, std::span<const double> xyz,
                                  std::span<double> result);

/// `project_vertices` with run-time types.
template <detail::Matrices M>
std::pair<AnyArray, AnyArray> project_vertices(const M& matrix, const AnyExpr& vertices,
                                               const Viewport& viewport) {
    return detail::VertexStage(detail::VertexStage::project, matrix, viewport).run(vertices);
}
template <detail::Matrices M>
void project_vertices(const M& matrix, AnyExpr vertices, const Viewport& viewport, const Out<AnyView>& screen,
                      const Out<AnyView>& flags) {
    detail::VertexStage(detail::VertexStage::project, matrix, viewport)
        .run(std::move(vertices), screen.target, flags.target);
}

/// Transforms, divides by w and maps to the viewport. Gives each vertex's (x, y, depth, 1 / w) and
/// `ClipFlags`.
template <Operand X, detail::Real T = detail::LaneOf<X>, detail::Matrices M>
std::pair<detail::Stored<T>, Array<std::uint8_t>> project_vertices(const M& matrix, const X& vertices,
                                                                   const Viewport& viewport) {
    auto [screen, flags] = project_vertices(matrix, AnyExpr(vertices), viewport);
    return {detail::Stored<T>(std::move(screen)), Array<std::uint8_t>(std::move(flags))};
}

/// The same into numbers or vectors. An xyz output drops 1 / w.
template <Operand X, detail::Takes<X> U, detail::Matrices M>
void project_vertices(const M& matrix, const X& vertices, const Viewport& viewport,
                      const Out<View<U>>& screen, const Out<View<std::uint8_t>>& flags) {
    project_vertices(matrix, detail::vertices_for<U>(vertices), viewport, Out<AnyView>{screen.target},
                     Out<AnyView>{flags.target});
}

/// The same from host memory to host memory.
template <class In, class Result, detail::Matrices M>
void project_vertices(const Device& device, const M& matrix, const In& vertices, const Viewport& viewport,
                      Result&& screen, std::span<std::uint8_t> flags) {
    detail::VertexStage(detail::VertexStage::project, matrix, viewport).run(device, vertices, screen, flags);
}

/// `transform_normals` with run-time types.
template <detail::Matrices M>
AnyArray transform_normals(const M& matrix, const AnyExpr& normals) {
    return detail::VertexStage(detail::VertexStage::normals, matrix).run(normals).first;
}
template <detail::Matrices M>
void transform_normals(const M& matrix, AnyExpr normals, const Out<AnyView>& result) {
    detail::VertexStage(detail::VertexStage::normals, matrix).run(std::move(normals), result.target);
}

/// Applies the inverse transpose of the matrix's upper-left 3x3, which must not be singular, and scales to
/// length 1; zero stays zero. The result is (n, 3) or (k, n, 3).
template <Operand X, detail::Real T = detail::LaneOf<X>, detail::Matrices M>
detail::Stored<T> transform_normals(const M& matrix, const X& normals) {
    return detail::Stored<T>(transform_normals(matrix, AnyExpr(normals)));
}

/// The same into numbers or vectors. An input's w is ignored, and an output's is 0.
template <Operand X, detail::Takes<X> U, detail::Matrices M>
void transform_normals(const M& matrix, const X& normals, const Out<View<U>>& result) {
    transform_normals(matrix, detail::vertices_for<U>(normals), Out<AnyView>{result.target});
}

/// The same from host memory to host memory.
template <class In, class Result, detail::Matrices M>
void transform_normals(const Device& device, const M& matrix, const In& normals, Result&& result) {
    detail::VertexStage(detail::VertexStage::normals, matrix).run(device, normals, result);
}

}  // namespace clave
