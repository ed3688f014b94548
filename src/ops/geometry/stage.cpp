// Turns a stage's arguments into a kernel's, and launches it.

#include "ops/geometry/stage.hpp"

#include "core/embedded.hpp"
#include "core/math.hpp"
#include "ops/geometry/inverse.hpp"
#include "ops/geometry/tuning.hpp"
#include "ops/operands.hpp"
#include "runtime/settings.hpp"
#include "types/types.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace clave::detail {
namespace {

template <std::size_t Count>
void append(std::vector<std::byte>& bytes, DType dtype, const double (&numbers)[Count]) {
    float narrow[Count];
    std::copy_n(numbers, Count, narrow);
    const auto* first = dtype == ScalarType::float32 ? reinterpret_cast<const std::byte*>(narrow)
                                                     : reinterpret_cast<const std::byte*>(numbers);
    bytes.insert(bytes.end(), first, first + Count * dtype.size());
}

Mat4d matrix_at(const VertexStage& stage, std::uint64_t index) {
    if (!stage.is_many) return stage.one;
    return stage.is_single_precision ? Mat4d(stage.floats[index]) : stage.doubles[index];
}

/// The inverse transpose, amid zeros. Only its direction matters, so it is scaled to suit any number type.
Mat4d normal_matrix(const VertexStage& stage, std::uint64_t index) {
    const Mat4d matrix = matrix_at(stage, index);
    const auto inverse =
        invert<3>(matrix, stage.is_single_precision ? std::numeric_limits<float>::epsilon()
                                                    : std::numeric_limits<double>::epsilon());
    if (!inverse) {
        fail("{}: the upper-left 3x3 of {} is singular or not finite: {}", name_of(stage),
             stage.is_many ? fmt::format("matrix {}", index) : "the matrix",
             stage.is_single_precision ? rows_text(Mat4(matrix), 3) : rows_text(matrix, 3));
    }
    double largest = 0;
    for (int i = 0; i < 9; ++i) largest = std::max(largest, std::abs((*inverse)(i / 3, i % 3)));
    Mat4d result;
    result(3, 3) = 0;
    for (int i = 0; i < 9; ++i) result(i / 3, i % 3) = (*inverse)(i % 3, i / 3) / largest;
    return result;
}

void append_viewport(std::vector<std::byte>& bytes, DType dtype, const VertexStage& stage) {
    const auto [x, y, width, height, min_depth, max_depth] = stage.viewport;
    const double depth = max_depth - min_depth;
    const double numbers[] = {
        width / 2, height / 2, depth / 2, 1, x + width / 2, y + height / 2, min_depth + depth / 2, 0};
    const double limit =
        dtype == ScalarType::float32 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
    if (width == 0 || height == 0 ||
        !std::all_of(numbers, numbers + 8, [&](double number) { return std::abs(number) <= limit; })) {
        fail(
            "{}: the viewport is {} by {} at ({}, {}) with depths {} to {}; it must have an area and be "
            "finite in {}",
            name_of(stage), width, height, x, y, min_depth, max_depth, dtype);
    }
    append(bytes, dtype, numbers);
}

void require_affine(const VertexStage& stage, DType dtype) {
    // The inverse of an affine matrix may have rounding in its corner.
    const double slack = 8 * (stage.is_single_precision || dtype == ScalarType::float32
                                  ? std::numeric_limits<float>::epsilon()
                                  : std::numeric_limits<double>::epsilon());
    for (std::uint64_t index = 0; index < matrix_count(stage); ++index) {
        const Mat4d m = matrix_at(stage, index);
        if (m(3, 0) == 0 && m(3, 1) == 0 && m(3, 2) == 0 && std::abs(m(3, 3) - 1) <= slack) continue;
        fail(
            "transform_vertices: the last row of {} is {:g} {:g} {:g} {:g}, not 0 0 0 1, so the results need "
            "their w, and the output is xyz; give an xyzw output, or use project_vertices, which divides by "
            "w",
            stage.is_many ? fmt::format("matrix {}", index) : "the matrix", m(3, 0), m(3, 1), m(3, 2),
            m(3, 3));
    }
}

}  // namespace

std::string_view name_of(const VertexStage& stage) {
    constexpr std::string_view names[] = {"transform_vertices", "project_vertices", "transform_normals"};
    return names[stage.kind];
}

std::uint64_t matrix_count(const VertexStage& stage) {
    return stage.is_many ? stage.floats.size() + stage.doubles.size() : 1;
}

std::string describe_mesh(const VertexStage& stage, std::uint64_t vertices) {
    return fmt::format("{} {}{}", vertices, stage.kind == VertexStage::normals ? "normals" : "vertices",
                       stage.is_many ? fmt::format(" under {} matrices", matrix_count(stage)) : "");
}

StageKernel::StageKernel(const VertexStage& stage, const Device& device, DType dtype, std::uint64_t width,
                         bool lacks_w, std::uint64_t results)
    : operation_(name_of(stage)),
      kind_(stage.kind),
      device_(device),
      context_(context_of(device, operation_)),
      dtype_(dtype),
      width_(width),
      drops_w_(kind_ == VertexStage::transform && (width == 3 || lacks_w)),
      tuned_(context_.tuned(vertices_tuning::family, results * width)),
      bypass_cache_(!tuned_.tuning.gpu_shape &&
                    results * width * dtype.size() >= tuned_.tuning[settings::stream_from_bytes]) {
    context_.require_support(operation_, dtype);
    if (drops_w_) require_affine(stage, dtype);
    if (kind_ == VertexStage::project) append_viewport(viewport_, dtype, stage);
    matrices_.reserve(matrix_count(stage) * 16 * dtype.size());
    for (std::uint64_t index = 0; index < matrix_count(stage); ++index) {
        const Mat4d matrix =
            kind_ == VertexStage::normals ? normal_matrix(stage, index) : matrix_at(stage, index);
        double columns[16];
        for (int i = 0; i < 16; ++i) columns[i] = matrix(i % 4, i / 4);
        append(matrices_, dtype, columns);
    }
}

void StageKernel::select(std::uint64_t first, std::uint64_t count) {
    const std::uint64_t bytes = 16 * dtype_.size();
    selected_ = std::span(matrices_).subspan(first * bytes, count * bytes);
    if (count == 1) return;
    sent_ = AnyArray::uninitialized(device_, dtype_, 16 * count);
    sent_.copy_from(selected_);
}

void StageKernel::launch(const Mesh& mesh, const AnyView& output, const AnyView& flags,
                         std::uint64_t skipped) const {
    const TuningScope scope(tuned_);
    const Tuning& tuning = tuned_.tuning;
    const bool many = selected_.size() > 16 * dtype_.size();
    const bool packed = mesh.stride == static_cast<std::int64_t>(mesh.width);
    const bool divides = drops_w_ && mesh.width == 4;
    const bool in_place = may_overlap(mesh.view, output);
    // Only these two kinds of store need alignment, so only they are compiled for each offset.
    std::uint64_t skew = width_ == 4 && (bypass_cache_ || tuning.gpu_shape) ? offset_of(output) % 4 : 0;
    if (tuning.gpu_shape) skew = std::min<std::uint64_t>(skew, 1);

    const auto source = [&] {
        return fmt::format(
            "#define REAL {}\n#define WHOLE {}\n#define PER_GROUP {}\n#define PROJECT {:d}\n#define NORMALS "
            "{:d}\n"
            "#define IN_WIDTH {}\n#define OUT_WIDTH {}\n#define PACKED {:d}\n#define MANY {:d}\n"
            "#define IN_PLACE {:d}\n#define BYPASS_CACHE {:d}\n#define SKEW {}\n#define DIVIDE {:d}\n{}{}",
            opencl_name(dtype_.scalar()), dtype_ == ScalarType::float32 ? "int" : "long",
            tuning[vertices_tuning::per_group], kind_ == VertexStage::project, kind_ == VertexStage::normals,
            mesh.width, width_, packed, many, in_place, bypass_cache_, skew, divides,
            embedded("ops/geometry/stage.cl"),
            embedded(tuning.gpu_shape ? "ops/geometry/vertices_gpu.cl" : "ops/geometry/vertices_cpu.cl"));
    };
    const std::string key =
        fmt::format("{} {}{}{}{:d}{:d}{:d}{:d}{}{:d}", operation_, dtype_.size(), mesh.width, width_, packed,
                    many, in_place, bypass_cache_, skew, divides);
    Launch launch(
        context_.builtin(key, "transform", std::cref(source), 0, [this] { return std::string(operation_); }));

    const std::uint64_t count = output.size() / width_;
    launch.arg(count);
    if (many) {
        launch.arg(storage_of(sent_, operation_).buffer(operation_, Use::read)).arg(mesh.count).arg(skipped);
    } else {
        launch.bytes(selected_.data(), selected_.size());
    }
    add_array(launch, mesh.view, Use::read, operation_);
    add_output(launch, output, operation_);
    if (!packed) launch.arg(mesh.stride);
    if (kind_ == VertexStage::project) {
        add_output(launch, flags, operation_).bytes(viewport_.data(), viewport_.size());
    }
    launch.describe([&] {
        const std::uint64_t read = std::min(count, mesh.count) * mesh.width * dtype_.size();
        return Work{std::string(operation_),
                    read + bytes_of(output) + (kind_ == VertexStage::project ? count : 0)};
    });
    launch.run(divide_up(count, tuning[vertices_tuning::per_group]),
               tuning.gpu_shape ? tuning[vertices_tuning::per_group] : 1);
}

}  // namespace clave::detail
