#include "schedule/joint_kernel.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

Shape extents_along(const Shape& shape, const AxisList& axes) {
    std::array<std::uint64_t, Shape::max_rank> extents{};
    std::ranges::transform(axes, extents.begin(), [&](int axis) { return shape[axis]; });
    return Shape(std::span(extents).first(axes.size));
}

/// The part of a body that some steps need, with these outputs. With `is_epilogue` it ends at the row's
/// reductions.
Body needed_for(const Body& body, std::span<const StepId> results, std::span<const Stream> outputs,
                bool is_epilogue) {
    std::vector<bool> is_needed(body.steps.size());
    for (const StepId result : results) is_needed[result] = true;
    for (std::size_t i = body.steps.size(); i-- > 0;) {
        if (!is_needed[i] || (is_epilogue && body.steps[i].is_row_reduction())) continue;
        for (const StepId operand : body.steps[i].inputs()) is_needed[operand] = true;
    }
    Body part{body.shape, {}, {outputs.begin(), outputs.end()}, {}};
    std::vector<StepId> ids(body.steps.size());
    for (std::size_t i = 0; i < body.steps.size(); ++i) {
        if (!is_needed[i]) continue;
        ids[i] = static_cast<StepId>(part.steps.size());
        Step& step = part.steps.emplace_back(body.steps[i]);
        if (is_epilogue && step.is_row_reduction()) step = {step.kind, step.dtype, step.node};
        for (std::size_t k = 0; k < step.arity; ++k) step.operands[k] = ids[step.operands[k]];
        if (!step.reads()) continue;
        part.streams.push_back(body.streams[step.operands[0]]);
        step.operands[0] = static_cast<StepId>(part.streams.size() - 1);
    }
    for (const StepId result : results) part.results.push_back(ids[result]);
    return part;
}

bool is_same_work(const Step& a, const Step& b) {
    const bool is_alike = a.kind == NodeKind::cast || a.kind == NodeKind::lookup ||
                          (a.kind == NodeKind::map && b.kind == a.kind && a.map() == b.map());
    return a.kind == b.kind && a.operands == b.operands && a.dtype == b.dtype &&
           a.inner_length == b.inner_length && (is_alike || a.node == b.node);
}

}  // namespace

std::optional<JointKernel> JointKernel::of(const ScheduledKernel& kernel) {
    const bool reduces = kernel.kind == ScheduledKernel::Kind::reduce;
    if (!reduces && kernel.kind != ScheduledKernel::Kind::map) return std::nullopt;
    // Loose lanes are filled with a reduction's identity, which a user's function has not.
    if (reduces && (kernel.node->about<Reducer>().function || kernel.node->about<Reducer>().by_rows))
        return std::nullopt;
    for (const Body& body : kernel.bodies) {
        if (!std::ranges::all_of(body.steps, &DType::is_number, &Step::dtype)) return std::nullopt;
    }
    const Body& first = kernel.bodies[0];
    const Body& last = kernel.bodies.back();
    const AxisList moving = moving_axes(first.shape);
    JointKernel joint;
    joint.work_.shape = extents_along(first.shape, moving);
    for (const int axis : kernel.reduced) {
        if (moving.contains(axis))
            joint.reduced_.push_back(static_cast<int>(std::ranges::find(moving, axis) - moving.begin()));
    }
    if (reduces && joint.reduced_.size == 0) return std::nullopt;

    const AxisList all = moving_axes(joint.work_.shape);
    const AxisList kept = all.without(joint.reduced_);
    std::vector<StepId> results = joint.add(first, moving, all).value();
    if (reduces) results = joint.add(last, moving_axes(last.shape), kept, results).value();
    for (std::size_t i = 0; i < results.size(); ++i) {
        joint.outputs_.push_back({last.streams[i], results[i]});
        joint.outputs_.back().stream.move_axes(moving_axes(last.shape), kept);
    }
    return joint;
}

StepId JointKernel::add_once(const Step& step) {
    // A twin comes after its operands.
    const auto from = work_.steps.begin() + *std::ranges::max_element(step.operands);
    const auto twin =
        std::find_if(from, work_.steps.end(), [&](const Step& other) { return is_same_work(step, other); });
    const auto id = static_cast<StepId>(twin - work_.steps.begin());
    if (twin == work_.steps.end()) work_.steps.push_back(step);
    return id;
}

std::optional<std::vector<StepId>> JointKernel::add(const Body& other, const AxisList& from,
                                                    const AxisList& to, std::span<const StepId> parts) {
    std::vector<StepId> ids;
    ids.reserve(other.steps.size());
    for (Step step : other.steps) {
        if (!step.reads()) {
            for (std::size_t i = 0; i < step.arity; ++i) step.operands[i] = ids[step.operands[i]];
            if (step.is_row_reduction() && step.arity == 0) {
                step.arity = static_cast<std::uint8_t>(parts.size());
                std::ranges::copy(parts, step.operands.begin());
            }
            ids.push_back(add_once(step));
            continue;
        }
        Stream stream = other.streams[step.operands[0]];
        stream.move_axes(from, to);
        const auto source =
            std::ranges::find(outputs_, stream.buffer, [](const Output& each) { return each.stream.buffer; });
        if (source != outputs_.end() && !source->stream.is_same(stream)) return std::nullopt;
        ids.push_back(source != outputs_.end() ? source->step : work_.read(stream));
    }
    std::vector<StepId> results;
    for (const StepId result : other.results) results.push_back(ids[result]);
    return results;
}

std::optional<JointKernel> JointKernel::joined(const JointKernel& later) const {
    const AxisList all = moving_axes(work_.shape);
    const AxisList kept = all.without(reduced_);
    const bool is_map = later.reduced_.size == 0;
    const bool takes_items = later.work_.shape == work_.shape &&
                             (reduced_.size == 0 ? !is_map : is_map || later.reduced_ == reduced_);
    const bool takes_rows =
        is_map && reduced_.size != 0 && later.work_.shape == extents_along(work_.shape, kept);
    if (!takes_items && !takes_rows) return std::nullopt;

    JointKernel both = *this;
    if (!is_map) both.reduced_ = later.reduced_;
    Body work = later.work_;
    for (const Output& output : later.outputs_) work.results.push_back(output.step);
    const AxisList from = moving_axes(work.shape);
    const AxisList& to = takes_items ? all : kept;
    const auto results = both.add(work, from, to);
    if (!results) return std::nullopt;
    for (std::size_t i = 0; i < results->size(); ++i) {
        both.outputs_.push_back({later.outputs_[i].stream, (*results)[i]});
        both.outputs_.back().stream.move_axes(from, to);
    }
    return both;
}

Body JointKernel::body(const std::function<bool(int buffer)>& wanted) const {
    std::vector<StepId> results;
    std::vector<Stream> streams;
    for (const Output& output : outputs_) {
        if (!wanted(output.stream.buffer)) continue;
        results.push_back(output.step);
        streams.push_back(output.stream);
    }
    return needed_for(work_, results, streams, false);
}

RecycledVector<Body> JointKernel::divided(const Body& body, const AxisList& reduced) {
    std::vector<StepId> parts;
    for (const Step& step : body.steps) {
        if (step.is_row_reduction()) parts.insert(parts.end(), step.inputs().begin(), step.inputs().end());
    }
    RecycledVector<Body> bodies;
    bodies.push_back(needed_for(body, parts, {}, false));
    Body& epilogue = bodies.emplace_back(
        needed_for(body, body.results, std::span(body.streams).first(body.results.size()), true));
    const AxisList kept = moving_axes(body.shape).without(reduced);
    epilogue.shape = extents_along(body.shape, kept);
    for (Stream& stream : epilogue.streams) stream.move_axes(kept, moving_axes(epilogue.shape));
    return bodies;
}

}  // namespace clave::detail
