#include "ops/reduce/plan.hpp"

#include "core/math.hpp"
#include "graph/user_function.hpp"
#include "ops/reduce/tuning.hpp"
#include "runtime/settings.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace clave::detail {
namespace {

/// The input that reads most memory, whose order the pass follows; a stream that never moves if there is
/// none.
Stream leading_stream(const Body& body) {
    Stream leader;
    std::uint64_t most = 0;
    for (const Stream& stream : body.streams) {
        const std::uint64_t bytes =
            stream.in_memory() ? stream.node->shape().size() * stream.dtype.size() : 0;
        if (bytes > most) leader = stream;
        most = std::max(most, bytes);
    }
    return leader;
}

/// Whether a stream's items are closer together along one axis than along another.
bool is_nearer(const Stream& stream, int axis, int other) {
    return stream.in_memory() && stream.strides[axis] != 0 &&
           (stream.strides[other] == 0 || std::abs(stream.strides[axis]) < std::abs(stream.strides[other]));
}

/// Whether some input lies across the rows of the last axis, and along `axis`.
bool is_crossed(const Body& body, int axis) {
    return std::any_of(body.streams.begin(), body.streams.end(), [&](const Stream& stream) {
        return stream.strides[body.rank - 1] != 0 && is_nearer(stream, axis, body.rank - 1);
    });
}

void arrange(ReducePlan& plan, const Shape& shape, std::optional<int> axis, const Reducer& reducer) {
    std::array<AxisList, 2> groups;  // kept, reduced
    for (int i = 0; i < shape.rank(); ++i) {
        if (shape[i] > 1) groups[!axis || i == axis ? 1 : 0].push_back(i);
    }
    const Stream leader = leading_stream(plan);
    groups[0].sort_by(leader);
    if (reducer.function == nullptr) groups[1].sort_by(leader);
    for (std::size_t i = groups[0].size; i-- > 0;) {
        plan.output_strides[groups[0].axes[i]] = static_cast<std::int64_t>(plan.outputs);
        plan.outputs *= shape[groups[0].axes[i]];
    }
    plan.kept_rank = arrange_axes(plan, shape, groups);

    const int last = plan.rank - 1;
    plan.by_rows = last > plan.kept_rank && plan.extents[last] >= 256 && is_crossed(plan, last - 1);
    if (plan.by_rows) {
        plan.kept_rank = last;
        plan.outputs = plan.count / plan.extents[last];
    }
    plan.length = plan.count / plan.outputs;
}

std::uint64_t cell_bytes(const ReducePlan& plan) {
    std::uint64_t widest = 0;
    for (const std::uint8_t part : plan.parts)
        widest = std::max<std::uint64_t>(widest, plan.steps[part].node->dtype.size());
    return widest * plan.parts.size();
}

void divide_for_gpu(ReducePlan& plan, const Reducer& reducer, const Tuning& tuning) {
    const int last_kept = plan.kept_rank - 1;
    const Stream leader = leading_stream(plan);
    plan.across = is_nearer(leader, last_kept, plan.rank - 1);
    walk_along(plan, plan.across ? last_kept : plan.rank - 1);

    plan.lanes = widest_lanes(plan, tuning[reduce_tuning::vector_bytes]);
    // Up to four lanes, a vector's loose items can be folded from the left and still make the same tree.
    if (plan.across || reducer.keeps_order) plan.lanes = std::min(plan.lanes, 4);
    const bool whole_rows = plan.extents[plan.vector_axis] % plan.lanes == 0 ||
                            (!plan.across && plan.vector_axis == plan.kept_rank);
    const auto loads_whole = [&](const Stream& stream) { return is_aligned(plan, stream, plan.lanes); };
    if (!whole_rows || !std::all_of(plan.streams.begin(), plan.streams.end(), loads_whole)) plan.lanes = 1;

    const std::uint64_t lanes = plan.lanes;
    plan.interleaved = !plan.across && lanes > 1 && (plan.outputs == 1 || plan.length >= 512);
    // Local memory has a gap after every 32 cells.
    const std::uint64_t fitting = std::bit_floor(tuning[settings::local_bytes] * 32 / 33 /
                                                 (cell_bytes(plan) * (plan.across ? lanes : 1)));
    plan.group_size = std::min(tuning[reduce_tuning::group_size], fitting);
    // Leaves whose order does not matter are combined as they come, and take no room.
    std::uint64_t own_leaves =
        reducer.keeps_order ? tuning[reduce_tuning::rounds] : tuning[reduce_tuning::free_rounds];
    const bool costly =
        std::any_of(plan.steps.begin(), plan.steps.end(), [](const Step& step) { return step.node->costly; });
    if (plan.interleaved)
        own_leaves = tuning[reduce_tuning::interleaved_rounds] * (costly || !reducer.keeps_order ? 8 : 4);
    if (reducer.keeps_order) plan.room = own_leaves = std::min(own_leaves, fitting / plan.group_size);

    const std::uint64_t each = (plan.interleaved ? 1 : 4) * (plan.across ? 1 : lanes);
    const std::uint64_t leaves = std::bit_ceil(divide_up(plan.length, each));
    const std::uint64_t columns = plan.across ? plan.outputs / lanes : plan.outputs;
    std::uint64_t side_by_side = plan.across ? tuning[reduce_tuning::side_by_side] * (lanes == 1 ? 2 : 1) : 1;
    if (!plan.across && is_crossed(plan, last_kept)) side_by_side = 8;
    const std::uint64_t largest_team =
        std::max<std::uint64_t>(plan.group_size / std::min(side_by_side, std::bit_ceil(columns)), 1);
    const std::uint64_t team = std::min(
        largest_team, std::max(leaves / own_leaves, std::min<std::uint64_t>(leaves, plan.across ? 1 : 8)));
    plan.share = static_cast<std::uint32_t>(team);
    plan.segment_length = each * std::min(leaves, team * own_leaves);
    plan.segments = divide_up(plan.length, plan.segment_length);
    plan.groups = plan.segments * divide_up(columns, plan.group_size / team);
}

void divide_for_cpu(ReducePlan& plan, const Tuning& tuning) {
    const int last_kept = plan.kept_rank - 1;
    const std::uint64_t columns = plan.extents[last_kept];
    plan.lanes = widest_lanes(plan, tuning[reduce_tuning::vector_bytes]);
    // Whole vectors that are gathered beat short ones that lie together.
    const bool lies_across = is_nearer(leading_stream(plan), last_kept, plan.rank - 1);
    const bool is_wide = columns >= static_cast<std::uint64_t>(plan.lanes) && columns > 1;
    plan.across = is_wide && (lies_across || plan.length < 32);
    walk_along(plan, plan.across ? last_kept : plan.rank - 1);
    find_short_strides(plan);
    // With a period, only the first of a few turns reads memory. Turns within the prefetch's reach keep it
    // busy.
    const Stream leader = leading_stream(plan);

    const std::uint64_t per_group = tuning[reduce_tuning::per_group];
    std::uint64_t tasks = plan.outputs;
    std::uint64_t width = 1;
    if (plan.across) {
        plan.room =
            std::max<std::uint64_t>(tuning[reduce_tuning::strip_bytes] / (cell_bytes(plan) * plan.lanes), 1);
        if (leader.period != 0) plan.room = std::min<std::uint64_t>(plan.room, 4);
        width = std::min(columns, plan.room * plan.lanes);
        tasks = plan.outputs / columns * divide_up(columns, plan.room * plan.lanes);
        plan.segment_length = 512;
    } else {
        // Rows that share lines take turns while those are in the cache.
        plan.segment_length =
            lies_across ? 2048 : (is_crossed(plan, last_kept) ? 256 : std::max<std::uint64_t>(per_group, 16));
        if (lies_across && leader.period != 0) plan.segment_length = 1024 / leader.dtype.size();
    }
    plan.segments = divide_up(plan.length, plan.segment_length);
    plan.share =
        static_cast<std::uint32_t>(divide_up(per_group, width * std::min(plan.length, plan.segment_length)));
    plan.groups = divide_up(tasks * plan.segments, plan.share);
}

}  // namespace

ReducePlan plan_reduction(std::span<const NodePtr> parts, const Shape& shape, std::optional<int> axis,
                          const Reducer& reducer, const Tuning& tuning) {
    ReducePlan plan;
    plan.gpu_shape = tuning.gpu_shape;
    for (const NodePtr& part : parts) plan.parts.push_back(add_step(plan, *part, shape));
    arrange(plan, shape, axis, reducer);
    plan.gpu_shape ? divide_for_gpu(plan, reducer, tuning) : divide_for_cpu(plan, tuning);
    return plan;
}

std::string reduction_key(const ReducePlan& plan, const Reducer& reducer, bool is_last) {
    std::string key;
    add_bytes(
        key, 'r', plan.kept_rank, plan.across, plan.interleaved, std::countr_zero(plan.group_size), plan.room,
        plan.room >> 8, plan.room >> 16, is_last, reducer.kind, reducer.result.scalar(), reducer.keeps_order,
        reducer.operation != nullptr ? reducer.operation - operations().data() + 1 : 0, plan.parts.size());
    key.append(plan.parts.begin(), plan.parts.end());
    add_to_key(plan, key);
    return reducer.function != nullptr ? key + reducer.function->id : key;
}

}  // namespace clave::detail
