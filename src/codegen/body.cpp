#include "codegen/body.hpp"

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "graph/user_function.hpp"

#include <algorithm>
#include <cstdlib>

namespace clave::detail {
namespace {

bool same_items(const Node& a, const Node& b) {
    return a.kind == NodeKind::input && a.storage == b.storage && a.stale == b.stale && a.dtype == b.dtype &&
           a.layout.offset == b.layout.offset && a.shape() == b.shape() &&
           std::equal(a.layout.strides, a.layout.strides + a.shape().rank(), b.layout.strides);
}

}  // namespace

void AxisList::sort_by(const Stream& stream) {
    // An axis that the stream does not move along counts as the slowest.
    const auto distance = [&](std::uint8_t axis) {
        return static_cast<std::uint64_t>(std::abs(stream.strides[axis]) - 1);
    };
    for (std::size_t i = 1; i < size; ++i) {
        for (std::size_t j = i; j > 0 && distance(axes[j - 1]) < distance(axes[j]); --j)
            std::swap(axes[j - 1], axes[j]);
    }
}

Stream make_stream(const Node* node, DType dtype, const Layout& layout, const Shape& shape) {
    const Layout spread = broadcast_layout(layout, shape);
    Stream stream{node, dtype, Walk::unit, spread.offset, {}};
    std::copy_n(spread.strides, Shape::max_rank, stream.strides.begin());
    return stream;
}

// `fits_one_kernel` bounds the depth.
std::uint8_t add_step(Body& body, const Node& node, const Shape& shape) {
    for (std::size_t i = 0; i < body.steps.size(); ++i) {
        if (body.steps[i].node == &node || same_items(node, *body.steps[i].node))
            return static_cast<std::uint8_t>(i);
    }
    if (node.has_deferred) fail("this operation cannot take an array that is split by rows");
    Step step{&node};
    for (std::size_t i = 0; i < most_operands && node.operands[i]; ++i)
        step.operands[i] = add_step(body, *node.operands[i], shape);
    if (node.kind == NodeKind::input || node.kind == NodeKind::position) {
        step.operands[0] = static_cast<std::uint8_t>(body.streams.size());
        body.streams.push_back(make_stream(&node, node.dtype, node.layout, shape));
    }
    body.steps.push_back(step);
    return static_cast<std::uint8_t>(body.steps.size() - 1);
}

int arrange_axes(Body& body, const Shape& shape, std::span<const AxisList> groups) {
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
        if (stream.in_memory() && stream.walk == Walk::strided && stride >= 2 && stride <= 4)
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
        const Node& node = *step.node;
        if (!node.dtype.is_number() || (node.operation != nullptr && !node.operation->vectorizes)) return 1;
        // A GPU has no vector arithmetic, so lanes that save no load only make its code longer.
        if (body.gpu_shape && node.costly) most = 4;
    }
    return static_cast<int>(std::clamp<std::uint64_t>(vector_bytes / widest, 1, most));
}

void add_to_key(const Body& body, std::string& key) {
    add_bytes(key, body.rank, body.vector_axis, body.lanes, body.rank > 1 && body.has_narrow_index(),
              body.steps.size());
    for (const Step& step : body.steps) {
        const Node& node = *step.node;
        const std::size_t size = node.dtype.size();
        add_bytes(key, node.kind, node.dtype.is_number() ? node.dtype.scalar() : ScalarType::structure,
                  step.operands[0]);
        if (!node.dtype.is_number()) add_bytes(key, size, size >> 8, size >> 16, size >> 24);
        if (node.operation != nullptr) add_bytes(key, node.operation - operations().data());
        if (node.function) key += node.function->id;
        for (std::size_t i = 1; i < most_operands && node.operands[i]; ++i) add_bytes(key, step.operands[i]);
    }
    for (const Stream& stream : body.streams) add_bytes(key, stream.walk, stream.period);
}

}  // namespace clave::detail
