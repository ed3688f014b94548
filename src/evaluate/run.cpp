#include "evaluate/run.hpp"

#include "codegen/row_tuning.hpp"
#include "core/access.hpp"
#include "evaluate/body_launch.hpp"
#include "evaluate/evaluate.hpp"
#include "runtime/build_ahead.hpp"
#include "runtime/settings.hpp"
#include "schedule/cache.hpp"

#include <algorithm>
#include <condition_variable>

namespace clave::detail {
namespace {

/// Guarded by the graph's lock, and never destroyed.
struct Runs {
    static Runs& all() {
        static Runs* const runs = std::make_unique<Runs>().release();
        return *runs;
    }

    std::vector<const Run*> open;
    std::condition_variable_any changed;
    int waiting = 0;
    ScheduleCache schedules;
};

thread_local int open_runs = 0;
thread_local int launching_runs = 0;

/// An operand of a call as a graph of its own, which has only maps and lookups over leaves.
AnyExpr expression_of(const Body& body, const Device& device) {
    if (body.shape.size() == 0) return AnyArray::uninitialized(device, body.steps[0].dtype, body.shape);
    std::vector<NodePtr> nodes;
    nodes.reserve(body.steps.size());
    for (const Step& step : body.steps) {
        if (step.kind == NodeKind::constant) {
            nodes.push_back(full_node(device, body.shape, step.node->value));
        } else if (is_map(step.kind)) {
            std::array<NodePtr, most_operands> operands;
            for (std::size_t i = 0; i < step.arity; ++i) operands[i] = nodes[step.operands[i]];
            nodes.push_back(remapped(*step.node, std::span(operands).first(step.arity)));
        } else if (step.kind == NodeKind::lookup) {
            const Stream& table = body.streams[body.steps[step.operands[0]].operands[0]];
            Layout rule = table.layout(body.shape);
            rule.offset -= span_of(rule, table.indexed).offset;
            std::vector<NodePtr> indices;
            for (const StepId index : step.inputs().subspan(1)) indices.push_back(nodes[index]);
            nodes.push_back(lookup_node(nodes[step.operands[0]], rule, {table.indexed, true}, indices));
        } else {
            const Stream& stream = body.streams[step.operands[0]];
            Layout layout = stream.layout(body.shape);
            if (stream.is_table()) layout = span_of(layout, stream.indexed);
            nodes.push_back(stream.in_memory() ? input_node(device, step.dtype, layout,
                                                            storage_of(stream).shared_from_this())
                                               : position_node(device, layout, step.dtype));
        }
    }
    return make_expr(nodes[body.results[0]]);
}

}  // namespace

ScheduleOptions schedule_options(const Device& device) {
    const Context& context = context_of(device, "evaluating");
    return {context.tuning()[settings::fuses] != 0,
            {},
            row_tuning::costs(context.tuning(), context.ptx_level() >= 90)};
}

void ScheduleLog::note(const Schedule& schedule) {
    if (current == nullptr || current->text_ == nullptr) return;
    ScheduleLog* log = current;
    while (log->outer_ != nullptr && log->outer_->text_ == log->text_) log = log->outer_;
    *log->text_ += describe(schedule, log->kernels_ + 1);
    log->kernels_ += schedule.kernels.size();
}

Run::Run(const Device& device, std::span<const Root> roots, std::string_view operation,
         const std::optional<OperandKernel>& operands)
    : device_(device), operation_(operation) {
    ScheduleOptions options = schedule_options(device_);
    options.operands = operands;
    if (Recording* recording = Recording::current()) recording->check(roots);
    std::vector<Root> prepared;
    if (Preparer::current != nullptr) prepared = Preparer::current->prepare(roots);
    const auto lock = lock_graph();
    ScheduleCache& cache = Runs::all().schedules;
    const std::uint64_t misses = cache.misses();
    schedule_ = cache.schedule(prepared.empty() ? roots : prepared, options);
    is_new_ = cache.misses() != misses;
    if (!is_launching()) ScheduleLog::note(schedule_);
    Runs::all().open.push_back(this);
    count_reads(1);
    ++open_runs;
}

Run::~Run() {
    if (!is_open_) return;
    const auto lock = lock_graph();
    count_reads(-1);
    close();
}

void Run::close() {
    is_open_ = false;
    --open_runs;
    std::erase(Runs::all().open, this);
}

bool Run::is_open() { return open_runs != 0; }

bool Run::is_launching() { return launching_runs != 0; }

void Run::count_reads(int change) {
    for (const ScheduledBuffer& buffer : schedule_.buffers) {
        if (buffer.read.size() != 0) static_cast<Storage&>(*buffer.storage).count_running_reads(change);
    }
    if (change < 0 && Runs::all().waiting != 0) Runs::all().changed.notify_all();
}

void Run::await_readers(std::unique_lock<std::recursive_mutex>& lock, const Storage& storage,
                        ByteRange range) {
    const auto reads = [&](const Run* run) {
        return run->thread_ != std::this_thread::get_id() &&
               std::ranges::any_of(run->schedule_.buffers, [&](const ScheduledBuffer& buffer) {
                   return buffer.read.overlaps(range) && buffer.storage.get() == &storage;
               });
    };
    Runs& runs = Runs::all();
    ++runs.waiting;
    runs.changed.wait(lock, [&] { return std::ranges::none_of(runs.open, reads); });
    --runs.waiting;
}

Storage& Run::bind(int buffer) {
    const ScheduledBuffer& planned = schedule_.buffers[buffer];
    if (planned.storage) return static_cast<Storage&>(*planned.storage);
    if (buffer != 0) made_.reserve(schedule_.buffers.size());
    if (made_.size() <= static_cast<std::size_t>(buffer)) made_.resize(buffer + 1);
    AnyArray& array = made_[buffer];
    if (!Access::storage(Access::whole(array)))
        array = AnyArray::uninitialized(device_, planned.dtype, planned.shape);
    return *Access::storage(Access::whole(array));
}

void Run::launch() {
    // A result that cannot be had should be refused before any work is done. But a call's scratch memory,
    // such as a sort's, is large, and is better gone first.
    if (std::ranges::count(schedule_.kernels, ScheduledKernel::Kind::call, &ScheduledKernel::kind) == 0) {
        for (const BufferView& result : schedule_.results) bind(result.buffer);
    }
    std::optional<BuildAhead> builds;
    if (is_new_ && context_of(device_, operation_).builds_side_by_side()) rehearse(builds.emplace());
    // The parts of a `concat` reach its target one after another.
    const auto writes = [this](const ScheduledKernel& kernel) { return writes_target(kernel); };
    const bool has_steps =
        schedule_.kernels.size() > 1 && std::ranges::count_if(schedule_.kernels, writes) > 1;
    std::optional<StepwiseWrite> stepwise;
    for (ScheduledKernel& kernel : schedule_.kernels) {
        std::optional<PrivateWrite> private_write;
        if (!stepwise && !writes(kernel)) private_write.emplace();
        if (!stepwise && !private_write && has_steps) stepwise.emplace();
        launch(kernel);
        for (const int buffer : kernel.last_uses) made_[buffer] = AnyArray();
    }
    for (const BufferView& result : schedule_.results) bind(result.buffer);
}

bool Run::writes_target(const ScheduledKernel& kernel) const {
    const auto is_target = [this](int buffer) { return schedule_.buffers[buffer].storage && heirs_.empty(); };
    for (const Body& body : kernel.bodies) {
        for (const Stream& stream : body.streams) {
            if (stream.role == Stream::Role::output && is_target(stream.buffer)) return true;
        }
    }
    return std::ranges::any_of(kernel.outputs, is_target, &BufferView::buffer);
}

void Run::launch(ScheduledKernel& kernel) {
    for (Body& body : kernel.bodies) {
        for (Stream& stream : body.streams) {
            if (stream.in_memory()) stream.storage = &bind(stream.buffer);
        }
    }
    dispatch(kernel);
}

// A call may do anything, so its kernels are left to be built as it runs, beside those that come after it.
void Run::rehearse(BuildAhead& builds) {
    const BuildAhead::Rehearsal rehearsal(builds);
    std::optional<Recording::Pause> pause;
    if (Recording* recording = Recording::current()) pause.emplace(*recording);
    for (const ScheduledKernel& kernel : schedule_.kernels) {
        if (kernel.kind == ScheduledKernel::Kind::call) continue;
        ScheduledKernel copy = kernel;
        try {
            dispatch(copy);
        } catch (const Error&) {
            return;  // it comes again in its turn
        }
    }
}

void Run::dispatch(ScheduledKernel& kernel) {
    switch (kernel.kind) {
        case ScheduledKernel::Kind::map: return launch_map(std::move(kernel.bodies[0]), device_, operation_);
        case ScheduledKernel::Kind::reduce: return kernel.node->about<Reducer>().run(kernel, device_);
        case ScheduledKernel::Kind::rows:
            return launch_rows(std::move(kernel.bodies[0]), kernel.reduced, device_, kernel.name);
        case ScheduledKernel::Kind::call: return launch_call(kernel);
        case ScheduledKernel::Kind::operands: return;
    }
}

void Run::launch_call(const ScheduledKernel& kernel) {
    std::vector<AnyExpr> operands;
    std::vector<AnyView> results;
    operands.reserve(kernel.bodies.size());
    results.reserve(kernel.outputs.size());
    for (const Body& body : kernel.bodies) {
        if (!body.writes()) operands.push_back(expression_of(body, device_));
    }
    for (const BufferView& place : kernel.outputs)
        results.push_back(make_view(bind(place.buffer).shared_from_this(), place.dtype, place.layout));
    struct Launching {
        Launching() { ++launching_runs; }
        Launching(const Launching&) = delete;
        Launching& operator=(const Launching&) = delete;
        ~Launching() { --launching_runs; }
    } const launching;
    const auto& call = kernel.node->about<Call>();
    results.empty() ? call.run_with_epilogue(operands, kernel.bodies.back()) : call.run(operands, results);
}

void Run::bequeath(std::size_t root, Storage& heir) {
    heirs_.emplace_back(schedule_.results[root].buffer, &heir);
}

void Run::hand_over(int buffer, Storage& heir) {
    Storage& own = bind(buffer);
    for (const NodePtr& reader : heir.readers.nodes())
        reader->store_at(own.shared_from_this(), reader->layout);
    heir.exchange_buffers(own);
    schedule_.buffers[buffer].storage = heir.shared_from_this();
}

void Run::finish(bool gives_results) {
    auto lock = lock_graph();
    count_reads(-1);
    const bool goes_on =
        !schedule_.kernels.empty() && schedule_.kernels.back().kind == ScheduledKernel::Kind::operands;
    if (!goes_on) close();
    for (const auto& [buffer, heir] : heirs_) {
        await_readers(lock, *heir, every_byte);
        hand_over(buffer, *heir);
    }
    for (const NodePtr& node : schedule_.nodes) node->has_run = true;
    for (const auto& [node, place, moves] : schedule_.kept) {
        ScheduledBuffer& buffer = schedule_.buffers[place.buffer];
        const bool is_free = !buffer.storage && !(gives_results && buffer.is_result);
        const auto home = std::static_pointer_cast<Storage>(node->home.lock());
        const bool fills_buffer =
            is_free && is_dense(place.layout) && node->shape().size() == buffer.shape.size();
        if (home && fills_buffer) {
            // A write takes no lock if it finds a storage neither pending nor read.
            home->count_running_reads(1);
            hand_over(place.buffer, *home);
            if (node->kind != NodeKind::constant && node->kind != NodeKind::position)
                node->store_at(home, place.layout);
            home->count_running_reads(-1);
            continue;
        }
        // Another thread may have been first, and its result may be in use.
        if ((node->storage && !(moves && is_free)) || node->kind == NodeKind::constant ||
            node->kind == NodeKind::position || bind(place.buffer).is_shared())
            continue;
        buffer.storage = bind(place.buffer).shared_from_this();
        node->store_at(buffer.storage, place.layout);
        node->owns_storage = fills_buffer;
    }
    if (!goes_on) return;
    for (Stream& stream : schedule_.kernels.back().bodies[0].streams) {
        if (!stream.in_memory()) continue;
        stream.storage = &bind(stream.buffer);
        ScheduledBuffer& buffer = schedule_.buffers[stream.buffer];
        if (buffer.storage && buffer.read.size() == 0) buffer.read = every_byte;
    }
    count_reads(1);
}

}  // namespace clave::detail
