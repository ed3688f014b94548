#include "codegen/cells.hpp"
#include "codegen/row_plan.hpp"
#include "core/embedded.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>

namespace clave::detail {
namespace {

using fmt::format;

class RowSource {
public:
    explicit RowSource(const RowPlan& plan)
        : plan_(plan), phases_(plan.phases()), reductions_(phases_.loops) {
        for (StepId id = 0; id < plan.step_count(); ++id) {
            if (plan.steps[id].is_row_reduction()) reductions_[phases_.values[id].ready - 1].push_back(id);
            if (is_carried(id)) carried_.push_back(id);
        }
        share_slots();
    }

    std::string text() const {
        using enum RowPlan::Edge;
        Extras extras;
        for (const std::vector<StepId>& steps : reductions_) {
            if (!steps.empty()) extras.trees.push_back(steps);
        }
        const int row = plan_.row_axis();
        const std::pair<std::string_view, std::uint64_t> numbers[] = {
            {"ACROSS", plan_.across},
            {"REDUCES", plan_.reduces},
            {"RAGGED", plan_.is_ragged},
            {"EXACT", plan_.edge == none},
            {"CLAMPS", plan_.edge == clamped},
            {"SHIFTS", plan_.edge == shifted},
            {"BYPASS_CACHE", plan_.bypasses_cache},
            {"CARRIES_IN_LOCAL", plan_.carry == RowPlan::Carry::in_local},
            {"GANG", plan_.gang},
            {"MEMBERS", plan_.members},
            {"TEAM_WIDTH", std::bit_ceil(plan_.members)},
            {"TEAMS", plan_.gpu_shape ? plan_.teams : 1},
            {"UNROLL", plan_.unroll},
            {"LEVELS", plan_.levels},
            {"ROOM", plan_.room},
            {"CELL_BYTES", plan_.cell_bytes}};
        std::string text = declarations(plan_, extras);
        if (extras.trees.empty() && !plan_.has_inner_loops()) text += embedded("codegen/tree.cl");
        for (const auto& [name, value] : numbers) text += format("#define {} {}\n", name, value);
        const std::string_view shape = plan_.gpu_shape ? "gpu" : "cpu";
        return text +
               format(
                   "#define INDEX {}\n#define LENGTH extent{}\n#define COLUMNS {}\n#define PARAMETERS {}\n",
                   plan_.has_narrow_index() ? "uint" : "ulong", row,
                   row == 1 ? "(count / extent1)" : format("extent{}", row - 1),
                   parameters(plan_, !plan_.is_in_place)) +
               define("ALIASES", aliases(plan_)) +
               define("LOCATE_ROW(index)", locate_streams(plan_, 0, row, "offset", "base")) +
               define("WORK", work()) +
               format("{}{}{}", embedded(format("codegen/access_{}.cl", shape)), embedded("codegen/rows.cl"),
                      embedded(format("codegen/rows_{}.cl", shape)));
    }

private:
    std::string type_of(StepId id) const { return type_name(plan_.steps[id].dtype, plan_.lanes); }

    bool is_carried(StepId id) const {
        const Step& step = plan_.steps[id];
        // A core finds its row in the cache.
        const bool is_at_hand = !plan_.gpu_shape && !plan_.across && step.reads() &&
                                plan_.streams[step.operands[0]].walk == Walk::unit;
        return phases_.is_carried(id) && !is_at_hand && plan_.carry != RowPlan::Carry::computed_again;
    }

    /// A turn reads what it is given before it leaves anything, so a value may follow one whose last loop is
    /// its first.
    void share_slots() {
        std::ranges::stable_sort(carried_, {}, [this](StepId id) { return phases_.values[id].first; });
        for (const StepId id : carried_) {
            const auto is_free = [&](StepId other) {
                return type_of(other) == type_of(id) &&
                       phases_.values[other].last <= phases_.values[id].first;
            };
            const auto slot = static_cast<std::size_t>(std::ranges::find_if(last_in_slot_, is_free) -
                                                       last_in_slot_.begin());
            last_in_slot_.resize(std::max(last_in_slot_.size(), slot + 1));
            last_in_slot_[slots_[id] = slot] = id;
        }
    }

    Lines work() const {
        Lines lines{"const int j = 0;", "const bool is_whole = EXACT;", "const long divisor = length;"};
        for (std::size_t i = 0; i < last_in_slot_.size(); ++i)
            lines.push_back(format("DECLARE_CARRIED({}, carried{})", type_of(last_in_slot_[i]), i));
        for (std::size_t s = 0; s < plan_.streams.size(); ++s)
            lines.push_back(format("const long at{0} = base{0};", s));
        lines += hold_inner_streams(plan_);
        for (int loop = 0; loop <= phases_.loops; ++loop) {
            for (StepId id = 0; id < plan_.step_count(); ++id) {
                const Step& step = plan_.steps[id];
                if (phases_.values[id].ready == loop && !phases_.values[id].varies &&
                    !step.is_row_reduction() && !step.is_in_inner_loop())
                    lines += compute_step(plan_, id, plan_.lanes);
            }
            if (loop == phases_.loops) break;
            lines += reductions_[loop].empty()
                         ? Lines{"FOR_BLOCKS(blocks) FOR_TURNS(UNROLL) {"} + turn(loop, {}) + Lines{"}"}
                         : tree(loop);
        }
        lines.emplace_back("if (has_task && member == 0 && lane == 0) {");
        for (std::size_t s = 0; s < plan_.results.size(); ++s) {
            if (phases_.written_in[s] < 0) lines.push_back(store(s, "rows_overlap"));
        }
        return lines + Lines{"}"};
    }

    /// A loop that ends with its reductions' values.
    Lines tree(int loop) const {
        const std::vector<StepId>& steps = reductions_[loop];
        const Cells cells = Cells::of(plan_, steps);
        const std::string& name = cells.name();
        // The lanes of a turn's vectors lie between those of the gang's others.
        const bool by_items = plan_.gang > 1 && cells.keeps_order();
        const bool pairs_up = !plan_.across && !by_items && cells.keeps_order();
        const auto arguments = [&](std::string_view kind) {
            return format("{0}_no_{1}(), total{2}, blocks, UNROLL, {3}", name, kind, loop,
                          cells.keeps_order() || plan_.levels == 1 ? "LEVELS" : "0");
        };
        const std::string_view kind = by_items ? "item" : "vector";
        const std::string of_gang = format(
            "{0}_item root{1} = {0}_combine_lanes({{}}); COMBINE_GANG({0}_item, {0}_combine_items, root{1}, "
            "GANG)",
            name, loop);

        Lines fill{"if (is_live) {"};
        std::size_t count = 0;
        for (const StepId id : steps) {
            for (const StepId part : plan_.steps[id].inputs())
                fill.push_back(format("cell.part{} = v{};", count++, part));
        }
        if (plan_.is_ragged && !plan_.across)
            fill.push_back(format("if (overlap != 0) cell = {}_drop_lanes(cell, overlap);", name));
        Lines one_turn =
            Lines{format("{0}_vector cell = {0}_no_vector();", name)} + turn(loop, fill + Lines{"}"});
        if (by_items) one_turn.push_back(format(fmt::runtime(of_gang), "cell"));
        const std::string leaf = by_items ? format("root{}", loop) : "cell";
        Lines block = Lines{"FOR_TURNS(UNROLL) {"} + one_turn + Lines{format("leaves[turn] = {}; }}", leaf)};
        // A branch in each turn would cost a GPU a fifth of its time, so only a last block has them.
        if (plan_.gpu_shape && plan_.edge == RowPlan::Edge::skipped && plan_.gang == 1 && plan_.levels > 1 &&
            plan_.unroll > 1) {
            block =
                Lines{"if (has_task && begin + (block + 1) * BLOCK <= length) {",
                      "const bool is_whole = true;"} +
                block +
                Lines{"} else {", format("{}_{} rest[UNROLL];", name, kind),
                      "_Pragma(\"unroll 1\") for (int turn = 0; turn < UNROLL; ++turn) {"} +
                one_turn +
                Lines{format("rest[turn] = {}; }}", leaf), "FOR_TURNS(UNROLL) leaves[turn] = rest[turn]; }"};
        }
        Lines lines = Lines{format("BEGIN_TREE({}_{}, {})", name, kind, arguments(kind))} + block;
        lines.push_back(format("END_TREE({}_{}, {})", name,
                               pairs_up ? "pair_up" : format("combine_{}s", kind), arguments(kind)));

        const bool has_lanes_left = !plan_.across && !by_items;
        const std::string total = format("{}{}", has_lanes_left ? "root" : "total", loop);
        if (has_lanes_left) lines.push_back(format(fmt::runtime(of_gang), format("total{}", loop)));
        lines.push_back(format("COMBINE_TEAM({0}_{1}, {0}_combine_{1}s, {0}_no_{1}(), {2})", name,
                               plan_.across ? "vector" : "item", total));
        for (std::size_t i = 0; i < steps.size(); ++i)
            lines.push_back(format(
                "const {} v{} = {};", type_of(steps[i]), steps[i],
                plan_.across ? cells.result(i, total, plan_.lanes)
                             : splat(plan_.steps[steps[i]].dtype, plan_.lanes, cells.result(i, total, 1))));
        return lines;
    }

    /// The steps of a loop's turn, in their order.
    std::set<StepId> steps_in(int loop) const {
        std::vector<StepId> open;
        for (const StepId id : reductions_[loop])
            std::ranges::copy(plan_.steps[id].inputs(), std::back_inserter(open));
        for (std::size_t s = 0; s < plan_.results.size(); ++s) {
            if (phases_.written_in[s] == loop) open.push_back(plan_.results[s]);
        }
        std::set<StepId> all;
        while (!open.empty()) {
            const StepId id = open.back();
            open.pop_back();
            if (phases_.values[id].varies && all.insert(id).second && !comes_carried(id, loop) &&
                !plan_.steps[id].is_inner_reduction())
                std::ranges::copy(plan_.steps[id].inputs(), std::back_inserter(open));
        }
        return all;
    }

    bool comes_carried(StepId id, int loop) const {
        return slots_.contains(id) && phases_.values[id].first < loop;
    }

    Lines turn(int loop, const Lines& ending) const {
        Lines lines{"LOCATE_TURN", plan_.edge == RowPlan::Edge::skipped ? "if (is_live) {" : "{"};
        for (std::size_t s = 0; s < plan_.streams.size(); ++s) {
            if (plan_.streams[s].strides[plan_.row_axis()] != 0)
                lines.push_back(format("const long at{} = {};", s, place(s)));
        }
        Lines leaving;
        for (const StepId id : steps_in(loop)) {
            if (comes_carried(id, loop)) {
                lines.push_back(format("const {} v{} = CARRIED(carried{});", type_of(id), id, slots_.at(id)));
                continue;
            }
            lines += compute_step(plan_, id, plan_.lanes);
            if (slots_.contains(id))
                leaving.push_back(format("CARRIED(carried{}) = v{};", slots_.at(id), id));
        }
        for (std::size_t s = 0; s < plan_.results.size(); ++s) {
            if (phases_.written_in[s] == loop)
                leaving.push_back(format("if (is_live) {{ {} }}", store(s, "overlap")));
        }
        return lines + prefetches(loop) + leaving + ending + Lines{"}"};
    }

    /// Neighbours' places are written alike, so that the compiler sees which turns read the same item.
    std::string place(std::size_t s) const {
        const int row = plan_.row_axis();
        if (!plan_.across || plan_.edge == RowPlan::Edge::clamped)
            return format("base{}{}", s, advance(plan_, s, row, "(long)item"));
        const auto& [of, turns, lanes] = plan_.neighbours[s];
        return format("base{}{}{} + {}", of, advance(plan_, of, row, "(long)start"),
                      advance(plan_, of, row, format("(long)(turn + {})", turns)), lanes);
    }

    /// While a core computes on one row, memory can bring the next.
    Lines prefetches(int loop) const {
        Lines lines;
        for (std::size_t s = 0; !plan_.gpu_shape && !plan_.across && loop == 1 && s < plan_.streams.size();
             ++s) {
            const Stream& stream = plan_.streams[s];
            if (stream.role == Stream::Role::input && stream.walk == Walk::unit &&
                stream.items >= plan_.count)
                lines.push_back(format("prefetch_ahead(p{0} + at{0}{1}, 0);", s,
                                       advance(plan_, s, plan_.row_axis() - 1, "1")));
        }
        return lines;
    }

    std::string store(std::size_t s, std::string_view overlap) const {
        const Stream& stream = plan_.streams[s];
        const std::string operands =
            format("{0}, v{1}, p{2} + at{2}", type_name(stream.dtype, 1), plan_.results[s], s);
        if (plan_.lanes == 1 || stream.walk == Walk::fixed)
            return format("p{0}[at{0}] = v{1}{2};", s, plan_.results[s],
                          plan_.lanes == 1 ? "" : lane_of(stream.dtype, 0));
        // In place, the lanes that overlap were computed from results.
        const bool skips = plan_.is_ragged && plan_.is_in_place;
        std::string by_lanes = format("STORE_LANES({}, 0{}, {})", operands,
                                      advance(plan_, s, plan_.vector_axis, "1"), skips ? overlap : "0");
        if (stream.walk != Walk::unit) return by_lanes;
        const std::string whole =
            store_vector(plan_.bypasses_cache ? "STORE" : "STORE_ANYWHERE", stream.dtype, plan_.lanes,
                         format("v{}", plan_.results[s]), format("p{0} + at{0}", s));
        return skips ? format("if ({} != 0) {} else {}", overlap, by_lanes, whole) : whole;
    }

    const RowPlan& plan_;
    Phases phases_;
    std::vector<std::vector<StepId>> reductions_;  ///< that end each loop
    std::vector<StepId> carried_;
    std::map<StepId, std::size_t> slots_;
    std::vector<StepId> last_in_slot_;
};

}  // namespace

std::string generate_source(const RowPlan& plan) { return RowSource(plan).text(); }

}  // namespace clave::detail
