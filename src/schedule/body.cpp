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

const char* Body::fault() const {
    for (const Step& step : steps) {
        if (step.map() != nullptr && step.map()->fault != nullptr) return step.map()->fault;
    }
    return nullptr;
}

}  // namespace clave::detail
