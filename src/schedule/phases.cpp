#include "schedule/phases.hpp"

#include <algorithm>

namespace clave::detail {

Phases::Phases(const Body& body, const AxisList& along)
    : values(body.steps.size()), is_shared_(body.steps.size()) {
    const auto moves = [&](const Stream& stream) {
        return std::ranges::any_of(along, [&](int axis) { return stream.strides[axis] != 0; });
    };
    for (std::size_t i = 0; i < values.size(); ++i) {
        const Step& step = body.steps[i];
        Value& value = values[i];
        for (const StepId operand : step.inputs()) {
            value.varies = value.varies || values[operand].varies;
            value.ready = std::max(value.ready, values[operand].ready);
        }
        if (step.is_row_reduction()) value = {false, value.ready + 1};
        loops = std::max(loops, value.ready);
        if (!step.reads()) continue;
        const Stream& stream = body.streams[step.operands[0]];
        value.varies = moves(stream);
        is_shared_[i] = !stream.in_memory() || stream.items < body.shape.size();
        is_in_place = is_in_place || std::ranges::count(std::span(body.streams).first(body.results.size()),
                                                        stream.buffer, &Stream::buffer) != 0;
    }

    for (std::size_t i = 0; i < body.results.size(); ++i) {
        written_in.push_back(moves(body.streams[i]) ? values[body.results[i]].ready : -1);
        loops = std::max(loops, written_in[i] + 1);
    }
    const auto use = [this](StepId step, int loop) {
        if (!values[step].varies) return;
        values[step].first = std::min(values[step].first, loop);
        values[step].last = std::max(values[step].last, loop);
    };
    for (std::size_t i = 0; i < body.results.size(); ++i) {
        if (written_in[i] >= 0) use(body.results[i], written_in[i] = is_in_place ? loops - 1 : written_in[i]);
    }
    std::vector<std::uint64_t> bytes(loops);
    for (auto i = static_cast<StepId>(values.size()); i-- > 0;) {
        const Step& step = body.steps[i];
        is_shared_[i] = is_shared_[i] || step.is_in_inner_loop();
        for (const StepId operand : step.inputs())
            use(operand, step.is_row_reduction() ? values[i].ready - 1 : values[i].first);
        for (int loop = values[i].first; is_carried(i) && loop < values[i].last; ++loop)
            carried_bytes = std::max(carried_bytes, bytes[loop] += step.dtype.size());
    }
}

}  // namespace clave::detail
