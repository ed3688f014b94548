#include "codegen/arrange.hpp"

#include "graph/user_function.hpp"

#include <algorithm>
#include <cstdlib>

namespace clave::detail {

AxisList moving_axes(const Shape& shape) {
    AxisList axes;
    for (int axis = 0; axis < shape.rank(); ++axis) {
        if (shape.begin()[axis] > 1) axes.push_back(axis);
    }
    return axes;
}

void sort_by_stream(AxisList& axes, const Stream& stream) {
    axes.sort_by([&](int axis) { return std::abs(stream.strides[axis]); });
}

int arrange_axes(Body& body, std::span<const AxisList> groups) {
    const Shape& shape = body.shape;
    constexpr std::uint8_t no_axis = Shape::max_rank;  // whose stride is 0
    std::array<std::uint8_t, most_axes> innermost{};   // of each merged run
    std::size_t rank = 0;
    int first_rank = 0;
    for (const AxisList& group : groups) {
        const std::size_t start = rank;
        for (const std::uint8_t axis : group) {
            const std::uint64_t extent = shape.begin()[axis];
            const bool merges =
                rank > start && std::all_of(body.streams.begin(), body.streams.end(), [&](const Stream& s) {
                    return s.strides[innermost[rank - 1]] ==
                           s.strides[axis] * static_cast<std::int64_t>(extent);
                });
            if (!merges) body.extents[rank++] = 1;
            body.extents[rank - 1] *= extent;
            innermost[rank - 1] = axis;
        }
        if (rank == start) {
            body.extents[rank] = 1;
            innermost[rank++] = no_axis;
        }
        if (start == 0) first_rank = static_cast<int>(rank);
    }
    for (Stream& stream : body.streams) {
        const auto strides = stream.strides;
        for (std::size_t i = 0; i < rank; ++i) stream.strides[i] = strides[innermost[i]];
    }
    body.rank = static_cast<int>(rank);
    body.count = shape.size();
    return first_rank;
}

void walk_along(Body& body, int axis) {
    body.vector_axis = axis;
    for (Stream& stream : body.streams) {
        // One item takes the usual kernel rather than one of its own.
        const std::int64_t stride = body.extents[axis] == 1 ? 1 : stream.strides[axis];
        stream.walk = stride == 1 ? Walk::unit : (stride == 0 ? Walk::fixed : Walk::strided);
    }
}

void find_short_strides(Body& body) {
    if (body.gpu_shape || body.lanes < 4 || body.count < least_for_a_form) return;
    for (Stream& stream : body.streams) {
        const std::int64_t stride = stream.strides[body.vector_axis];
        if (stream.role == Stream::Role::input && stream.walk == Walk::strided && stride >= 2 && stride <= 4)
            stream.period = static_cast<int>(stride);
    }
}

bool is_aligned(const Body& body, const Stream& stream, int lanes) {
    if (!stream.in_memory() || stream.walk != Walk::unit) return true;
    std::int64_t places = stream.offset;
    for (int axis = 0; axis < body.rank; ++axis)
        places |= axis == body.vector_axis ? 0 : stream.strides[axis];
    return (places & (lanes - 1)) == 0;
}

int widest_lanes(const Body& body, std::uint64_t vector_bytes) {
    std::uint64_t widest = 1;
    for (const Stream& stream : body.streams) {
        if (stream.in_memory()) widest = std::max<std::uint64_t>(widest, stream.dtype.size());
    }
    std::uint64_t most = 16;
    for (const Step& step : body.steps) {
        if (!step.dtype.is_number() || (step.map() != nullptr && !step.map()->vectorizes)) return 1;
        // A GPU has no vector arithmetic, so lanes that save no load only make its code longer.
        if (body.gpu_shape && step.is_costly()) most = 4;
    }
    return static_cast<int>(std::clamp<std::uint64_t>(vector_bytes / widest, 1, most));
}

void add_to_key(const Body& body, std::string& key) {
    add_bytes(key, body.rank, body.vector_axis, body.lanes, body.rank > 1 && body.has_narrow_index(),
              body.steps.size(), body.results.size());
    for (const std::uint8_t result : body.results) key += static_cast<char>(result);
    const MapFunction* table = map_functions().data();
    for (const Step& step : body.steps) {
        const std::size_t size = step.dtype.size();
        add_bytes(key, step.kind, step.dtype.is_number() ? step.dtype.scalar() : ScalarType::structure,
                  step.map() != nullptr ? step.map() - table : 0, step.operands[0], step.operands[1],
                  step.operands[2]);
        if (!step.dtype.is_number()) add_bytes(key, size, size >> 8, size >> 16, size >> 24);
        if (step.function() != nullptr) key += step.function()->id;
        for (std::size_t i = 3; i < step.arity; ++i) add_bytes(key, step.operands[i]);
    }
    for (const Stream& stream : body.streams) add_bytes(key, stream.role, stream.walk, stream.period);
}

}  // namespace clave::detail
