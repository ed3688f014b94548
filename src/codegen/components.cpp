#include "codegen/components.hpp"

#include "core/layout.hpp"
#include "schedule/phases.hpp"
#include "schedule/rules.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

constexpr std::uint64_t most_components = 4;

Body unrolled(const Body& body, int axis, const std::vector<bool>& varies) {
    const auto count = static_cast<std::int64_t>(body.shape[axis]);
    const auto part = [&](Stream stream, std::int64_t component) {
        if (stream.strides[axis] == 0) return stream;
        stream.offset += component * std::exchange(stream.strides[axis], 0);
        stream.items /= count;
        stream.is_dense = false;
        return stream;
    };
    Body result{with_extent(body.shape, axis, 1), {}, {}, {}};
    for (std::int64_t component = 0; component < count; ++component) {
        for (std::size_t s = 0; s < body.results.size(); ++s)
            result.streams.push_back(part(body.streams[s], component));
    }
    std::vector<StepId> ids(body.steps.size());
    for (std::int64_t component = 0; component < count; ++component) {
        for (std::size_t i = 0; i < ids.size(); ++i) {
            if (component != 0 && !varies[i]) continue;
            Step step = body.steps[i];
            if (step.reads()) {
                ids[i] = result.read(part(body.streams[step.operands[0]], component));
                continue;
            }
            for (std::size_t k = 0; k < step.arity; ++k) step.operands[k] = ids[step.operands[k]];
            ids[i] = static_cast<StepId>(result.steps.size());
            result.steps.push_back(step);
        }
        for (const StepId id : body.results) result.results.push_back(ids[id]);
    }
    return result;
}

}  // namespace

Body unroll_components(Body body, const AxisList& reduced) {
    const AxisList kept = moving_axes(body.shape).without(reduced);
    const auto* axis =
        std::ranges::find_if(kept, [&](int each) { return body.shape[each] <= most_components; });
    if (axis == kept.end() || !repeats_inputs(body.shape.size(), body.input_items())) return body;
    const Phases phases(body, reduced);
    const std::vector<bool> varies =
        body.steps_that_read([axis](const Stream& stream) { return stream.strides[*axis] != 0; });
    std::uint32_t shared = 0;
    for (std::size_t i = 0; i < varies.size(); ++i) {
        const Step& step = body.steps[i];
        if (!varies[i] && phases.values[i].varies)
            shared += work_of(step.kind, step.node) * std::max<std::uint32_t>(step.inner_length, 1);
    }
    if (shared < heavy_work || phases.loops != 1 || phases.is_in_place) return body;
    Body result = unrolled(body, *axis, varies);
    const bool fits = result.results.size() <= most_outputs &&
                      Phases(result, reduced).cell_bytes <= most_parts * sizeof(float) &&
                      KernelSize::of(result).fits({rank_for(body.shape), own_reduction_bytes, true});
    return fits ? std::move(result) : std::move(body);
}

}  // namespace clave::detail
