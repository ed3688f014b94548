#include "codegen/arrange.hpp"

#include "graph/user_function.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace clave::detail {

void sort_by_stream(AxisList& axes, const Stream& stream) {
    axes.sort_by([&](int axis) { return std::abs(stream.strides[axis]); });
}

Stream leading_stream(const Body& body) {
    const Stream* leader = nullptr;
    std::uint64_t most = 0;
    for (const Stream& stream : body.streams) {
        const std::uint64_t bytes = stream.in_memory() ? stream.items * stream.dtype.size() : 0;
        if (bytes > most) leader = &stream;
        most = std::max(most, bytes);
    }
    return leader != nullptr ? body.as_walked(*leader) : Stream();
}

bool is_nearer(const Stream& stream, int axis, int other) {
    return stream.in_memory() && stream.strides[axis] != 0 &&
           (stream.strides[other] == 0 || std::abs(stream.strides[axis]) < std::abs(stream.strides[other]));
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
        const auto strides = std::exchange(stream.strides, {});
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
        if (stream.role == Stream::Role::input && !stream.is_table() && stream.walk == Walk::strided &&
            stride >= 2 && stride <= 4)
            stream.period = static_cast<int>(stride);
    }
}

bool is_aligned(const Body& body, const Stream& stream, int lanes) {
    if (!stream.in_memory() || stream.walk != Walk::unit) return true;
    std::int64_t places = stream.offset | stream.inner_stride;
    for (int axis = 0; axis < body.rank; ++axis)
        places |= axis == body.vector_axis ? 0 : stream.strides[axis];
    for (const IndexedAxis& axis : stream.indexed.span()) places |= axis.stride;
    return (places & (lanes - 1)) == 0;
}

int widest_lanes(const Body& body, std::uint64_t vector_bytes) {
    std::uint64_t widest = 1;
    // A lookup's read waits for its index's, so it needs full vectors in flight even where that is wider.
    const bool has_lookups = body.has_lookups();
    for (const Stream& stream : body.streams) {
        const bool may_be_index = has_lookups && stream.role == Stream::Role::input && !stream.is_table();
        if (stream.in_memory())
            widest = std::max<std::uint64_t>(widest, stream.dtype.size() / (may_be_index ? 2 : 1));
    }
    constexpr std::uint64_t most_complex_lanes = 8;  // each takes two of OpenCL's 16
    const bool has_halves = std::ranges::any_of(body.streams, &DType::is_half, &Stream::dtype);
    const std::uint64_t costly_lanes = has_halves ? 8 : 4;
    std::uint64_t most = 16;
    for (const Step& step : body.steps) {
        if (!step.dtype.is_number() || (step.map() != nullptr && !step.map()->vectorizes)) return 1;
        // A GPU has no vector arithmetic, so lanes that save no load only make its code longer.
        if (body.gpu_shape && step.is_costly()) most = std::min(most, costly_lanes);
        if (step.dtype.is_complex()) most = std::min(most, most_complex_lanes);
    }
    return static_cast<int>(std::clamp<std::uint64_t>(vector_bytes / widest, 1, most));
}

bool has_many_arguments(const Body& body) {
    const auto constants =
        static_cast<std::size_t>(std::ranges::count(body.steps, NodeKind::constant, &Step::kind));
    return body.streams.size() * (2 + body.rank) + constants > 32 || body.has_inner_loops() ||
           body.has_lookups();
}

void share_arguments(Body& body) {
    body.shares_arguments = true;
    for (auto stream = body.streams.begin(); stream != body.streams.end(); ++stream) {
        const auto first = [&](const auto& is_alike) {
            const auto found = std::find_if(body.streams.begin(), stream, is_alike);
            return static_cast<std::int16_t>(found == stream ? -1 : found - body.streams.begin());
        };
        stream->buffer_from = first([&](const Stream& other) {
            return stream->role == Stream::Role::input && other.role == stream->role &&
                   other.buffer == stream->buffer && other.dtype == stream->dtype;
        });
        stream->strides_from = first(
            [&](const Stream& other) { return other.moves_like(*stream) && other.walk == stream->walk; });
    }
}

void add_to_key(const Body& body, std::string& key) {
    const auto add_wide = [&key](std::size_t number) { add_bytes(key, number, number >> 8); };
    const bool is_long = body.steps.size() > 255;
    add_bytes(key, body.rank, body.vector_axis, body.lanes, body.rank > 1 && body.has_narrow_index(),
              body.shares_arguments, body.steps.size(), body.steps.size() >> 8, body.results.size());
    for (const StepId result : body.results) add_wide(result);
    const MapFunction* table = map_functions().data();
    for (const Step& step : body.steps) {
        const std::size_t size = step.dtype.size();
        add_bytes(key, step.kind, step.dtype.is_number() ? step.dtype.scalar() : ScalarType::structure,
                  step.map() != nullptr ? step.map() - table : 0, step.operands[0], step.operands[1],
                  step.operands[2], step.inner_length != 0);
        if (!step.dtype.is_number()) add_bytes(key, size, size >> 8, size >> 16, size >> 24);
        if (step.function() != nullptr) key += step.function()->id;
        for (std::size_t i = is_long ? 0 : 3; i < step.arity; ++i) add_wide(step.operands[i]);
        if (step.inner_length != 0) add_wide(step.inner_length);
        if (step.kind == NodeKind::reduce && step.arity != 0) add_to_key(step.reducer(), key);
    }
    for (const Stream& stream : body.streams) {
        add_bytes(key, stream.role, stream.walk, stream.period);
        if (stream.is_table()) add_bytes(key, stream.indexed.reach() <= INT32_MAX);
        if (!body.shares_arguments) continue;
        add_bytes(key, stream.buffer_from, stream.strides_from);
        body.for_strides(stream, [&key](int /*axis*/, std::int64_t stride) {
            add_bytes(key, stride == 0 || stride == 1 ? stride : 2);
        });
    }
}

void add_to_key(const Reducer& reducer, std::string& key) {
    add_bytes(key, reducer.kind, reducer.result.scalar(), reducer.keeps_order,
              reducer.operation != nullptr ? reducer.operation - map_functions().data() + 1 : 0);
    if (reducer.function) key += reducer.function->id;
}

}  // namespace clave::detail
