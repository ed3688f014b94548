// The vertex stage from host memory to host memory, through the pipeline.

#include <clave/geometry.hpp>

#include "array/pipeline.hpp"
#include "core/fail.hpp"
#include "ops/geometry/stage.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

namespace clave {
namespace detail {
namespace {

/// Packing this many vertices on the host costs about as much as a second trip to the device.
constexpr std::uint64_t few_vertices = 4096;
/// Beyond this stride, sending the gaps to a device with its own memory costs more than packing.
constexpr std::uint64_t widest_sent_stride = 128;

std::size_t vertex_bytes(const HostVertices& vertices) {
    return vertices.width * DType(vertices.type).size();
}

bool is_packed(const HostVertices& vertices) { return vertices.stride == vertex_bytes(vertices); }

/// Whether every number is where a kernel can load it.
bool is_aligned(const HostVertices& vertices) {
    return (reinterpret_cast<std::uintptr_t>(vertices.data) | vertices.stride) %
               DType(vertices.type).size() ==
           0;
}

HostVertices part(HostVertices vertices, std::uint64_t first, std::uint64_t count) {
    vertices.data = static_cast<const std::byte*>(vertices.data) + first * vertices.stride;
    vertices.count = count;
    return vertices;
}

ByteRange addresses(const HostVertices& vertices) {
    const auto begin = reinterpret_cast<std::uintptr_t>(vertices.data);
    return {begin, begin + (vertices.count - 1) * vertices.stride + vertex_bytes(vertices)};
}

template <std::size_t Bytes>
void copy_each(const HostVertices& vertices, std::byte* to) {
    const auto* from = static_cast<const std::byte*>(vertices.data);
    const std::size_t stride = vertices.stride;
    for (std::size_t i = 0, count = vertices.count; i < count; ++i) {
        std::memcpy(to + i * Bytes, from + i * stride, Bytes);
    }
}

/// A copy without gaps, which `room` owns.
HostVertices packed_copy(HostVertices vertices, std::vector<std::byte>& room) {
    const std::size_t bytes = vertex_bytes(vertices);
    room.resize(vertices.count * bytes);
    switch (bytes) {
        case 12: copy_each<12>(vertices, room.data()); break;
        case 16: copy_each<16>(vertices, room.data()); break;
        case 24: copy_each<24>(vertices, room.data()); break;
        default: copy_each<32>(vertices, room.data());
    }
    vertices.data = room.data();
    vertices.stride = bytes;
    return vertices;
}

/// Flat numbers as whole vertices.
HostVertices grouped(const HostVertices& numbers, std::size_t width) {
    return {numbers.data, numbers.type, width, numbers.count / width, numbers.stride * width};
}

HostVertices checked_output(const VertexStage& stage, const HostVertices& input, const HostVertices& output,
                            std::uint64_t results) {
    if (output.type != input.type) {
        fail("{}: the result is {}, but the output is {}", name_of(stage), DType(input.type),
             DType(output.type));
    }
    if (output.width != 1) {
        if (output.count == results) return output;
        fail("{}: {} give {} results, but the output has {}", name_of(stage),
             describe_mesh(stage, input.count), results, output.count);
    }
    for (const std::size_t width : {4, 3}) {
        if (output.count == width * results) return grouped(output, width);
    }
    fail("{}: {} give {} numbers, or {} without w, but the output has {}", name_of(stage),
         describe_mesh(stage, input.count), 4 * results, 3 * results, output.count);
}

/// A checked call with at least one result.
struct HostCall {
    const VertexStage& stage;
    const Device& device;
    StageKernel& kernel;
    HostVertices output;
    std::span<std::uint8_t> flags;

    /// Pipes the `count` results from `first`, with any input. `work` gets the chunks of output, flags and
    /// input.
    void pipe(std::uint64_t first, std::uint64_t count, const HostRange* input, const auto& work) const {
        HostRange ranges[3] = {{part(output, first, count).data, output.type, {count, output.width}, true}};
        std::size_t used = 1;
        if (!flags.empty()) ranges[used++] = {&flags[first], ScalarType::uint8, count, true};
        if (input != nullptr) ranges[used++] = *input;
        run_pipeline(name_of(stage), device, std::span(ranges, used), PipedWork::plain_kernels,
                     [&](std::span<const AnyView> chunks, std::uint64_t skipped) {
                         work(chunks[0], chunks[flags.empty() ? 0 : 1], chunks.back(), skipped);
                     });
    }

    /// Sends whole rows, gaps included, and puts their results at `first`.
    void pipe_rows(const HostVertices& rows, std::uint64_t first) const {
        const auto stride = static_cast<std::int64_t>(rows.stride / DType(rows.type).size());
        const HostRange input{rows.data, rows.type, {rows.count, stride}};
        pipe(first, rows.count, &input,
             [&](const AnyView& to, const AnyView& to_flags, const AnyView& from, std::uint64_t /*skipped*/) {
                 kernel.launch({from, from.shape()[0], rows.width, stride}, to, to_flags);
             });
    }

    /// Sends the mesh along with each matrix's results.
    void stream_mesh(HostVertices mesh) const {
        const std::uint64_t copies = matrix_count(stage);
        const auto flags_at = reinterpret_cast<std::uintptr_t>(flags.data());
        const bool spoilt = copies > 1 && (addresses(mesh).overlaps(addresses(output)) ||
                                           addresses(mesh).overlaps({flags_at, flags_at + flags.size()}));
        const bool wasteful = mesh.stride > widest_sent_stride && !device.info().unified_memory;
        std::vector<std::byte> room;
        if (spoilt || wasteful || !is_aligned(mesh) || (!is_packed(mesh) && mesh.count <= few_vertices)) {
            mesh = packed_copy(mesh, room);
        }
        // The gap after the last vertex may not be there, so that vertex goes by itself.
        const std::uint64_t whole = is_packed(mesh) ? mesh.count : mesh.count - 1;
        std::vector<std::byte> last_room;
        const HostVertices last = packed_copy(part(mesh, whole, mesh.count - whole), last_room);
        for (std::uint64_t copy = 0; copy < copies; ++copy) {
            kernel.select(copy, 1);
            pipe_rows(part(mesh, 0, whole), copy * mesh.count);
            if (last.count != 0) pipe_rows(last, copy * mesh.count + whole);
        }
    }

    /// Sends the mesh once, and the matrices in batches of at most `batch`.
    void keep_mesh(HostVertices mesh, std::uint64_t batch) const {
        std::vector<std::byte> room;
        if (!is_packed(mesh)) mesh = packed_copy(mesh, room);
        const AnyView kept = AnyArray::uninitialized(device, mesh.type, mesh.count * mesh.width);
        kept.copy_from({static_cast<const std::byte*>(mesh.data), mesh.count * mesh.stride});
        const std::uint64_t copies = matrix_count(stage);
        for (std::uint64_t first = 0; first < copies; first += batch) {
            // A batch of one would launch as a single matrix, so the last reaches back instead.
            first = std::min(first, copies - 2);
            const std::uint64_t count = std::min(batch, copies - first);
            kernel.select(first, count);
            pipe(first * mesh.count, count * mesh.count, nullptr,
                 [&](const AnyView& to, const AnyView& to_flags, const AnyView& /*from*/,
                     std::uint64_t skipped) {
                     kernel.launch({kept, mesh.count, mesh.width, static_cast<std::int64_t>(mesh.width)}, to,
                                   to_flags, skipped);
                 });
        }
    }
};

}  // namespace

HostVertices strided_vertices(const void* first, ScalarType type, Index count, Index stride, Index width) {
    if (width.value() != 3 && width.value() != 4) {
        fail("Interleaved: a vertex has 3 or 4 numbers, not {}", width.value());
    }
    const auto bytes = width.value() * static_cast<std::int64_t>(DType(type).size());
    if (stride.value() < bytes) {
        fail("Interleaved: the stride is {} bytes, but {} numbers of {} take {}", stride.value(),
             width.value(), DType(type), bytes);
    }
    if (count.value() < 0 || count.value() > INT64_MAX / stride.value()) {
        fail("Interleaved: there cannot be {} vertices of {} bytes", count.value(), stride.value());
    }
    if (first == nullptr && count.value() != 0) {
        fail("Interleaved: the pointer to {} vertices is null", count.value());
    }
    return {first, type, static_cast<std::size_t>(width.value()), static_cast<std::size_t>(count.value()),
            static_cast<std::size_t>(stride.value())};
}

void VertexStage::run_on_host(const Device& device, HostVertices input, const HostVertices& output,
                              std::span<std::uint8_t> flags) const {
    const std::string_view operation = name_of(*this);
    Context& context = context_of(device, operation);
    context.pinned().await_copies(context.queue());
    if (input.width == 1) {
        if (input.count % 3 != 0) {
            fail("{}: the input has {} numbers, which is not 3 for each vertex", operation, input.count);
        }
        input = grouped(input, 3);
    }
    if (kind == normals) input.width = 3;
    const std::uint64_t copies = matrix_count(*this);
    const std::uint64_t results = Shape(copies, input.count).size();
    const HostVertices rows = checked_output(*this, input, output, results);
    if (kind == project && flags.size() != results) {
        fail("{}: {} give {} flags, but that output has {}", operation, describe_mesh(*this, input.count),
             results, flags.size());
    }
    StageKernel kernel(*this, device, input.type, rows.width, rows.lacks_w, results);
    if (results == 0) return;
    const auto flags_at = reinterpret_cast<std::uintptr_t>(flags.data());
    if (addresses(rows).overlaps({flags_at, flags_at + flags.size()})) {
        fail("{}: the coordinates and the flags overlap", operation);
    }

    const HostCall call{*this, device, kernel, rows, flags};
    // What stays on the device must leave room for the pipeline's chunks.
    const std::uint64_t spare = device.info().max_allocation / 4;
    if (copies > 1 && input.count * vertex_bytes(input) <= spare) {
        call.keep_mesh(input, std::max<std::uint64_t>(2, spare / sizeof(Mat4d)));
    } else {
        call.stream_mesh(input);
    }
}

}  // namespace detail

void transform_vertices(const Device& device, const Mat4d& matrix, std::span<const float> xyz,
                        std::span<float> result) {
    detail::VertexStage(detail::VertexStage::transform, matrix).run(device, xyz, result);
}

void transform_vertices(const Device& device, const Mat4d& matrix, std::span<const double> xyz,
                        std::span<double> result) {
    detail::VertexStage(detail::VertexStage::transform, matrix).run(device, xyz, result);
}

}  // namespace clave
