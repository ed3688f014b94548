#include <clave/geometry.hpp>

#include "core/embedded.hpp"
#include "core/math.hpp"
#include "core/types.hpp"
#include "fusion/evaluate.hpp"
#include "ops/operands.hpp"

#include <algorithm>
#include <functional>
#include <vector>

namespace clave {
namespace detail {
namespace {

constexpr std::string_view operation = "transform_vertices";

/// The host form sends this many vertices at a time, so that its device memory is bounded.
constexpr std::uint64_t vertices_per_chunk = 1 << 20;

template <class T>
void add_columns(Launch& launch, const Mat4d& matrix) {
    Vec<T, 16> columns{};
    for (int i = 0; i < 16; ++i) columns.s[i] = static_cast<T>(matrix(i % 4, i / 4));
    launch.arg(columns);
}

void launch_transform(const Mat4d& matrix, const AnyView& xyz, const AnyView& xyzw) {
    Context& context = storage_of(xyz, operation).context();
    const Tuning& tuning = context.tuning();
    const DType dtype = xyz.dtype();
    const bool bypass = !tuning.gpu_shape && xyzw.size() * dtype.size() >= tuning.stream_from_bytes;
    Launch launch(context.builtin(fmt::format("vertices {} {}", dtype.size(), bypass), "transform", [&] {
        return fmt::format(
            "#define REAL {}\n#define PER_GROUP {}\n#define BYPASS_CACHE {:d}\n{}",
            opencl_name(dtype.scalar()), tuning.vertices.per_group, bypass,
            embedded(tuning.gpu_shape ? "ops/geometry/vertices_gpu.cl" : "ops/geometry/vertices_cpu.cl"));
    }));
    const std::uint64_t count = xyz.size() / 3;
    launch.arg(count);
    dtype == ScalarType::float32 ? add_columns<float>(launch, matrix) : add_columns<double>(launch, matrix);
    add_array(launch, xyz, Use::read, operation);
    add_array(launch, xyzw, Use::write, operation);
    launch.run(divide_up(count, tuning.vertices.per_group), tuning.gpu_shape ? tuning.vertices.per_group : 1);
}

/// Checks the input, and gives its number of vertices.
std::uint64_t vertex_count(const AnyExpr& xyz) {
    const Shape& shape = node_of(xyz, operation)->shape();
    if (!xyz.dtype().is_float()) {
        fail("{}: the vertices are {}, and must be packed float32 or float64", operation, xyz.dtype());
    }
    if (shape.rank() == 1 ? shape[0] % 3 != 0 : shape.rank() != 2 || shape[1] != 3) {
        fail("{}: the vertices have shape {}, and must be (n, 3) or 3n numbers in a row", operation, shape);
    }
    context_of(xyz.device(), operation).require_support(operation, xyz.dtype());
    return shape.size() / 3;
}

template <class T>
void transform_host(const Device& device, const Mat4d& matrix, std::span<const T> xyz, std::span<T> xyzw) {
    const Context& context = context_of(device, operation);
    context.require_support(operation, dtype_of<T>());
    const std::uint64_t count = xyz.size() / 3;
    if (xyz.size() % 3 != 0) {
        fail("{}: the input has {} numbers, which is not 3 for each vertex", operation, xyz.size());
    }
    if (xyzw.size() != 4 * count) {
        fail("{}: {} vertices give {} numbers, but the output has {}", operation, count, 4 * count,
             xyzw.size());
    }
    const std::uint64_t chunk =
        std::min({count, vertices_per_chunk, context.info().max_allocation / (4 * sizeof(T))});

    // An earlier chunk's results must not land on a later chunk's input.
    std::vector<T> saved;
    if (chunk < count && std::less<>()(xyz.data(), xyzw.data() + xyzw.size()) &&
        std::less<>()(xyzw.data(), xyz.data() + xyz.size())) {
        saved.assign(xyz.begin(), xyz.end());
        xyz = saved;
    }

    auto input = Array<T>::uninitialized(device, 3 * chunk);
    auto output = Array<T>::uninitialized(device, 4 * chunk);
    for (std::uint64_t first = 0; first < count; first += chunk) {
        const std::uint64_t length = std::min(chunk, count - first);
        const View<T> from = input.slice(0, 3 * length);
        const View<T> to = output.slice(0, 4 * length);
        from.copy_from(xyz.subspan(3 * first, 3 * length));
        launch_transform(matrix, from, to);
        to.copy_to(xyzw.subspan(4 * first, 4 * length));
    }
}

}  // namespace

void require_mat4_count(const char* what, std::size_t wanted, std::size_t given) {
    if (given != wanted) fail("Mat4: a 4x4 matrix has {} {}, not {}", wanted, what, given);
}

}  // namespace detail

AnyArray transform_vertices(const Mat4d& matrix, const AnyExpr& xyz) {
    const std::uint64_t count = detail::vertex_count(xyz);
    AnyArray result = AnyArray::uninitialized(xyz.device(), xyz.dtype(), {count, 4});
    transform_vertices(matrix, xyz, out(result));
    return result;
}

void transform_vertices(const Mat4d& matrix, const AnyExpr& xyz, const Out<AnyView>& xyzw) {
    const std::uint64_t count = detail::vertex_count(xyz);
    AnyView target = xyzw.target;
    const bool vectors = target.dtype() == DType::vector(xyz.dtype().scalar(), 4);
    if (vectors ? target.shape() != Shape(count)
                : target.shape() != Shape(count, 4) && target.shape() != Shape(4 * count)) {
        detail::fail("{}: {} vertices give shape {}, but the output is {} of shape {}", detail::operation,
                     count, Shape(count, 4), target.dtype(), target.shape());
    }
    if (vectors) {
        const detail::Layout& rows = detail::Access::layout(target);
        const detail::Layout numbers{{count, 4}, {4 * rows.strides[0], 1}, 4 * rows.offset};
        detail::Access::layout(target) = numbers;
        detail::Access::dtype(target) = xyz.dtype();
    }
    AnyView input = detail::view_of(xyz, detail::operation);
    if (!input.is_contiguous()) input = input.clone();
    detail::write_result(detail::operation, target, {input}, 4,
                         [&](const AnyView& result) { detail::launch_transform(matrix, input, result); });
}

void transform_vertices(const Device& device, const Mat4d& matrix, std::span<const float> xyz,
                        std::span<float> xyzw) {
    detail::transform_host(device, matrix, xyz, xyzw);
}

void transform_vertices(const Device& device, const Mat4d& matrix, std::span<const double> xyz,
                        std::span<double> xyzw) {
    detail::transform_host(device, matrix, xyz, xyzw);
}

}  // namespace clave
