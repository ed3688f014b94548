#include "schedule/phases.hpp"

#include <algorithm>
#include <map>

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
        is_shared_[i] = !stream.in_memory() || stream.is_table() || stream.items < body.shape.size();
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
        if (written_in[i] < 0) continue;
        if (is_in_place) written_in[i] = loops - 1;
        use(body.results[i], written_in[i]);
    }
    for (auto i = static_cast<StepId>(values.size()); i-- > 0;) {
        const Step& step = body.steps[i];
        is_shared_[i] = is_shared_[i] || step.is_in_inner_loop();
        for (const StepId operand : step.inputs())
            use(operand, step.is_row_reduction() ? values[i].ready - 1 : values[i].first);
    }
    measure(body);
}

void Phases::measure(const Body& body) {
    std::vector<std::uint64_t> parts(loops + 1);
    std::map<ScalarType, std::vector<std::uint64_t>> bytes_by_type;
    std::uint64_t widest = sizeof(float);
    for (StepId i = 0; i < body.step_count(); ++i) {
        const Step& step = body.steps[i];
        for (const StepId part : step.is_row_reduction() ? step.inputs() : std::span<const StepId>()) {
            ++parts[values[i].ready];
            widest = std::max<std::uint64_t>(widest, body.steps[part].dtype.size());
        }
        for (int loop = values[i].first; is_carried(i) && loop < values[i].last; ++loop) {
            bytes_by_type.try_emplace(step.dtype.scalar(), loops).first->second[loop] += step.dtype.size();
        }
    }
    for (const auto& [type, own] : bytes_by_type) carried_bytes += std::ranges::max(own);
    cell_bytes = std::ranges::max(parts) * widest;
}

}  // namespace clave::detail
