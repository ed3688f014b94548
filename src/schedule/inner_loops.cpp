// A short reduction of work that is larger than its inputs, such as the sum in a distance between two points,
// is a loop within the kernel that needs it. So all pairs' distances are never stored on the way to their
// minimum.

#include "schedule/terms.hpp"

#include <algorithm>

namespace clave::detail {

bool make_inner(Body& cells, const AxisList& reduced, const Shape& shape) {
    const AxisList moving = moving_axes(cells.shape);
    const AxisList kept = moving.without(reduced);
    const int axis = moving.without(kept).axes[0];
    const auto length = static_cast<std::uint16_t>(cells.shape[axis]);
    // It must leave room for the kernel that takes it.
    KernelSize size = KernelSize::of(cells);
    size.work *= 2 * unrolled_turns(length);
    if (cells.has_inner_loops() || !size.fits({most_axes, 512, true})) return false;

    for (Stream& stream : cells.streams) {
        stream.inner_stride = stream.strides[axis];
        stream.inner_length = length;
        if (stream.inner_stride != 0) stream.items /= length;
        stream.move_axes(kept, moving_axes(shape));
    }
    for (Step& step : cells.steps) step.inner_length = length;
    cells.shape = shape;
    return true;
}

StepId add_inner_loop(Body& body, const Term& term) {
    const Body& cells = *term.cells;
    const AxisList own = moving_axes(cells.shape);
    AxisList broadcast;
    for (const int axis : own) broadcast.push_back(axis + body.shape.rank() - cells.shape.rank());

    std::vector<StepId> ids;
    const auto add = [&](Step step) {
        for (std::size_t i = 0; i < step.arity; ++i) step.operands[i] = ids[step.operands[i]];
        body.steps.push_back(step);
        return static_cast<StepId>(body.steps.size() - 1);
    };
    for (const Step& step : cells.steps) {
        if (!step.reads()) {
            ids.push_back(add(step));
            continue;
        }
        Stream stream = cells.streams[step.operands[0]];
        stream.move_axes(own, broadcast);
        ids.push_back(body.read(stream));
    }
    Step last{NodeKind::reduce, term.dtype, term.node, term.arity, {}, cells.steps[0].inner_length};
    std::ranges::copy(cells.results, last.operands.begin());
    return add(last);
}

}  // namespace clave::detail
