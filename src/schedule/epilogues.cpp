// Moving a map into the call that makes its input, so that the call's result is never stored.

#include "schedule/rules.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

/// A call waits for its epilogue past so many kernels at most, since its operands stay live meanwhile.
constexpr std::size_t farthest_move = 8;
/// What a call's kernel takes besides its epilogue, which it lays over three axes or more.
constexpr std::uint32_t own_call_bytes = 448;
constexpr std::uint32_t epilogue_rank = 3;

bool takes_epilogue(const ScheduledKernel& kernel) {
    return kernel.kind == ScheduledKernel::Kind::call && kernel.outputs.size() == 1 &&
           kernel.node->about<Call>().run_with_epilogue;
}

/// Whether `writer` writes items that a call reads.
bool overwrites(const ScheduledKernel& writer, const ScheduledKernel& call) {
    const auto is_read = [&](const BufferView& place) {
        return std::ranges::any_of(call.bodies, [&](const Body& body) { return races(body, place, false); });
    };
    for (const Body& body : writer.bodies) {
        for (const Stream& stream : body.streams) {
            if (stream.role == Stream::Role::output &&
                is_read({stream.buffer, stream.dtype, stream.layout(body.shape)}))
                return true;
        }
    }
    return std::ranges::any_of(writer.outputs, is_read);
}

/// A map in the shape of a call's result, with a `reduce` step in place of its read of that. There is none
/// unless it reads the items in their order, and writes along rows as the call does.
std::optional<Body> as_epilogue(Body body, const BufferView& result) {
    const auto source = std::ranges::find(body.streams, result.buffer, &Stream::buffer);
    const Shape& shape = result.layout.shape;
    if (source == body.streams.end() || source->is_table() || body.shape.size() != shape.size() ||
        !is_dense(source->layout(body.shape)))
        return std::nullopt;
    const auto gone = source - body.streams.begin();
    body.streams.erase(source);
    for (Step& step : body.steps) {
        if (!step.reads()) continue;
        if (step.operands[0] == gone) step = {NodeKind::reduce, step.dtype};
        if (step.operands[0] > gone) --step.operands[0];
    }
    for (Stream& stream : body.streams) {
        const std::optional<Layout> layout = compose(dense_layout(shape), stream.layout(body.shape));
        if (!layout) return std::nullopt;
        std::copy_n(broadcast_layout(*layout, shape).strides, Shape::max_rank, stream.strides.begin());
    }
    body.shape = shape;

    const bool writes_rows = shape.rank() == 0 || body.streams[0].strides[shape.rank() - 1] <= 1;
    if (!writes_rows || body.has_inner_loops() ||
        !KernelSize::of(body).fits({std::max(epilogue_rank, rank_for(shape)), own_call_bytes}))
        return std::nullopt;
    return body;
}

}  // namespace

void fuse_epilogues(Schedule& schedule) {
    auto& kernels = schedule.kernels;
    if (std::ranges::none_of(kernels, takes_epilogue)) return;
    const std::vector<std::uint32_t> reads = count_reads(schedule);
    for (auto map = kernels.begin(); map != kernels.end(); ++map) {
        if (map->kind != ScheduledKernel::Kind::map) continue;
        for (auto call = map;
             call != kernels.begin() && static_cast<std::size_t>(map - call) < farthest_move;) {
            if (!takes_epilogue(*--call)) continue;
            const BufferView& result = call->outputs[0];
            ScheduledBuffer& buffer = schedule.buffers[result.buffer];
            if (!buffer.is_temporary || reads[result.buffer] != 1) continue;
            std::optional<Body> epilogue = as_epilogue(map->bodies[0], result);
            const auto is_in_the_way = [&](const ScheduledKernel& other) { return overwrites(other, *call); };
            if (!epilogue || std::any_of(call + 1, map + 1, is_in_the_way)) continue;
            buffer.shape = 0;
            *map = std::exchange(*call, {});
            map->outputs.clear();
            map->bodies.push_back(std::move(*epilogue));
            break;
        }
    }
    std::erase_if(kernels, [](const ScheduledKernel& kernel) { return kernel.bodies.empty(); });
}

}  // namespace clave::detail
