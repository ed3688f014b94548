// Dividing terms among kernels. The terms are taken in the program's order, so that no more is live than if
// each had run at once. A map that must be stored waits in a group of its shape, which becomes one kernel
// when something needs a member. Any other map is computed by each kernel that uses it.

#include "schedule/merge.hpp"
#include "schedule/terms.hpp"

#include <algorithm>
#include <map>

namespace clave::detail {
namespace {

using Ids = std::vector<TermId>;

constexpr std::size_t most_groups = 8;
/// A map is stored early if it alone keeps this much of temporaries, in all and for each of its items.
constexpr double most_carried_bytes = 16 << 20;
constexpr double most_carried_bytes_an_item = 24;

class Scheduler {
public:
    Scheduler(Terms lowered, const ScheduleOptions& options, Schedule& schedule)
        : lowered_(std::move(lowered)),
          terms_(lowered_.all),
          states_(terms_.size()),
          options_(options),
          schedule_(schedule) {}

    void run() {
        count_uses();
        for (TermId id = 0; id < terms_.size(); ++id) {
            switch (terms_[id].kind) {
                case NodeKind::reindex: take_view(id); break;
                case NodeKind::concat: take_concat(id); break;
                case NodeKind::reduce: take_reduction(id); break;
                case NodeKind::call: take_call(id); break;
                default:
                    if (terms_[id].is_work()) take_map(id);
            }
        }
        if (const auto& wanted = options_.operands) {
            Body body = operand_body(lowered_.operands,
                                     {{rank_for(wanted->shape), wanted->argument_bytes}, wanted->shape});
            while (!groups_.empty()) flush(groups_.front()[0]);
            add_kernel({ScheduledKernel::Kind::operands, wanted->name}).bodies.push_back(std::move(body));
        }
        while (!groups_.empty()) flush(groups_.front()[0]);
        settle_kept();
        if (options_.fuses) {
            merge_kernels(schedule_, options_.costs);
            fuse_epilogues(schedule_);
        }
        settle_lifetimes();
    }

private:
    struct State {
        std::uint32_t later_uses = 0;  ///< by terms that no kernel has computed yet
        TermId last_user = 0;
        /// The last term of the same size through which all its uses pass, if it has any.
        std::optional<TermId> exit{};
        bool has_epilogue = false;  ///< of a reduction and of its exit
        bool is_grouped = false;
        std::uint32_t runs = 0;  ///< the kernels that have computed it
        double carried_bytes = 0;
        // For the kernel at hand.
        std::uint64_t walk = 0;
        std::uint32_t uses_here = 0;
        Cost cost{};
        std::uint64_t input_items = 0;
        bool needs_reduction = false;
        bool is_wanted = false;
        StepId step = 0;
    };

    /// The kernel that some terms are for.
    struct Frame : KernelRoom {
        Shape shape;
        bool writes = false;
    };

    /// A reduction whose cells are settled, and that waits for its epilogue.
    struct Waiting {
        ScheduledKernel kernel;
        std::uint32_t argument_bytes;
    };

    void count_uses() {
        for (const TermId id : lowered_.operands) states_[id].exit = id;
        for (auto id = static_cast<TermId>(terms_.size()); id-- > 0;) {
            const Term& term = terms_[id];
            const TermId exit = states_[id].exit.value_or(id);
            if (term.kind == NodeKind::reduce && !term.is_inner && exit != id &&
                !states_[exit].has_epilogue && options_.fuses)
                states_[id].has_epilogue = states_[exit].has_epilogue = terms_[exit].must_store = true;
            for (const TermId operand : term.inputs()) {
                State& state = states_[operand];
                if (state.later_uses++ == 0) state.last_user = id;
                const bool flows =
                    is_itemwise(term.kind) && term.shape().size() == terms_[operand].shape().size();
                state.exit = flows && state.exit.value_or(exit) == exit ? exit : operand;
            }
        }
    }

    void note_run(TermId id) {
        if (states_[id].runs++ != 0) return;
        for (const TermId operand : terms_[id].inputs()) --states_[operand].later_uses;
    }

    /// Adds up the temporaries that die with this term.
    void carry(TermId id) {
        for (const TermId operand : terms_[id].inputs()) {
            if (states_[operand].last_user == id)
                states_[id].carried_bytes += std::exchange(states_[operand].carried_bytes, 0);
        }
    }

    void take_map(TermId id) {
        carry(id);
        const auto items = static_cast<double>(terms_[id].shape().size());
        if (!options_.fuses ||
            states_[id].carried_bytes > std::max(most_carried_bytes, most_carried_bytes_an_item * items)) {
            store(id);
        } else if (terms_[id].must_store) {
            join_group(id);
        }
    }

    void take_view(TermId id) {
        const TermId base = terms_[id].operands[0];
        store(base);
        note_run(id);
        carry(id);
        terms_[id].buffer = terms_[base].buffer;
    }

    void take_concat(TermId id) {
        const Term& term = terms_[id];
        store_together({term.inputs().begin(), term.inputs().end()});
        note_run(id);
        note_stored(id, lowered_.destinations[term.place]);
        deliver(id);
    }

    void take_reduction(TermId id) {
        Term& term = terms_[id];
        const Terms::Domain& domain = lowered_.domains[term.domain];
        note_run(id);
        Ids parts(term.inputs().begin(), term.inputs().end());
        const Frame frame{{rank_for(domain.shape) + 1, reduction_bytes(term.shape()), true}, domain.shape};
        const Ids list = prepare(parts, frame);
        const std::uint32_t bytes = size_of(list).argument_bytes({frame.rank, own_reduction_bytes, true});
        Body cells = make_body(list, parts, domain.shape);
        term.is_inner = term.is_inner && make_inner(cells, domain.reduced, term.shape());
        if (term.is_inner) {
            term.cells = std::make_shared<Body>(std::move(cells));
            if (term.must_store) store(id);
            return;
        }
        Waiting& waiting = waiting_[id] = {
            {ScheduledKernel::Kind::reduce, term.node->about<Reducer>().name, term.node}, bytes};
        waiting.kernel.reduced = domain.reduced;
        waiting.kernel.bodies.reserve(2);
        waiting.kernel.bodies.push_back(std::move(cells));
        if (!states_[id].has_epilogue) store(id);
        // Each keeps its inputs alive.
        if (waiting_.size() > most_groups) store(waiting_.begin()->first);
    }

    void take_call(TermId id) {
        const Term& term = terms_[id];
        const auto& call = term.node->about<Call>();
        ScheduledKernel kernel{ScheduledKernel::Kind::call, call.name, term.node};
        note_run(id);
        for (std::size_t i = 0; i < term.arity; ++i) {
            const Shape& shape = term.node->operands[i].node->shape();
            const TermId operand = term.operands[i];
            if (shape.size() == 0) {
                kernel.bodies.push_back({shape, {{NodeKind::constant, terms_[operand].dtype}}, {}, {0}});
                continue;
            }
            if (!call.fuses) store(operand);
            kernel.bodies.push_back(
                operand_body({operand}, {{rank_for(shape), call_bytes(term.arity)}, shape}));
        }
        Ids results;
        for (const auto& [dtype, shape] : call.results) {
            const TermId result = results.emplace_back(id + 1 + static_cast<TermId>(results.size()));
            const auto can_write = [&](const BufferView& place) {
                return call_can_write(schedule_, kernel, place);
            };
            BufferView& place = kernel.outputs.emplace_back(place_for(result, can_write));
            note_stored(result, place);
            place.layout = broadcast_layout(place.layout, shape);
            if (is_dense(place.layout)) place.layout = dense_layout(shape, place.layout.offset);
        }
        add_kernel(std::move(kernel));
        for (const TermId result : results) deliver(result);
    }

    Body operand_body(Ids results, const Frame& frame) {
        const Ids list = prepare(results, frame);
        return make_body(list, results, frame.shape);
    }

    /// Whether its place is aligned as a new buffer is, in one row or in long ones, so that it can share a
    /// kernel's vectors.
    bool is_plain_output(TermId id) const {
        if (terms_[id].destination < 0) return true;
        const Layout& layout = lowered_.destinations[terms_[id].destination].layout;
        if (is_dense(layout)) return layout.offset % 16 == 0;
        const auto columns = static_cast<std::int64_t>(layout.shape[layout.shape.rank() - 1]);
        return layout.shape.rank() == 2 && layout.strides[1] == 1 && layout.strides[0] > 0 && columns >= 64 &&
               (layout.offset | layout.strides[0] | columns) % 16 == 0;
    }

    auto group_for(TermId id) {
        return std::ranges::find_if(
            groups_, [&](const Ids& group) { return terms_[group[0]].shape() == terms_[id].shape(); });
    }

    void join_group(TermId id) {
        if (states_[id].is_grouped) return;
        if (!is_plain_output(id)) return write_kernel({id});
        if (const auto full = group_for(id); full != groups_.end() && full->size() == most_outputs) flush(id);
        if (terms_[id].is_stored()) return;
        const auto group = group_for(id);
        (group != groups_.end() ? *group : groups_.emplace_back()).push_back(id);
        states_[id].is_grouped = true;
        // Looking for a group must stay quick.
        if (groups_.size() > most_groups) flush(groups_.front()[0]);
    }

    /// Runs the group of this term's shape.
    void flush(TermId id) {
        const auto group = group_for(id);
        Ids members = std::move(*group);
        groups_.erase(group);
        for (const TermId member : members) states_[member].is_grouped = false;
        write_kernel(std::move(members));
    }

    void store(TermId id) {
        if (terms_[id].is_stored()) return;
        if (terms_[id].is_work()) join_group(id);
        if (!terms_[id].is_stored()) states_[id].is_grouped ? flush(id) : write_kernel({id});
    }

    void store_together(const Ids& ids) {
        for (const TermId id : ids) {
            if (terms_[id].is_work()) join_group(id);
        }
        for (const TermId id : ids) store(id);
    }

    /// The terms that a kernel for these results has, each after its operands.
    Ids collect(const Ids& results) {
        Ids list;
        std::vector<std::pair<TermId, std::uint8_t>> path;
        list.reserve(16);
        path.reserve(16);
        ++walk_;
        const auto enter = [&](TermId id) {
            State& state = states_[id];
            if (std::exchange(state.walk, walk_) == walk_) return;
            state.uses_here = 0;
            state.is_wanted = false;
            path.emplace_back(id, 0);
        };
        for (const TermId result : results) {
            for (enter(result); !path.empty();) {
                const auto [id, next] = path.back();
                if (terms_[id].is_work() && !states_[id].is_grouped && next < terms_[id].arity) {
                    ++path.back().second;
                    enter(terms_[id].operands[next]);
                    if (states_[id].runs == 0) ++states_[terms_[id].operands[next]].uses_here;
                } else {
                    list.push_back(id);
                    path.pop_back();
                }
            }
            states_[result].is_wanted = true;
        }
        return list;
    }

    KernelSize size_of(const Ids& list, std::span<const TermId> outputs = {}) {
        KernelSize size;
        const std::uint64_t count = Mark::new_walk();
        buffer_walks_.resize(schedule_.buffers.size());
        for (const TermId id : outputs) size.add_stream(terms_[id].moving_axis_count(), true);
        for (const TermId id : list) {
            const Term& term = terms_[id];
            if (term.is_work() || is_waiting(id)) {
                size.work += work_of(term.kind, term.node);
            } else {
                term.count_as_leaf(
                    size, term.is_stored() && std::exchange(buffer_walks_[term.buffer], count) != count);
            }
        }
        return size;
    }

    bool is_waiting(TermId id) const {
        return terms_[id].kind == NodeKind::reduce && !terms_[id].is_inner && !terms_[id].is_stored();
    }
    bool is_used_later(TermId id) const { return states_[id].later_uses > states_[id].uses_here; }

    /// Stores whatever the kernel for these results should not compute itself, and gives the terms that are
    /// left. A kernel that writes may gain results, and lose those that are stored meanwhile.
    Ids prepare(Ids& results, const Frame& frame) {
        for (;;) {
            if (frame.writes) std::erase_if(results, [this](TermId id) { return terms_[id].is_stored(); });
            const Ids list = collect(results);
            const KernelSize size = size_of(list, frame.writes ? results : Ids());
            Ids first;
            bool has_reduction = false;
            for (const TermId id : list) {
                const bool is_fused =
                    is_waiting(id) && frame.writes && terms_[id].shape() == frame.shape &&
                    (list.size() == 1 || size.fits({frame.rank, waiting_.at(id).argument_bytes, true})) &&
                    !std::exchange(has_reduction, true);
                if (states_[id].is_grouped || (is_waiting(id) && !is_fused) ||
                    (terms_[id].is_loop() && !frame.is_generated))
                    first.push_back(id);
            }
            for (const TermId id : first) store(id);
            if (!first.empty()) continue;

            // What is repeated goes first, since the rest may then fit.
            const bool fits = size.fits(frame);
            Ids worthy = worth_storing(list, frame, fits);
            if (worthy.empty() && !fits && cut(list, frame)) continue;
            if (worthy.empty() && !fits) worthy = worth_storing(list, frame, true);
            if (worthy.empty()) return list;
            std::erase_if(worthy, [&](TermId id) {
                const bool comes_along = frame.writes && terms_[id].shape() == frame.shape &&
                                         results.size() < most_outputs && is_plain_output(results[0]);
                if (comes_along) results.push_back(id);
                return comes_along;
            });
            store_together(worthy);
        }
    }

    /// False if there is nothing left to cut off.
    bool cut(const Ids& list, const Frame& frame) {
        Ids work;
        Ids needed;
        for (const TermId id : list) {
            if (!terms_[id].is_work()) continue;
            work.push_back(id);
            if (states_[id].is_wanted || is_used_later(id)) needed.push_back(id);
        }
        if (work.size() < 2) {
            const auto loop = std::ranges::find_if(list, [this](TermId id) { return terms_[id].is_loop(); });
            if (loop != list.end() && (list.size() > 1 || !frame.writes)) work = {*loop};
            if (work.empty() || (frame.writes && terms_[work[0]].is_work())) return false;
            store(work[0]);
            return true;
        }
        for (const Ids& live : cut_work(terms_, std::move(work), needed, frame)) store_together(live);
        return true;
    }

    /// From here on the kernel at hand reads a term.
    void count_as_read(TermId id, const Frame& frame) {
        const bool is_cached = repeats_inputs(frame.shape.size(), terms_[id].items());
        states_[id].cost = {is_cached ? cached_read_work : memory_work(terms_[id].dtype.size()),
                            cached_read_work};
        states_[id].needs_reduction = false;
    }

    /// Whether later kernels had better read a term than compute it again.
    bool is_worth_sharing(TermId id, const Frame& frame) const {
        const Term& term = terms_[id];
        const State& state = states_[id];
        if (state.needs_reduction) return term.must_store || term.is_held || is_used_later(id);
        // A small value would take a launch of its own.
        const bool is_small = term.shape().size() <= frame.shape.size() / least_repeats;
        return (term.is_work() || term.is_loop()) && is_used_later(id) &&
               term.shape().size() <= state.input_items &&
               state.cost.repeated + (is_small ? 0 : state.cost.work) > most_shared_work(term.dtype.size());
    }

    /// Work that broadcasting would repeat, such as `sin(row)` in `matrix * sin(row)`; and with `shares`,
    /// what later kernels need too.
    Ids worth_storing(const Ids& list, const Frame& frame, bool shares) {
        const std::uint64_t few = frame.shape.size() / least_repeats;
        const std::uint64_t least_to_hoist =
            std::max<std::uint64_t>(heavy_work, options_.costs.launch_work / frame.shape.size());
        Ids worthy;
        const auto choose = [&](TermId id) {
            worthy.push_back(id);
            count_as_read(id, frame);
        };
        const auto hoist = [&](TermId id) {
            if (states_[id].cost.cached >= least_to_hoist && terms_[id].shape().size() <= few) choose(id);
        };
        for (const TermId id : list) {
            const Term& term = terms_[id];
            State& state = states_[id];
            const bool is_read = term.is_stored() || is_waiting(id);
            state.cost =
                Cost::of(term.is_loop() ? most_kernel_work : work_of(term.kind, term.node), state.runs);
            if (is_read) count_as_read(id, frame);
            state.input_items = is_read || term.kind == NodeKind::position
                                    ? term.items()
                                    : (term.is_loop() ? term.cells->input_items() : 0);
            state.needs_reduction = is_waiting(id);
            std::optional<TermId> last;
            for (const TermId operand : term.is_work() ? term.inputs() : std::span<const TermId>()) {
                if (std::exchange(last, operand) == operand) continue;
                if (term.shape().size() > few) hoist(operand);
                state.cost.add(states_[operand].cost);
                state.needs_reduction = state.needs_reduction || states_[operand].needs_reduction;
                state.input_items = std::max(state.input_items, states_[operand].input_items);
            }
            if (state.is_wanted && frame.writes) {
                count_as_read(id, frame);
            } else if (shares && is_worth_sharing(id, frame)) {
                choose(id);
            } else if (state.is_wanted) {
                hoist(id);
            }
        }
        return worthy;
    }

    /// A term's destination if it has one that `can_write` allows, and else a new buffer.
    BufferView place_for(TermId id, const auto& can_write) {
        const Term& term = terms_[id];
        if (term.destination >= 0 && can_write(lowered_.destinations[term.destination]))
            return lowered_.destinations[term.destination];
        schedule_.buffers.push_back({nullptr, term.dtype, term.shape(), {}, false, true});
        return {static_cast<int>(schedule_.buffers.size()) - 1, term.dtype, dense_layout(term.shape())};
    }

    void note_stored(TermId id, const BufferView& place) {
        terms_[id].buffer = place.buffer;
        terms_[id].layout = place.layout;
        states_[id].carried_bytes =
            static_cast<double>(place.layout.shape.size()) * static_cast<double>(place.dtype.size());
    }

    /// Copies a root to its destination, if it had to be written elsewhere.
    void deliver(TermId id) {
        const Term& term = terms_[id];
        if (term.destination < 0 || lowered_.destinations[term.destination].buffer == term.buffer) return;
        Body body = make_body({id}, {id}, term.shape(), 1);
        set_output(body, 0, lowered_.destinations[term.destination]);
        add_kernel({}).bodies.push_back(std::move(body));
    }

    static void set_output(Body& body, std::size_t index, const BufferView& place) {
        body.streams[index] =
            make_stream(Stream::Role::output, place.dtype, place.buffer, place.layout, body.shape);
    }

    void write_kernel(Ids results) {
        const Shape shape = terms_[results[0]].shape();
        const Ids list = prepare(results, {{rank_for(shape), own_map_bytes, true}, shape, true});
        if (results.empty()) return;
        ScheduledKernel kernel;
        for (const TermId id : list) {
            if (is_waiting(id)) kernel = std::move(waiting_.extract(id).mapped().kernel);
        }
        kernel.bodies.push_back(make_body(list, results, shape, results.size()));
        // A reduction may write an item twice, so it cannot even work in place.
        const auto can_write = [&](const BufferView& place) {
            return std::ranges::none_of(kernel.bodies, [&](const Body& body) {
                return races(body, place, kernel.kind == ScheduledKernel::Kind::map);
            });
        };
        for (std::size_t i = 0; i < results.size(); ++i) {
            const BufferView place = place_for(results[i], can_write);
            set_output(kernel.bodies.back(), i, place);
            note_stored(results[i], place);
        }
        add_kernel(std::move(kernel));
        for (const TermId id : results) deliver(id);
    }

    /// Leaves room for so many outputs.
    Body make_body(const Ids& list, const Ids& results, const Shape& shape, std::size_t outputs = 0) {
        Body body{shape, {}, {}, {}};
        body.steps.reserve(list.size());
        body.streams.reserve(outputs + std::min<std::size_t>(list.size(), 4));
        body.streams.resize(outputs, {Stream::Role::output, {}});
        for (const TermId id : list) {
            const Term& term = terms_[id];
            State& state = states_[id];
            state.is_wanted = false;
            if (term.is_stored() || term.kind == NodeKind::position) {
                const auto role = term.is_stored() ? Stream::Role::input : Stream::Role::position;
                Stream stream = make_stream(role, term.dtype, term.buffer, term.layout, shape);
                stream.indexed = term.indexed;
                if (stream.is_table()) stream.items = std::min(term.items(), shape.size());
                state.step = body.read(stream);
                continue;
            }
            if (term.is_loop()) {
                state.step = add_inner_loop(body, term);
                continue;
            }
            Step step{term.kind, term.dtype, term.node};
            if (term.is_work()) {
                note_run(id);
                for (const TermId operand : term.inputs())
                    step.operands.at(step.arity++) = states_[operand].step;
            }
            const bool is_copy = term.kind == NodeKind::cast && term.node == nullptr;
            state.step = is_copy ? step.operands[0] : static_cast<StepId>(body.steps.size());
            if (!is_copy) body.steps.push_back(step);
        }
        for (const TermId id : results) body.results.push_back(states_[id].step);
        keep_inputs_of_held(list, outputs != 0 ? std::span(results) : std::span<const TermId>());
        return body;
    }

    /// A value that is held but not stored will be computed again, from the temporaries that it reads now.
    void keep_inputs_of_held(const Ids& list, std::span<const TermId> written) {
        std::for_each(list.rbegin(), list.rend(), [&](TermId id) {
            const Term& term = terms_[id];
            if (term.is_stored() && states_[id].is_wanted)
                schedule_.buffers[term.buffer].is_temporary = false;
            if (!term.is_work() || !(term.is_held || states_[id].is_wanted) ||
                std::ranges::count(written, id) != 0)
                return;
            for (const TermId operand : term.inputs()) states_[operand].is_wanted = true;
        });
    }

    ScheduledKernel& add_kernel(ScheduledKernel kernel) {
        return schedule_.kernels.emplace_back(std::move(kernel));
    }

    /// Says which nodes keep their items.
    void settle_kept() {
        for (const auto& [node, id, is_held, is_heavy] : lowered_.wholes) {
            const Term& term = terms_[id];
            if (!term.is_stored()) continue;
            ScheduledBuffer& buffer = schedule_.buffers[term.buffer];
            // A root's place is the user's to write, so keeping a value there may cost a copy later.
            const bool is_given = buffer.is_result || buffer.storage;
            if (is_given ? !is_held || !is_heavy : !is_held && buffer.is_temporary) continue;
            buffer.is_temporary = false;
            const Shape& shape = node->shape();
            schedule_.kept.push_back(
                {node,
                 {term.buffer, term.dtype,
                  term.shape().size() == shape.size() ? compose(dense_layout(shape), term.layout).value()
                                                      : broadcast_layout(term.layout, shape)}});
        }
    }

    /// Says when each temporary can go.
    void settle_lifetimes() {
        std::vector<bool> is_seen(schedule_.kernels.size() > 1 ? schedule_.buffers.size() : 0);
        // What the last kernel uses goes with the schedule.
        std::for_each(schedule_.kernels.rbegin(), schedule_.kernels.rend(), [&](ScheduledKernel& kernel) {
            const auto note = [&](int buffer) {
                if (buffer < 0 || is_seen.empty() || is_seen[buffer] ||
                    !schedule_.buffers[buffer].is_temporary)
                    return;
                is_seen[buffer] = true;
                if (&kernel != &schedule_.kernels.back()) kernel.last_uses.push_back(buffer);
            };
            for (const Body& body : kernel.bodies) {
                for (const Stream& stream : body.streams) note(stream.buffer);
            }
            for (const BufferView& place : kernel.outputs) note(place.buffer);
        });
    }

    Terms lowered_;
    std::vector<Term>& terms_;
    std::vector<State> states_;
    const ScheduleOptions& options_;
    Schedule& schedule_;
    std::vector<Ids> groups_;
    std::map<TermId, Waiting> waiting_;
    std::vector<std::uint64_t> buffer_walks_;  ///< the last count that met each
    std::uint64_t walk_ = 0;
};

}  // namespace

Schedule make_schedule(std::span<const Root> roots, const ScheduleOptions& options) {
    Schedule schedule;
    if (options.fuses && make_lone_kernel(roots, options, schedule)) return schedule;
    schedule = {};
    Scheduler(lower(roots, options, schedule), options, schedule).run();
    return schedule;
}

}  // namespace clave::detail
