// The vertex stage on arrays that are on a device.

#include <clave/geometry.hpp>

#include "evaluate/evaluate.hpp"
#include "ops/checks.hpp"
#include "ops/geometry/stage.hpp"
#include "ops/invocation.hpp"
#include "ops/operands.hpp"

namespace clave {
namespace detail {
namespace {

struct MeshSize {
    DType dtype;  ///< of one number
    std::uint64_t count;
    std::uint64_t width;
};

bool is_vertex_vector(DType dtype) { return dtype.lanes() == 3 || dtype.lanes() == 4; }

/// Vectors as rows of four numbers, which is also the room that three lanes take.
AnyView numbers_of(AnyView view) {
    if (!is_vertex_vector(view.dtype())) return view;
    Layout& layout = Access::layout(view);
    std::vector<std::uint64_t> extents(layout.shape.begin(), layout.shape.end());
    extents.push_back(4);
    layout.shape = Shape(extents);
    for (std::int64_t& stride : layout.strides) stride *= 4;
    layout.strides[extents.size() - 1] = 1;
    layout.offset *= 4;
    Access::dtype(view) = view.dtype().scalar();
    return view;
}

MeshSize checked_size(const VertexStage& stage, const AnyExpr& vertices) {
    const std::string_view operation = name_of(stage);
    const Shape& shape = node_of(vertices, operation)->shape();
    const DType item = vertices.dtype();
    const DType dtype = item.scalar();
    if (!dtype.is_float() || dtype.is_half() || !(item.is_number() || is_vertex_vector(item))) {
        fail("{}: the vertices are {}, and must be float32 or float64, or vectors of 3 or 4 of them",
             operation, item);
    }
    context_of(vertices.device(), operation).require_support(operation, dtype);
    if (!item.is_number()) {
        if (shape.rank() == 1) return {dtype, shape[0], static_cast<std::uint64_t>(item.lanes())};
        fail("{}: the vertices are {} of shape {}, and vectors must have shape (n,)", operation, item, shape);
    }
    if (shape.rank() == 1 && shape[0] % 3 == 0) return {dtype, shape[0] / 3, 3};
    if (shape.rank() == 2 && (shape[1] == 3 || shape[1] == 4)) return {dtype, shape[0], shape[1]};
    fail("{}: the vertices have shape {}, and must be (n, 3), (n, 4) or 3n numbers in a row", operation,
         shape);
}

/// The shape with one item for each result, or with a row of `width` for each.
Shape result_shape(const VertexStage& stage, std::uint64_t count, auto... width) {
    return stage.is_many ? Shape(matrix_count(stage), count, width...) : Shape(count, width...);
}

/// Whether an output has that shape, or the same with its leading axes run together.
bool fits(const Shape& given, const VertexStage& stage, std::uint64_t count, auto... width) {
    const Shape whole = result_shape(stage, count, width...);
    return given == whole || given == Shape(matrix_count(stage) * count, width...) ||
           given == Shape(whole.size());
}

std::uint64_t checked_width(const VertexStage& stage, const MeshSize& mesh, const AnyView& result) {
    const Shape& shape = result.shape();
    if (is_vertex_vector(result.dtype())) {
        if (fits(shape, stage, mesh.count)) return 4;
    } else {
        for (const std::uint64_t width : {4, 3}) {
            if (fits(shape, stage, mesh.count, width)) return width;
        }
    }
    fail("{}: {} give shape {} or {}, but the output is {} of shape {}", name_of(stage),
         describe_mesh(stage, mesh.count), result_shape(stage, mesh.count, 4),
         result_shape(stage, mesh.count, 3), result.dtype(), shape);
}

void check_flags(const VertexStage& stage, const MeshSize& mesh, const AnyView& screen,
                 const AnyView& flags) {
    const std::string_view operation = name_of(stage);
    if (flags.dtype() != ScalarType::uint8 || !fits(flags.shape(), stage, mesh.count)) {
        fail("{}: {} give uint8 flags of shape {}, but that output is {} of shape {}", operation,
             describe_mesh(stage, mesh.count), result_shape(stage, mesh.count), flags.dtype(), flags.shape());
    }
    require_fit(operation, flags, screen.device(), ScalarType::uint8);
    if (screen.is_contiguous() && flags.is_contiguous() && may_overlap(screen, flags)) {
        fail("{}: the coordinates and the flags overlap", operation);
    }
}

}  // namespace

std::pair<AnyArray, AnyArray> VertexStage::run(const AnyExpr& vertices) const {
    const MeshSize mesh = checked_size(*this, vertices);
    const Device device = vertices.device();
    AnyArray result =
        AnyArray::uninitialized(device, mesh.dtype, result_shape(*this, mesh.count, kind == normals ? 3 : 4));
    AnyArray flags;
    if (kind == project)
        flags = AnyArray::uninitialized(device, ScalarType::uint8, result_shape(*this, mesh.count));
    const PrivateWrite private_write;
    run(vertices, result, flags);
    return {std::move(result), std::move(flags)};
}

void VertexStage::run(AnyExpr vertices, const AnyView& result, const AnyView& flags) const {
    const std::string_view operation = name_of(*this);
    const MeshSize size = checked_size(*this, vertices);
    const std::uint64_t width = checked_width(*this, size, result);
    if (kind == project) check_flags(*this, size, result, flags);
    const Device device = vertices.device();
    StageKernel kernel(*this, device, size.dtype, width, result.dtype().lanes() == 3,
                       matrix_count(*this) * size.count);

    std::vector<AnyView> targets{numbers_of(result)};
    require_fit(operation, targets[0], device, size.dtype);
    if (kind == project) targets.push_back(flags);

    const auto launch = [&](auto operands, auto results) {
        // Rows may lie at any stride, but a vertex's own numbers must be neighbours.
        AnyView input = view_of(operands[0], operation);
        const int rank = input.shape().rank();
        if (Access::layout(input).strides[rank - 1] != 1) input = input.clone();
        const std::int64_t stride = rank == 1 ? 3 : Access::layout(input).strides[0];
        kernel.launch({input, size.count, kind == normals ? 3 : size.width, stride}, results[0],
                      results.back());
    };
    Invocation stage{{.name = operation, .results = {}, .run = launch, .writes_in_place = true},
                     {numbers_of(view_of(vertices, operation))}};
    for (const AnyView& target : targets) stage.call.results.push_back({target.dtype(), target.shape()});
    vertices = {};
    if (result.size() != 0) kernel.select(0, matrix_count(*this));
    const StepwiseWrite stepwise;
    std::move(stage).run_into(targets);
}

}  // namespace detail

AnyArray transform_vertices(const Mat4d& matrix, const AnyExpr& vertices) {
    return detail::VertexStage(detail::VertexStage::transform, matrix).run(vertices).first;
}

void transform_vertices(const Mat4d& matrix, AnyExpr vertices, const Out<AnyView>& result) {
    detail::VertexStage(detail::VertexStage::transform, matrix).run(std::move(vertices), result.target);
}

}  // namespace clave
