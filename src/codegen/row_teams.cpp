// Dividing rows among a GPU's work-items.

#include "codegen/row_plan.hpp"
#include "codegen/row_tuning.hpp"
#include "core/math.hpp"
#include "runtime/settings.hpp"

#include <algorithm>
#include <bit>

namespace clave::detail {
namespace {

class TeamPlanner {
public:
    TeamPlanner(RowPlan& plan, const RowDevice& device)
        : plan_(plan),
          device_(device),
          tuning_(device.tuning),
          item_bytes_(leading_stream(plan).dtype.size()) {}

    void run() {
        const Count words = plan_.lanes * divide_up(item_bytes_, 4);
        usual_turns_ =
            plan_.turns_for_code(plan_.is_cached ? tuning_[row_tuning::cached_items] / plan_.lanes
                                                 : std::min<Count>(tuning_[row_tuning::items] / words, 8));
        most_turns_ =
            plan_.is_cached
                ? usual_turns_
                : std::max(usual_turns_, plan_.turns_for_code(tuning_[row_tuning::most_items] / words));
        plan_.gang = plan_.across ? 1 : gang();
        all_turns_ = divide_up(plan_.length(), plan_.gang * plan_.along());
        to_be_busy_ = std::bit_ceil(divide_up(tuning_[row_tuning::busy], plan_.tasks * plan_.gang));
        // Half of local memory is for the first step of combining, and held streams take many registers.
        const Count fitting =
            std::bit_floor(tuning_[settings::local_bytes] / 2 / plan_.cell_bytes * plan_.gang);
        largest_group_ = std::max(
            std::min(tuning_[plan_.held_words > 16 ? row_tuning::group_size : row_tuning::largest_group],
                     fitting),
            plan_.gang);

        const Count side = teams_side_by_side();
        const Count turns = divide_row(side);
        plan_.teams = teams(side);
        plan_.set_segment(turns);
        if (plan_.members * plan_.segment != plan_.length())
            plan_.edge = plan_.is_cached ? RowPlan::Edge::skipped : RowPlan::Edge::clamped;
        if (turns != plan_.unroll) choose_carry(turns);
    }

private:
    using Count = std::uint64_t;

    /// So many combine their cells in two steps.
    static constexpr Count most_members = 256;
    static constexpr Count sector_bytes = 32;
    static constexpr Count line_bytes = 128;

    /// A short row needs only enough work-items to cover a sector, and one that a single load takes needs
    /// one.
    Count gang() const {
        const Count given = tuning_[row_tuning::gang];
        // With one item to a load, each of a warp's five exchanges is paid for every item.
        const Count of_warp = item_bytes_ >= 16 ? 2 : 32;
        const Count most = std::min(given != 0 ? std::bit_floor(given) : (device_.has_warps ? of_warp : 1),
                                    tuning_[row_tuning::group_size]);
        const Count vectors = plan_.length() / plan_.lanes;
        const Count for_sector =
            plan_.length() * item_bytes_ <= 16
                ? 1
                : std::min(sector_bytes / (plan_.lanes * item_bytes_), std::bit_floor(vectors));
        return std::clamp<Count>(std::max(std::bit_ceil(divide_up(vectors, usual_turns_)), for_sector), 1,
                                 most);
    }

    /// Across rows they read whole lines, or halves of them if the rows would else not fit their registers.
    Count teams_side_by_side() const {
        if (!plan_.across) return 1;
        const Count wanted = plan_.is_cached ? tuning_[row_tuning::cached_teams]
                                             : std::min<Count>(line_bytes / (plan_.lanes * item_bytes_), 32);
        const Count side = std::clamp<Count>(wanted, 1, std::min(std::bit_ceil(plan_.tasks), largest_group_));
        return !plan_.is_cached && side > 1 && all_turns_ > largest_group_ / side * most_turns_ ? side / 2
                                                                                                : side;
    }

    /// Chooses the members, and gives the turns of each.
    Count divide_row(Count side) {
        const Count most = std::min({most_members, largest_group_ / (plan_.gang * side),
                                     plan_.is_cached ? to_be_busy_ : most_members});
        Count turns = usual_turns_;
        while (turns > 1 && divide_up(all_turns_, turns / 2) <= std::min(most, to_be_busy_ / 4)) turns /= 2;
        // With many rows, smaller groups let one load while another on the same core computes.
        while (turns < most_turns_ && to_be_busy_ < 8 * most &&
               divide_up(all_turns_, turns) * plan_.gang * side > tuning_[row_tuning::group_size])
            turns *= 2;
        while (divide_up(all_turns_, turns) > most) turns *= 2;
        plan_.members = divide_up(all_turns_, turns);
        plan_.unroll = turns <= most_turns_ ? std::min(turns, all_turns_) : usual_turns_;
        if (plan_.members == 1) return round_up(all_turns_, plan_.unroll);
        // Few different numbers of members serve all lengths. But a row in local memory has none to spare.
        const Count above = std::bit_ceil(plan_.members);
        if (turns == plan_.unroll || plan_.members > plan_.gang)
            plan_.members = plan_.members > 2 && plan_.members <= above / 4 * 3 ? above / 4 * 3 : above;
        return turns;
    }

    Count teams(Count side) const {
        const Count group = std::min(tuning_[row_tuning::group_size], largest_group_);
        const Count team = plan_.gang * plan_.members;
        Count count = plan_.members > 1 && to_be_busy_ > plan_.members
                          ? side
                          : std::max(side, std::bit_floor(group / team));
        // A warp must be whole.
        while (plan_.gang > 1 && count * team % std::min<Count>(32, group) != 0) count *= 2;
        return count;
    }

    void choose_carry(Count turns) {
        const Phases phases = plan_.phases();
        if (phases.carried_bytes == 0) return;
        const Count bytes = turns * plan_.group_size() * plan_.lanes * phases.carried_bytes +
                            2 * plan_.teams * plan_.members * plan_.cell_bytes;
        if (!plan_.is_cached &&
            (bytes <= tuning_[settings::local_bytes] || bytes <= device_.most_local_bytes())) {
            plan_.carry = RowPlan::Carry::in_local;
        } else if (plan_.is_cached || phases.loops <= most_loops_without_carrying) {
            plan_.carry = RowPlan::Carry::computed_again;
            return;
        }
        plan_.room = turns;
    }

    RowPlan& plan_;
    const RowDevice& device_;
    const Tuning& tuning_;
    Count item_bytes_;
    Count usual_turns_ = 1;
    Count most_turns_ = 1;  ///< whose values registers hold
    Count all_turns_ = 1;
    Count to_be_busy_ = 1;  ///< the members that would fill the device
    Count largest_group_ = 1;
};

}  // namespace

void divide_among_teams(RowPlan& plan, const RowDevice& device) { TeamPlanner(plan, device).run(); }

}  // namespace clave::detail
