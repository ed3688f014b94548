#include "schedule/body.hpp"

#include "core/layout.hpp"

#include <algorithm>
#include <utility>

namespace clave::detail {

AxisList moving_axes(const Shape& shape) {
    AxisList axes;
    for (int axis = 0; axis < shape.rank(); ++axis) {
        if (shape.begin()[axis] > 1) axes.push_back(axis);
    }
    return axes;
}

void Stream::move_axes(const AxisList& from, const AxisList& to) {
    const auto old = std::exchange(strides, {});
    for (std::size_t i = 0; i < from.size; ++i) strides[to.axes[i]] = old[from.axes[i]];
}

Layout Stream::layout(const Shape& shape) const {
    Layout result{shape, {}, offset};
    std::copy_n(strides.begin(), Shape::max_rank, result.strides);
    return result;
}

Stream make_stream(Stream::Role role, DType dtype, int buffer, const Layout& layout, const Shape& shape) {
    const Layout spread = broadcast_layout(layout, shape);
    Stream stream{role, dtype, buffer, nullptr, distinct_items(layout), spread.offset};
    std::copy_n(spread.strides, Shape::max_rank, stream.strides.begin());
    stream.is_dense = role == Stream::Role::output && is_dense(layout);
    return stream;
}

StepId Body::read(const Stream& stream) {
    const NodeKind kind = stream.in_memory() ? NodeKind::input : NodeKind::position;
    for (std::size_t i = 0; i < steps.size(); ++i) {
        if (steps[i].kind == kind && streams[steps[i].operands[0]].is_same(stream))
            return static_cast<StepId>(i);
    }
    steps.push_back(
        {kind, stream.dtype, nullptr, 0, {static_cast<StepId>(streams.size())}, stream.inner_length});
    streams.push_back(stream);
    return static_cast<StepId>(steps.size() - 1);
}

bool Body::is_costly() const { return std::ranges::any_of(steps, &Step::is_costly); }

bool Body::has_inner_loops() const { return std::ranges::any_of(steps, &Step::is_inner_reduction); }

std::uint32_t Body::work() const {
    std::uint32_t total = 0;
    for (const Step& step : steps) total += work_of(step.kind, step.node) * turns_in_code(step.inner_length);
    return total;
}

std::uint64_t Body::input_items() const {
    std::uint64_t most = 0;
    for (const Stream& stream : streams)
        most = std::max(most, stream.role == Stream::Role::input ? stream.items : 0);
    return most;
}

bool Body::has_lookups() const { return std::ranges::any_of(streams, &Stream::is_table); }

bool Body::may_fault() const { return std::ranges::any_of(steps, &Step::may_fault); }

std::vector<bool> Body::steps_that_read(const std::function<bool(const Stream&)>& holds) const {
    std::vector<bool> found;
    for (const Step& step : steps) {
        found.push_back(step.reads()
                            ? holds(streams[step.operands[0]])
                            : std::ranges::any_of(step.inputs(), [&](StepId id) { return found[id]; }));
    }
    return found;
}

Stream Body::as_walked(const Stream& stream) const {
    Stream walked = stream;
    if (!stream.is_table()) return walked;
    const Step& lookup = *std::ranges::find_if(steps, [&](const Step& step) {
        return step.kind == NodeKind::lookup && &streams[steps[step.operands[0]].operands[0]] == &stream;
    });
    for (int axis = 0; axis < most_axes; ++axis) {
        const auto moves = steps_that_read([axis](const Stream& each) { return each.strides[axis] != 0; });
        for (std::size_t i = 0; i < stream.indexed.size; ++i)
            walked.strides[axis] += moves[lookup.operands[i + 1]] ? stream.indexed.axes[i].stride : 0;
    }
    return walked;
}

}  // namespace clave::detail
