#include "expr/plan.hpp"

#include "core/layout.hpp"

#include <algorithm>
#include <cstdlib>

namespace clave::detail {
namespace {

Stream make_stream(const Node* node, DType dtype, const Layout& layout, const Shape& shape) {
    const Layout spread = broadcast_layout(layout, shape);
    Stream stream{node, dtype, Walk::unit, spread.offset, {}};
    std::copy_n(spread.strides, Shape::max_rank, stream.strides.begin());
    return stream;
}

bool same_items(const Node& a, const Node& b) {
    return a.kind == NodeKind::input && a.storage == b.storage && a.stale == b.stale && a.dtype == b.dtype &&
           a.layout.offset == b.layout.offset && a.shape() == b.shape() &&
           std::equal(a.layout.strides, a.layout.strides + a.shape().rank(), b.layout.strides);
}

/// Adds a node after its operands, once however often it is reached. `fits_one_kernel` bounds the depth.
std::uint8_t add_step(Plan& plan, const Node& node, const Shape& shape) {
    for (std::size_t i = 0; i < plan.steps.size(); ++i) {
        if (plan.steps[i].node == &node || same_items(node, *plan.steps[i].node)) {
            return static_cast<std::uint8_t>(i);
        }
    }
    Step step{&node};
    for (std::size_t i = 0; i < most_operands && node.operands[i]; ++i) {
        step.operands[i] = add_step(plan, *node.operands[i], shape);
    }
    if (node.kind == NodeKind::input || node.kind == NodeKind::position) {
        step.operands[0] = static_cast<std::uint8_t>(plan.streams.size());
        plan.streams.push_back(make_stream(&node, node.dtype, node.layout, shape));
    }
    plan.steps.push_back(step);
    return static_cast<std::uint8_t>(plan.steps.size() - 1);
}

/// Orders the axes as the output lies in memory, drops those of one item, and merges where it can.
void simplify_axes(Plan& plan, const Shape& shape) {
    const auto distance = [&](std::size_t axis) { return std::abs(plan.streams[0].strides[axis]); };
    std::array<std::size_t, Shape::max_rank> order{};
    std::size_t kept = 0;
    for (std::size_t axis = 0; axis < static_cast<std::size_t>(shape.rank()); ++axis) {
        if (shape.begin()[axis] == 1) continue;
        std::size_t place = kept++;
        for (; place > 0 && distance(order[place - 1]) < distance(axis); --place)
            order[place] = order[place - 1];
        order[place] = axis;
    }

    std::array<std::size_t, Shape::max_rank> innermost{};  // of each merged group
    std::size_t rank = 0;
    for (const std::size_t axis : std::span(order.data(), kept)) {
        const std::uint64_t extent = shape.begin()[axis];
        const bool merges =
            rank > 0 && std::all_of(plan.streams.begin(), plan.streams.end(), [&](const Stream& s) {
                return s.strides[innermost[rank - 1]] == s.strides[axis] * static_cast<std::int64_t>(extent);
            });
        if (!merges) plan.extents[rank++] = 1;
        plan.extents[rank - 1] *= extent;
        innermost[rank - 1] = axis;
    }

    for (Stream& stream : plan.streams) {
        const auto strides = stream.strides;
        for (std::size_t i = 0; i < rank; ++i) stream.strides[i] = strides[innermost[i]];
        const std::int64_t inner = rank == 0 ? 1 : stream.strides[rank - 1];
        stream.walk = inner == 1 ? Walk::unit : (inner == 0 ? Walk::fixed : Walk::strided);
    }
    if (rank == 0) plan.extents[rank++] = 1;
    plan.rank = static_cast<int>(rank);
}

/// A GPU moves a vector in one instruction only when it is aligned; the CPU shape aligns as it goes.
bool is_aligned(const Plan& plan, int lanes) {
    const auto inner = static_cast<std::size_t>(plan.rank - 1);
    if (inner > 0 && plan.extents[inner] % static_cast<std::uint64_t>(lanes) != 0) return false;
    const auto divides = [lanes](std::int64_t items) { return items % lanes == 0; };
    return std::all_of(plan.streams.begin(), plan.streams.end(), [&](const Stream& stream) {
        return !stream.in_memory() || stream.walk == Walk::fixed ||
               (divides(stream.offset) &&
                std::all_of(stream.strides.data(), stream.strides.data() + inner, divides));
    });
}

int choose_lanes(const Plan& plan, const Tuning& tuning) {
    std::uint64_t widest = 1;
    for (const Stream& stream : plan.streams) {
        if (stream.walk == Walk::strided || !stream.dtype.is_number()) return 1;
        if (stream.in_memory()) widest = std::max<std::uint64_t>(widest, stream.dtype.size());
    }
    for (const Step& step : plan.steps) {
        if (step.node->operation != nullptr && !step.node->operation->vectorizes) return 1;
    }
    const auto lanes =
        static_cast<int>(std::clamp<std::uint64_t>(tuning.elementwise.vector_bytes / widest, 1, 16));
    return !plan.gpu_shape || is_aligned(plan, lanes) ? lanes : 1;
}

}  // namespace

Plan make_plan(const Node& root, const Layout& output, const Storage* storage, const Tuning& tuning) {
    Plan plan;
    plan.steps.reserve(root.nodes);
    plan.streams.reserve(root.leaves + 1);
    plan.streams.push_back(make_stream(nullptr, root.dtype, output, output.shape));
    add_step(plan, root, output.shape);
    simplify_axes(plan, output.shape);

    plan.count = output.shape.size();
    plan.gpu_shape = tuning.gpu_shape;
    plan.per_group = tuning.elementwise.per_group;
    plan.lanes = choose_lanes(plan, tuning);
    // In place, the line is in the cache already and there is no read to spare.
    const bool in_place =
        std::any_of(plan.streams.begin() + 1, plan.streams.end(),
                    [&](const Stream& stream) { return stream.node->storage.get() == storage; });
    plan.bypasses_cache = !plan.gpu_shape && plan.lanes > 1 && !in_place &&
                          plan.count * root.dtype.size() >= tuning.stream_from_bytes;
    return plan;
}

std::string Plan::key() const {
    std::string key;
    key.reserve(16 + 6 * steps.size() + streams.size());
    const auto add = [&key](auto... values) { (key.push_back(static_cast<char>(values)), ...); };
    const std::size_t item_size = streams[0].dtype.size();
    add('e', rank, lanes, bypasses_cache, has_narrow_index(), steps.size());
    add(item_size, item_size >> 8, item_size >> 16, item_size >> 24);
    for (const Step& step : steps) {
        const Node& node = *step.node;
        add(node.kind, node.dtype.is_number() ? node.dtype.scalar() : ScalarType::structure,
            node.operation != nullptr ? node.operation - operations().data() : 0, step.operands[0],
            step.operands[1], step.operands[2]);
    }
    for (const Stream& stream : streams) add(stream.walk);
    return key;
}

}  // namespace clave::detail
