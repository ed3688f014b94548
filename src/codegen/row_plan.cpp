#include "codegen/row_plan.hpp"

#include "codegen/row_tuning.hpp"
#include "codegen/tuning.hpp"
#include "core/math.hpp"
#include "runtime/settings.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace clave::detail {
namespace {

using Count = std::uint64_t;

/// So many members combine their cells in two steps.
constexpr Count most_members = 256;
/// The work that unrolling may make of a kernel's code.
constexpr Count most_unrolled_work = 2048;

/// How far one stream lies from another, if it is near.
std::optional<RowPlan::Neighbour> as_neighbour(const Body& body, StepId of, const Stream& stream, int axis,
                                               int lane_axis) {
    constexpr std::int64_t reach = 8;
    const Stream& other = body.streams[of];
    const std::int64_t stride = stream.strides[axis];
    if (stream.role != Stream::Role::input || other.role != stream.role || other.buffer != stream.buffer ||
        other.dtype != stream.dtype || !other.moves_like(stream) || stream.inner_length != 0 || stride == 0)
        return std::nullopt;
    const std::int64_t distance = stream.offset - other.offset;
    const std::int64_t turns = std::llround(static_cast<double>(distance) / static_cast<double>(stride));
    const std::int64_t rest = distance - turns * stride;
    if (std::abs(turns) > reach || std::abs(rest) > (stream.strides[lane_axis] == 0 ? 0 : reach))
        return std::nullopt;
    return RowPlan::Neighbour{of, static_cast<int>(turns), static_cast<int>(rest)};
}

std::vector<RowPlan::Neighbour> find_neighbours(const Body& body, int axis, int lane_axis) {
    std::vector<RowPlan::Neighbour> all;
    for (const Stream& stream : body.streams) {
        std::optional<RowPlan::Neighbour> found;
        for (StepId of = 0; of < all.size() && !found; ++of) {
            if (all[of].of == of) found = as_neighbour(body, of, stream, axis, lane_axis);
        }
        all.push_back(found.value_or(RowPlan::Neighbour{static_cast<StepId>(all.size())}));
    }
    return all;
}

/// The reads of each item that a walk along an axis spares, where neighbouring work-items lie along the last.
Count spared_reads(const Body& body, int axis) {
    const int last = body.rank - 1;
    const std::vector<RowPlan::Neighbour> neighbours = find_neighbours(body, axis, last);
    Count spared = 0;
    for (std::size_t s = 0; s < neighbours.size(); ++s) {
        const Stream& stream = body.streams[s];
        if (stream.role == Stream::Role::input && stream.strides[axis] == 0 && stream.strides[last] != 0)
            spared += std::max<Count>(stream.inner_length, 1);
        if (neighbours[s].turns != 0) ++spared;
    }
    return spared;
}

/// Few different numbers, so that few kernels serve all lengths.
Count rounded_members(Count members) {
    const Count above = std::bit_ceil(members);
    return members > 2 && members <= above / 4 * 3 ? above / 4 * 3 : above;
}

class Planner {
public:
    Planner(RowPlan& plan, const Tuning& tuning)
        : plan_(plan), tuning_(tuning), phases_(plan.phases()), work_(std::max(plan.work(), 1U)) {
        plan.gpu_shape = tuning.gpu_shape;
        plan.is_in_place = phases_.is_in_place;
    }

    void plan_reductions(const RowDevice& device) {
        const int row = plan_.row_axis();
        const Stream& leader = leading_stream(plan_);
        is_cached_ = repeats_inputs(plan_.count, leader.items);
        const auto lies_along = [&](const Stream& stream) {
            return stream.inner_length == 0 && stream.strides[row - 1] != 0 &&
                   is_nearer(stream, row, row - 1);
        };
        plan_.across =
            plan_.count > plan_.length() &&
            (is_cached_ ? std::ranges::none_of(plan_.streams, lies_along) : is_nearer(leader, row - 1, row));
        if (!plan_.gpu_shape) {
            // Whole vectors that are gathered beat short ones that lie together.
            const Count lanes = widest_lanes(plan_, tuning_[elementwise_tuning::vector_bytes]);
            plan_.across = plan_.columns() >= std::min(lanes, plan_.length() + 1) &&
                           (plan_.across || plan_.length() < 32);
        }
        // Long work on few rows waits for its compiler, and for each instruction's latency.
        const bool is_long =
            work_ > most_unrolled_work / 8 && plan_.length() <= tuning_[row_tuning::largest_group];
        choose_lanes(is_cached_ && plan_.across ? tuning_[row_tuning::cached_lanes] : (is_long ? 1 : 4));
        measure_cells();
        plan_.gpu_shape ? divide_rows_for_gpu(device) : divide_rows_for_cpu();
        finish();
    }

    void plan_map() {
        plan_.across = true;
        plan_.reduces = false;
        const bool has_loops = plan_.has_inner_loops();
        choose_lanes(has_loops ? tuning_[row_tuning::cached_lanes] : 4);
        plan_.unroll = plan_.gpu_shape ? turns_for_code(tuning_[row_tuning::tile]) : 1;
        // Long segments spread the cost of holding a stream.
        const Count to_be_busy = std::bit_floor(plan_.count / plan_.lanes / tuning_[row_tuning::busy]);
        plan_.segment = std::max(
            plan_.unroll,
            has_loops ? std::min(tuning_[row_tuning::inner_tile], std::max<Count>(to_be_busy, 16)) : 1);
        if (plan_.length() <= plan_.unroll) plan_.segment = plan_.unroll = plan_.length();
        while (plan_.segment > plan_.length()) plan_.segment /= 2;
        if (plan_.length() % plan_.segment != 0)
            plan_.edge = plan_.gpu_shape ? RowPlan::Edge::shifted : RowPlan::Edge::skipped;
        plan_.near_tasks = divide_up(plan_.columns(), plan_.lanes) * (plan_.near_tasks / plan_.columns());
        plan_.tasks *= divide_up(plan_.length(), plan_.segment);
        plan_.teams = plan_.gpu_shape ? tuning_[row_tuning::group_size] : tasks_for_a_core();
        finish();
    }

private:
    /// A GPU moves a vector in one instruction only when it is aligned.
    void choose_lanes(Count most_on_gpu) {
        walk_along(plan_, plan_.row_axis() - (plan_.across ? 1 : 0));
        const Count extent = plan_.extents[plan_.vector_axis];
        const Count widest = widest_lanes(plan_, tuning_[elementwise_tuning::vector_bytes]);
        Count held = 0;
        for (Stream& stream : plan_.streams) {
            stream.is_held = plan_.across && stream.role == Stream::Role::input && stream.inner_stride != 0 &&
                             stream.strides[plan_.row_axis()] == 0 && stream.walk != Walk::fixed;
            if (stream.is_held) held += stream.inner_length * divide_up(stream.dtype.size(), 4);
        }
        if (plan_.gpu_shape && held != 0) {
            most_on_gpu =
                std::clamp<Count>(std::bit_floor(2 * tuning_[row_tuning::most_items] / held), 1, most_on_gpu);
            plan_.unrolls_inner_loops = true;
            work_ = plan_.work();
            registers_ = held * most_on_gpu;
        }
        int& lanes = plan_.lanes = static_cast<int>(
            std::min({widest, std::bit_floor(extent), plan_.gpu_shape ? most_on_gpu : widest}));
        const auto is_whole = [&](const Stream& stream) {
            return is_aligned(plan_, stream, lanes) &&
                   (stream.walk != Walk::strided || stream.items < plan_.count);
        };
        while (plan_.gpu_shape && lanes > 1 &&
               (extent % lanes != 0 || !std::ranges::all_of(plan_.streams, is_whole)))
            lanes /= 2;
        plan_.is_ragged = extent % lanes != 0;
        plan_.tasks = plan_.count / plan_.length();
        if (plan_.across) plan_.tasks = plan_.tasks / extent * divide_up(extent, lanes);
    }

    void measure_cells() {
        std::vector<Count> parts(phases_.loops + 1);
        Count widest = 0;
        for (std::size_t i = 0; i < plan_.steps.size(); ++i) {
            if (!plan_.steps[i].is_row_reduction()) continue;
            parts[phases_.values[i].ready] += plan_.steps[i].arity;
            for (const StepId part : plan_.steps[i].inputs())
                widest = std::max<Count>(widest, plan_.steps[part].dtype.size());
        }
        plan_.cell_bytes = std::ranges::max(parts) * widest * (plan_.across ? plan_.lanes : 1);
    }

    Count turns_for_code(Count most) const {
        return std::clamp<Count>(std::bit_floor(most_unrolled_work / (work_ * plan_.lanes)), 1, most);
    }
    Count tasks_for_a_core() const {
        const Count items = std::min(plan_.segment, plan_.length()) * (plan_.across ? plan_.lanes : 1);
        return divide_up(tuning_[row_tuning::per_group], items * divide_up(work_, 64));
    }
    Count along() const { return plan_.across ? 1 : plan_.lanes; }

    /// A gang's work-items lie side by side, so a short row needs only enough of them to cover a sector.
    Count gang_for(Count turns, const RowDevice& device) const {
        const Count given = tuning_[row_tuning::gang];
        const Count most = std::min(given != 0 ? std::bit_floor(given) : (device.has_warps ? 32 : 1),
                                    tuning_[row_tuning::group_size]);
        const Count vectors = divide_up(plan_.length(), plan_.lanes);
        const Count item_bytes = leading_stream(plan_).dtype.size();
        const Count for_sector =
            std::min(32 / (plan_.lanes * item_bytes),
                     std::bit_floor(plan_.length() * item_bytes / tuning_[row_tuning::least_bytes]));
        return plan_.across ? 1
                            : std::clamp<Count>(
                                  std::max(std::bit_ceil(divide_up(vectors, turns)), for_sector), 1, most);
    }

    void divide_rows_for_gpu(const RowDevice& device) {
        const Count lanes = plan_.lanes;
        const Count words = lanes * divide_up(leading_stream(plan_).dtype.size(), 4);
        const Count usual =
            turns_for_code(is_cached_ ? tuning_[row_tuning::cached_turns]
                                      : std::clamp<Count>(tuning_[row_tuning::items] / words, 1, 8));
        const Count most_turns =
            is_cached_
                ? usual
                : std::max(usual,
                           turns_for_code(std::max<Count>(tuning_[row_tuning::most_items] / words, 1)));
        plan_.gang = gang_for(usual, device);
        const Count all_turns = divide_up(plan_.length(), plan_.gang * along());

        // The second step of combining takes room too.
        const Count fitting =
            std::bit_floor(tuning_[settings::local_bytes] / 2 / plan_.cell_bytes * plan_.gang);
        const Count largest = std::max(
            std::min(tuning_[registers_ > 16 ? row_tuning::group_size : row_tuning::largest_group], fitting),
            plan_.gang);
        // Teams side by side read whole lines, or else halves of them.
        Count side =
            !plan_.across
                ? 1
                : (is_cached_ ? 32 : std::min<Count>(128 / (lanes * leading_stream(plan_).dtype.size()), 32));
        side = std::clamp<Count>(side, 1, std::min(std::bit_ceil(plan_.tasks), largest));
        if (!is_cached_ && side > 1 && all_turns > largest / side * most_turns) side /= 2;
        const Count to_be_busy =
            std::bit_ceil(divide_up(tuning_[row_tuning::busy], plan_.tasks * plan_.gang));
        const Count most =
            std::min({most_members, largest / (plan_.gang * side), is_cached_ ? to_be_busy : most_members});

        Count turns = usual;
        while (turns > 1 && divide_up(all_turns, turns / 2) <= std::min(most, to_be_busy / 4)) turns /= 2;
        // A second group on the same core loads while the first computes.
        while (turns < most_turns &&
               divide_up(all_turns, turns) * plan_.gang * side > tuning_[row_tuning::group_size] &&
               to_be_busy < 8 * most)
            turns *= 2;
        while (divide_up(all_turns, turns) > most) turns *= 2;
        plan_.members = divide_up(all_turns, turns);
        plan_.unroll = turns <= most_turns ? std::min(turns, all_turns) : usual;
        if (plan_.members == 1) turns = round_up(all_turns, plan_.unroll);
        if (turns == plan_.unroll || plan_.members > plan_.gang)
            plan_.members = rounded_members(plan_.members);
        const Count group = std::min(tuning_[row_tuning::group_size], largest);
        plan_.teams = std::max(side, std::bit_floor(group / (plan_.gang * plan_.members)));
        if (plan_.members > 1)
            plan_.teams = std::max(side, std::min(plan_.teams, to_be_busy > plan_.members ? 1 : plan_.teams));
        // A warp must be whole.
        while (plan_.gang > 1 && plan_.group_size() % std::min<Count>(32, group) != 0) plan_.teams *= 2;
        set_segment(turns);

        if (plan_.members * plan_.segment != plan_.length())
            plan_.edge = is_cached_ ? RowPlan::Edge::skipped : RowPlan::Edge::clamped;
        if (turns == plan_.unroll || phases_.carried_bytes == 0) return;
        const Count bytes = turns * plan_.group_size() * lanes * phases_.carried_bytes +
                            2 * plan_.teams * plan_.members * plan_.cell_bytes;
        plan_.room = turns;
        if (is_cached_) {
            plan_.carry = RowPlan::Carry::computed_again;
        } else if (bytes <= tuning_[settings::local_bytes] || bytes <= device.most_local_bytes()) {
            plan_.carry = RowPlan::Carry::in_local;
        }
    }

    void divide_rows_for_cpu() {
        const Count all_turns = divide_up(plan_.length(), along());
        plan_.unroll =
            all_turns <= 4 && work_ <= 128 ? all_turns : std::clamp<Count>(std::bit_floor(256 / work_), 1, 4);
        const Count turns = round_up(all_turns, plan_.unroll);
        set_segment(turns);
        if (plan_.segment != plan_.length()) plan_.edge = RowPlan::Edge::skipped;
        plan_.teams = tasks_for_a_core();
        if (turns == plan_.unroll || phases_.carried_bytes == 0) return;
        plan_.room = std::max<Count>(std::bit_ceil(turns), 256);
        if (is_cached_ && turns * plan_.lanes * phases_.carried_bytes > tuning_[row_tuning::bytes])
            plan_.carry = RowPlan::Carry::computed_again;
    }

    void set_segment(Count turns) {
        plan_.segment = turns * plan_.gang * along();
        plan_.room = plan_.unroll;
        plan_.levels = turns == plan_.unroll ? 1 : round_up(std::bit_width(turns / plan_.unroll), 10);
    }

    /// Lanes that cannot share a load can still share one with later turns.
    const char* quad_turn(const Stream& stream) const {
        if (!plan_.gpu_shape || tuning_[row_tuning::quads] == 0 || stream.role != Stream::Role::input ||
            stream.dtype.size() != 4 || !stream.dtype.is_number() || stream.walk == Walk::unit ||
            plan_.is_in_place)
            return nullptr;
        const int row = plan_.row_axis();
        const bool is_inner = stream.inner_length != 0;
        std::int64_t places = stream.offset;
        for (int axis = 0; axis < (is_inner ? plan_.rank : row); ++axis) places |= stream.strides[axis];
        if (is_inner)
            return stream.inner_stride == 1 && (places | stream.inner_length) % 4 == 0 ? "k" : nullptr;
        const bool is_whole = plan_.across && plan_.edge == RowPlan::Edge::none && plan_.unroll % 4 == 0;
        return is_whole && stream.strides[row] == 1 && places % 4 == 0 ? "turn" : nullptr;
    }

    void finish() {
        if (!plan_.reduces) plan_.levels = plan_.segment == plan_.unroll ? 1 : 2;
        if (plan_.carry == RowPlan::Carry::computed_again) plan_.room = 1;
        // No work-item may then read an item that is another's to write.
        if (plan_.is_in_place) plan_.edge = RowPlan::Edge::skipped;
        const int row = plan_.row_axis();
        find_short_strides(plan_);
        plan_.neighbours = find_neighbours(plan_, row, row - 1);
        for (Stream& stream : plan_.streams) stream.quad_turn = quad_turn(stream);
        share_arguments(plan_);

        Count written = 0;
        bool is_whole = !plan_.is_ragged;
        for (const Stream& output : std::span(plan_.streams).first(plan_.results.size())) {
            written += output.items * output.dtype.size();
            is_whole = is_whole && is_aligned(plan_, output, plan_.lanes);
        }
        plan_.bypasses_cache = !plan_.gpu_shape && plan_.lanes > 1 && is_whole && !plan_.is_in_place &&
                               written >= tuning_[settings::stream_from_bytes];
    }

    RowPlan& plan_;
    const Tuning& tuning_;
    Phases phases_;
    Count work_;
    Count registers_ = 0;  ///< that held streams take
    bool is_cached_ = false;
};

}  // namespace

Phases RowPlan::phases() const {
    AxisList along;
    along.push_back(row_axis());
    return {*this, along};
}

std::string RowPlan::key() const {
    std::string key;
    add_bytes(key, 'w', across, reduces, is_ragged, is_in_place, bypasses_cache, edge, carry, gang, members,
              members >> 8, unroll, levels, std::countr_zero(gpu_shape ? teams : 1));
    add_bytes(key, room, room >> 8, room >> 16, room >> 24);
    add_bytes(key, unrolls_inner_loops);
    for (const auto& [of, later_turns, later_lanes] : neighbours)
        add_bytes(key, of, later_turns, later_lanes);
    for (const Stream& stream : streams)
        add_bytes(key, stream.is_held, stream.quad_turn != nullptr, stream.items < count);
    add_to_key(*this, key);
    return key;
}

RowPlan plan_rows(Body body, const AxisList& reduced, const RowDevice& device) {
    RowPlan plan{std::move(body)};
    std::array groups{moving_axes(plan.shape).without(reduced), reduced};
    const Stream& leader = leading_stream(plan);
    sort_by_stream(groups[0], leader.items == plan.shape.size() ? leader : plan.streams[0]);
    arrange_axes(plan, groups);
    Planner(plan, device.tuning).plan_reductions(device);
    return plan;
}

std::optional<RowPlan> plan_map_by_rows(const Body& body, const Tuning& tuning) {
    // A core finds its neighbours in the cache, and a single read is nothing beside a GPU's memory.
    constexpr Count least_spared = 2;
    const bool has_loops = body.has_inner_loops();
    if (body.shape.rank() < 2 || body.fault() != nullptr ||
        (!has_loops && (!tuning.gpu_shape || body.streams.size() <= least_spared ||
                        body.shape.size() < tuning[row_tuning::least_map])))
        return std::nullopt;
    RowPlan plan{body};
    AxisList axes = moving_axes(plan.shape);
    sort_by_stream(axes, plan.streams[0]);
    arrange_axes(plan, {&axes, 1});
    const int last = plan.rank - 1;
    int row = -1;
    Count most = least_spared - 1;
    for (int axis = 0; axis < last; ++axis) {
        const auto crosses = [&](const Stream& stream) {
            return stream.items >= plan.count / 2 && is_nearer(stream, axis, last);
        };
        if (std::ranges::any_of(plan.streams, crosses)) return std::nullopt;
        if (const Count spared = spared_reads(plan, axis); spared > most && plan.extents[axis] <= INT32_MAX) {
            most = spared;
            row = axis;
        }
    }
    if (row < 0) return std::nullopt;

    // The tasks keep the order of memory.
    for (int axis = row + 1; axis <= last; ++axis) plan.near_tasks *= plan.extents[axis];
    const auto move_last = [&](auto& values) {
        std::rotate(values.begin() + row, values.begin() + row + 1, values.begin() + plan.rank);
    };
    move_last(plan.extents);
    for (Stream& stream : plan.streams) move_last(stream.strides);
    Planner(plan, tuning).plan_map();
    return plan;
}

}  // namespace clave::detail
