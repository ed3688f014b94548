#include "codegen/row_plan.hpp"

#include "codegen/components.hpp"
#include "codegen/row_tuning.hpp"
#include "codegen/tuning.hpp"
#include "core/math.hpp"
#include "runtime/settings.hpp"

#include <algorithm>
#include <bit>

namespace clave::detail {
namespace {

using Count = std::uint64_t;

/// The work that unrolling may make of a kernel's code.
constexpr Count most_unrolled_work = 2048;

bool takes_lanes_across(const RowPlan& plan, const Tuning& tuning) {
    const int row = plan.row_axis();
    const auto lies_along = [row](const Stream& stream) {
        return stream.inner_length == 0 && stream.strides[row - 1] != 0 && is_nearer(stream, row, row - 1);
    };
    const bool lies_across =
        plan.count > plan.length() && (plan.is_cached ? std::ranges::none_of(plan.streams, lies_along)
                                                      : is_nearer(leading_stream(plan), row - 1, row));
    if (plan.gpu_shape) return lies_across;
    // Whole vectors that are gathered beat short ones that lie together.
    const Count lanes = widest_lanes(plan, tuning[elementwise_tuning::vector_bytes]);
    return plan.columns() >= std::min(lanes, plan.length() + 1) && (lies_across || plan.length() < 32);
}

/// What an inner loop reads for each turn alike is read once. Gives the words that takes for one lane.
Count hold_streams(RowPlan& plan) {
    Count words = 0;
    for (Stream& stream : plan.streams) {
        stream.is_held = plan.across && stream.role == Stream::Role::input && !stream.is_table() &&
                         stream.inner_stride != 0 && stream.strides[plan.row_axis()] == 0 &&
                         stream.walk != Walk::fixed;
        if (stream.is_held) words += stream.inner_length * divide_up(stream.dtype.size(), 4);
    }
    plan.unrolls_inner_loops = plan.gpu_shape && words != 0;
    return words;
}

void choose_lanes(RowPlan& plan, const Tuning& tuning, Count most_on_gpu) {
    walk_along(plan, plan.row_axis() - (plan.across ? 1 : 0));
    const Count extent = plan.extents[plan.vector_axis];
    const Count held = hold_streams(plan);
    if (held != 0)
        most_on_gpu =
            std::clamp<Count>(std::bit_floor(2 * tuning[row_tuning::most_items] / held), 1, most_on_gpu);
    const Count widest = widest_lanes(plan, tuning[elementwise_tuning::vector_bytes]);
    int& lanes = plan.lanes =
        static_cast<int>(std::min({widest, std::bit_floor(extent), plan.gpu_shape ? most_on_gpu : widest}));
    // A GPU moves a vector in one instruction only when it is aligned.
    const auto is_whole = [&](const Stream& stream) {
        return is_aligned(plan, stream, lanes) && (stream.walk != Walk::strided || stream.items < plan.count);
    };
    while (plan.gpu_shape && lanes > 1 &&
           (extent % lanes != 0 || !std::ranges::all_of(plan.streams, is_whole)))
        lanes /= 2;
    plan.held_words = held * lanes;
    plan.is_ragged = extent % lanes != 0;
    plan.tasks = plan.count / plan.length();
    if (plan.across) plan.tasks = plan.tasks / extent * divide_up(extent, lanes);
}

Count tasks_for_a_core(const RowPlan& plan, const Tuning& tuning) {
    const Count items = std::min(plan.segment, plan.length()) * (plan.across ? plan.lanes : 1);
    return divide_up(tuning[row_tuning::per_group], items * divide_up(plan.work() + 1, 64));
}

void divide_among_cores(RowPlan& plan, const Phases& phases, const Tuning& tuning) {
    const Count all_turns = divide_up(plan.length(), plan.along());
    const Count work = plan.work();
    plan.unroll =
        all_turns <= 4 && work <= 128 ? all_turns : std::clamp<Count>(std::bit_floor(256 / work), 1, 4);
    const Count turns = round_up(all_turns, plan.unroll);
    plan.set_segment(turns);
    if (plan.segment != plan.length()) plan.edge = RowPlan::Edge::skipped;
    plan.teams = tasks_for_a_core(plan, tuning);
    if (turns == plan.unroll || phases.carried_bytes == 0) return;
    // They wait on the stack, of which a thread may have only 2 MiB.
    if (turns * plan.lanes * phases.carried_bytes > 2 * tuning[row_tuning::bytes]) {
        plan.carry = RowPlan::Carry::computed_again;
    } else {
        plan.room = std::max<Count>(std::bit_ceil(turns), 256);
    }
}

void divide_map(RowPlan& plan, const Tuning& tuning) {
    const bool has_loops = plan.has_inner_loops();
    choose_lanes(plan, tuning, has_loops ? tuning[row_tuning::inner_lanes] : 4);
    plan.unroll = plan.gpu_shape
                      ? plan.turns_for_code(tuning[has_loops ? row_tuning::inner_unroll : row_tuning::tile])
                      : 1;
    // Long segments spread the cost of holding a stream.
    const Count to_be_busy = std::bit_floor(plan.count / plan.lanes / tuning[row_tuning::busy]);
    plan.segment =
        std::max(plan.unroll,
                 has_loops ? std::min(tuning[row_tuning::inner_tile], std::max<Count>(to_be_busy, 16)) : 1);
    if (plan.length() <= plan.unroll) plan.segment = plan.unroll = plan.length();
    while (plan.segment > plan.length()) plan.segment /= 2;
    if (plan.length() % plan.segment != 0)
        plan.edge = plan.gpu_shape ? RowPlan::Edge::shifted : RowPlan::Edge::skipped;
    plan.levels = plan.segment == plan.unroll ? 1 : 2;
    plan.near_tasks = divide_up(plan.columns(), plan.lanes) * (plan.near_tasks / plan.columns());
    plan.tasks *= divide_up(plan.length(), plan.segment);
    plan.teams = plan.gpu_shape ? tuning[row_tuning::group_size] : tasks_for_a_core(plan, tuning);
}

/// Lanes that cannot share a load can still share one with later turns.
const char* quad_turn(const RowPlan& plan, const Stream& stream) {
    if (!plan.gpu_shape || stream.role != Stream::Role::input || stream.is_table() ||
        stream.dtype.size() != 4 || !stream.dtype.is_number() || stream.walk == Walk::unit ||
        plan.is_in_place)
        return nullptr;
    const int row = plan.row_axis();
    const bool is_inner = stream.inner_length != 0;
    std::int64_t places = stream.offset;
    for (int axis = 0; axis < (is_inner ? plan.rank : row); ++axis) places |= stream.strides[axis];
    if (is_inner) return stream.inner_stride == 1 && (places | stream.inner_length) % 4 == 0 ? "k" : nullptr;
    const bool is_in_step = plan.across && plan.reduces && plan.edge != RowPlan::Edge::clamped &&
                            (plan.unroll | plan.length()) % 4 == 0;
    return is_in_step && stream.strides[row] == 1 && places % 4 == 0 ? "turn" : nullptr;
}

void settle_access(RowPlan& plan, const Phases& phases, const Tuning& tuning) {
    plan.is_in_place = phases.is_in_place;
    // No work-item may then read an item that is another's to write.
    if (plan.is_in_place) plan.edge = RowPlan::Edge::skipped;
    find_short_strides(plan);
    plan.neighbours = find_neighbours(plan, plan.row_axis(), plan.row_axis() - 1);
    for (Stream& stream : plan.streams) stream.quad_turn = quad_turn(plan, stream);
    share_arguments(plan);

    Count written = 0;
    bool is_whole = !plan.is_ragged;
    for (const Stream& output : std::span(plan.streams).first(plan.results.size())) {
        written += output.items * output.dtype.size();
        is_whole = is_whole && is_aligned(plan, output, plan.lanes);
    }
    plan.bypasses_cache = !plan.gpu_shape && plan.lanes > 1 && is_whole && !plan.is_in_place &&
                          written >= tuning[settings::stream_from_bytes];
}

}  // namespace

std::uint64_t RowPlan::turns_for_code(std::uint64_t most) const {
    return std::max<Count>(std::min(std::bit_floor(most_unrolled_work / (Count{work() + 1} * lanes)), most),
                           1);
}

void RowPlan::set_segment(std::uint64_t turns) {
    segment = turns * gang * along();
    room = unroll;
    levels = turns == unroll ? 1 : round_up(std::bit_width(turns / unroll), 10);
}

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
    add_bytes(key, unrolls_inner_loops, cell_bytes, cell_bytes >> 8);
    for (const auto& [of, later_turns, later_lanes] : neighbours)
        add_bytes(key, of, later_turns, later_lanes);
    for (const Stream& stream : streams)
        add_bytes(key, stream.is_held, stream.quad_turn != nullptr, stream.items < count);
    add_to_key(*this, key);
    return key;
}

RowPlan plan_rows(Body body, const AxisList& reduced, const RowDevice& device) {
    RowPlan plan{unroll_components(std::move(body), reduced)};
    std::array groups{moving_axes(plan.shape).without(reduced), reduced};
    const Stream& leader = leading_stream(plan);
    sort_by_stream(groups[0], leader.items == plan.shape.size() ? leader : plan.streams[0]);
    arrange_axes(plan, groups);
    const Tuning& tuning = device.tuning;
    plan.gpu_shape = tuning.gpu_shape;
    plan.is_cached = repeats_inputs(plan.count, leader.items);
    plan.across = takes_lanes_across(plan, tuning);
    // Long work on few rows waits for its compiler, and for each instruction's latency.
    const bool is_long =
        plan.work() > most_unrolled_work / 8 && plan.length() <= tuning[row_tuning::largest_group];
    const Tunable& cached_lanes = plan.has_inner_loops() ? row_tuning::inner_lanes : row_tuning::cached_lanes;
    choose_lanes(plan, tuning, plan.is_cached && plan.across ? tuning[cached_lanes] : (is_long ? 1 : 4));
    const Phases phases = plan.phases();
    plan.cell_bytes = phases.cell_bytes * (plan.across ? plan.lanes : 1);
    plan.gpu_shape ? divide_among_teams(plan, device) : divide_among_cores(plan, phases, tuning);
    settle_access(plan, phases, tuning);
    return plan;
}

std::optional<RowPlan> plan_map_by_rows(const Body& body, const Tuning& tuning) {
    // A core finds its neighbours in the cache, and a single read is nothing beside a GPU's memory.
    constexpr Count least_spared = 2;
    const bool has_loops = body.has_inner_loops();
    if (body.shape.rank() < 2 || body.may_fault() ||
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
    plan.gpu_shape = tuning.gpu_shape;
    plan.across = true;
    plan.reduces = false;
    divide_map(plan, tuning);
    settle_access(plan, plan.phases(), tuning);
    return plan;
}

}  // namespace clave::detail
