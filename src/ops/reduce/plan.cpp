#include "ops/reduce/plan.hpp"

#include "core/math.hpp"
#include "ops/reduce/tuning.hpp"
#include "runtime/settings.hpp"

#include <algorithm>
#include <bit>

namespace clave::detail {
namespace {

/// Whether some input lies across the rows of the last axis, and along `axis`.
bool is_crossed(const Body& body, int axis) {
    return std::any_of(body.streams.begin(), body.streams.end(), [&](const Stream& stream) {
        return stream.strides[body.rank - 1] != 0 && is_nearer(stream, axis, body.rank - 1);
    });
}

void arrange(ReducePlan& plan, const AxisList& reduced, const Reducers& reducers) {
    const bool keeps_rows = reducers.first().by_rows && reduced.size > 1;
    std::array<AxisList, 2> groups;  // kept, reduced
    for (const int axis : moving_axes(plan.shape)) {
        if (!reduced.contains(axis)) groups[0].push_back(axis);
    }
    for (const int axis : reduced) {
        if (plan.shape[axis] > 1) groups[keeps_rows && axis != reduced.end()[-1] ? 0 : 1].push_back(axis);
    }
    const Stream& leader = leading_stream(plan);
    if (!keeps_rows) sort_by_stream(groups[0], leader);
    if (!reducers.keeps_order) sort_by_stream(groups[1], leader);
    plan.kept = groups[0];
    for (const int axis : plan.kept) plan.outputs *= plan.shape[axis];
    plan.kept_rank = arrange_axes(plan, groups);
    plan.length = plan.count / plan.outputs;
}

std::uint64_t cell_bytes(const ReducePlan& plan) {
    std::uint64_t widest = 0;
    for (const StepId part : plan.results)
        widest = std::max<std::uint64_t>(widest, plan.steps[part].dtype.size());
    return widest * plan.results.size();
}

void divide_for_gpu(ReducePlan& plan, const Reducers& reducers, const Tuning& tuning) {
    const int last_kept = plan.kept_rank - 1;
    const Stream& leader = leading_stream(plan);
    plan.across = is_nearer(leader, last_kept, plan.rank - 1);
    walk_along(plan, plan.across ? last_kept : plan.rank - 1);

    plan.lanes = widest_lanes(plan, tuning[reduce_tuning::vector_bytes]);
    // Lanes take registers, but four halves would make only half a load.
    if (plan.across || reducers.keeps_order)
        plan.lanes = std::min(plan.lanes, leader.dtype.is_half() && !plan.across ? 8 : 4);
    // Large cells would leave too few work-items their registers.
    if (plan.across && reducers.all().size() > 3) plan.lanes = std::min(plan.lanes, 2);
    const bool whole_rows = plan.extents[plan.vector_axis] % plan.lanes == 0 ||
                            (!plan.across && plan.vector_axis == plan.kept_rank);
    const auto loads_whole = [&](const Stream& stream) { return is_aligned(plan, stream, plan.lanes); };
    if (!whole_rows || !std::all_of(plan.streams.begin(), plan.streams.end(), loads_whole)) plan.lanes = 1;

    const std::uint64_t lanes = plan.lanes;
    plan.interleaved = !plan.across && lanes > 1 && (plan.outputs == 1 || plan.length >= 512);
    if (reducers.all().size() > 1 && reducers.keeps_order && !plan.interleaved && plan.length >= 1024)
        plan.depth = 4;
    // Local memory has a gap after every 32 cells.
    const std::uint64_t fitting = std::bit_floor(tuning[settings::local_bytes] * 32 / 33 /
                                                 (cell_bytes(plan) * (plan.across ? lanes : 1)));
    plan.group_size = std::min(tuning[reduce_tuning::group_size], fitting);
    // Leaves whose order does not matter are combined as they come, and take no room.
    std::uint64_t own_leaves =
        reducers.keeps_order ? tuning[reduce_tuning::rounds] : tuning[reduce_tuning::free_rounds];
    const bool costly = plan.is_costly();
    if (plan.interleaved)
        own_leaves = tuning[reduce_tuning::interleaved_rounds] * (costly || !reducers.keeps_order ? 8 : 4);
    if (reducers.keeps_order) plan.room = own_leaves = std::min(own_leaves, fitting / plan.group_size);

    const std::uint64_t each = (plan.interleaved ? 1 : 4) * plan.depth * (plan.across ? 1 : lanes);
    const std::uint64_t leaves = std::bit_ceil(divide_up(plan.length, each));
    const std::uint64_t columns = plan.across ? plan.outputs / lanes : plan.outputs;
    std::uint64_t side_by_side = plan.across ? tuning[reduce_tuning::side_by_side] * (lanes == 1 ? 2 : 1) : 1;
    if (!plan.across && is_crossed(plan, last_kept)) side_by_side = 32;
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
    const Stream& leader = leading_stream(plan);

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

Reducers::Reducers(const Body& epilogue) {
    for (const Step& step : epilogue.steps) {
        if (!step.is_row_reduction()) continue;
        all_.at(count_++) = &step.reducer();
        keeps_order = keeps_order || step.reducer().keeps_order;
        has_mean = has_mean || step.reducer().kind == Reducer::Kind::mean;
    }
}

ReducePlan plan_reduction(Body cells, const AxisList& reduced, const Reducers& reducers,
                          const Tuning& tuning) {
    ReducePlan plan{std::move(cells)};
    plan.gpu_shape = tuning.gpu_shape;
    arrange(plan, reduced, reducers);
    plan.gpu_shape ? divide_for_gpu(plan, reducers, tuning) : divide_for_cpu(plan, tuning);
    return plan;
}

std::string reduction_key(const ReducePlan& plan, const Reducers& reducers, const Body* epilogue) {
    std::string key;
    add_bytes(key, 'r', plan.kept_rank, plan.across, plan.interleaved, plan.depth,
              std::countr_zero(plan.group_size), plan.room, plan.room >> 8, plan.room >> 16,
              epilogue != nullptr, reducers.all().size());
    for (const Reducer* reducer : reducers.all()) add_to_key(*reducer, key);
    add_to_key(plan, key);
    if (epilogue != nullptr) add_to_key(*epilogue, key);
    return key;
}

}  // namespace clave::detail
