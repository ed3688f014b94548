// Most graphs are a few maps over stored arrays, alone or under one reduction or call. There is nothing to
// decide about those, and deciding would take longer than a launch.

#include "schedule/rules.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

class LoneKernel {
public:
    explicit LoneKernel(Schedule& schedule) : schedule_(schedule) {}

    bool make(const Root& root) {
        const Node& node = *root.node;
        const bool is_held = root.node.use_count() > 1;
        schedule_.nodes.reserve(most_nodes);
        schedule_.buffers.reserve(4);
        if (!root.target) schedule_.buffers.push_back({nullptr, node.dtype, node.shape(), {}, true});
        const BufferView& result = schedule_.results.emplace_back(
            BufferView{root.target ? buffer_of(schedule_, root.target, walk_) : 0, node.dtype,
                       root.target ? root.layout : dense_layout(node.shape())});
        const Shape& shape = result.layout.shape;
        if (shape.size() == 0) return false;

        ScheduledKernel& kernel = schedule_.kernels.emplace_back();
        if (node.operands.empty() || is_map(node.kind)) {
            Body& body = start_body(kernel, shape, &result);
            if (!add_result(body, root.node, true) || races(body, result, true)) return false;
        } else {
            schedule_.nodes.push_back(root.node);
            work_ = heavy_work;
            const bool is_made =
                shape.size() == node.shape().size() &&
                (node.kind == NodeKind::reduce ? reduce(kernel, node, result)
                                               : node.kind == NodeKind::result && call(kernel, node, result));
            if (!is_made) return false;
        }
        if (root.is_kept || (is_held && work_ >= heavy_work && shape == node.shape()))
            schedule_.kept.push_back({&node, result, root.is_kept});
        return true;
    }

    bool make(std::span<const Root> roots, const OperandKernel& wanted) {
        schedule_.nodes.reserve(most_nodes);
        ScheduledKernel& kernel =
            schedule_.kernels.emplace_back(ScheduledKernel{ScheduledKernel::Kind::operands, wanted.name});
        Body& body = start_body(kernel, wanted.shape);
        other_bytes_ = wanted.argument_bytes;
        return std::ranges::all_of(roots, [&](const Root& root) { return add_result(body, root.node); });
    }

private:
    static constexpr std::size_t most_nodes = 16;

    bool reduce(ScheduledKernel& kernel, const Node& node, const BufferView& result) {
        const auto& reducer = node.about<Reducer>();
        kernel = {ScheduledKernel::Kind::reduce, reducer.name, &node, {}, reducer.axes};
        kernel.bodies.reserve(2);
        other_bytes_ = reduction_bytes(node.shape());
        Body& cells = start_body(kernel, reducer.shape);
        const auto add = [&](const Node::Link& part) { return add_result(cells, part.node); };
        if (!std::ranges::all_of(node.operands, add) || races(cells, result, false) ||
            repeats_inputs(cells.shape.size(), cells.input_items()))
            return false;
        Body& epilogue = start_body(kernel, result.layout.shape, &result);
        epilogue.steps.push_back({NodeKind::reduce, node.dtype, &node});
        epilogue.results.push_back(0);
        return true;
    }

    bool call(ScheduledKernel& kernel, const Node& node, const BufferView& result) {
        const NodePtr& source = schedule_.nodes.emplace_back(node.operands[0].node);
        const auto& about = source->about<Call>();
        if (about.results.size() != 1 || result.layout.shape != node.shape()) return false;
        kernel = {ScheduledKernel::Kind::call, about.name, source.get(), {}, {}, {result}};
        kernel.bodies.reserve(source->operands.size());
        other_bytes_ = call_bytes(source->operands.size());
        return std::ranges::all_of(source->operands,
                                   [&](const Node::Link& operand) {
                                       const Shape& shape = operand.node->shape();
                                       return (about.fuses || operand.node->storage) && shape.size() != 0 &&
                                              add_result(start_body(kernel, shape), operand.node);
                                   }) &&
               call_can_write(schedule_, kernel, result);
    }

    static Body& start_body(ScheduledKernel& kernel, const Shape& shape, const BufferView* output = nullptr) {
        Body& body = kernel.bodies.emplace_back();
        body.shape = shape;
        body.steps.reserve(4);
        body.streams.reserve(4);
        if (output != nullptr)
            body.streams.push_back(
                make_stream(Stream::Role::output, output->dtype, output->buffer, output->layout, shape));
        return body;
    }

    bool add_result(Body& body, const NodePtr& node, bool is_root = false) {
        if (node->depth >= most_nodes) return false;
        // An earlier body may have had the same nodes.
        if (body.results.empty()) body_walk_ = Mark::new_walk();
        const std::optional<StepId> step = add(body, node, is_root);
        if (!step) return false;
        body.results.push_back(*step);
        const KernelSize size{
            .streams = static_cast<std::uint32_t>(body.streams.size()),
            .constants = static_cast<std::uint32_t>(body.steps.size() - body.streams.size() + 1)};
        return size.fits({rank_for(body.shape) + 1, other_bytes_});
    }

    /// Nothing for a node that the scheduler has to weigh.
    std::optional<StepId> add(Body& body, const NodePtr& pointer, bool is_root = false) {
        const Node& node = *pointer;
        if (node.mark.walk == body_walk_) return static_cast<StepId>(node.mark.index);
        if (++visited_ > most_nodes) return std::nullopt;
        StepId index = 0;
        if (node.storage || node.kind == NodeKind::position) {
            const int buffer = node.storage ? buffer_of(schedule_, node.storage, walk_,
                                                        byte_range(node.layout, node.dtype.size()))
                                            : -1;
            index = body.read(make_stream(node.storage ? Stream::Role::input : Stream::Role::position,
                                          node.dtype, buffer, node.layout, body.shape));
        } else if (is_map(node.kind) || node.kind == NodeKind::constant) {
            Step step{node.kind, node.dtype, &node};
            const bool may_be_kept = is_map(node.kind) && !is_root && node.has_run;
            if (may_be_kept || (step.is_costly() && node.shape().size() < body.shape.size()))
                return std::nullopt;
            for (const Node::Link& link : node.operands) {
                const std::optional<StepId> operand = add(body, link.node);
                if (!operand) return std::nullopt;
                step.operands.at(step.arity++) = *operand;
            }
            work_ += is_map(node.kind) ? work_of(node.kind, &node) : 0;
            index = static_cast<StepId>(body.steps.size());
            body.steps.push_back(step);
        } else {
            return std::nullopt;
        }
        if (!node.storage || is_root) schedule_.nodes.push_back(pointer);
        node.mark = {body_walk_, index};
        return index;
    }

    Schedule& schedule_;
    const std::uint64_t walk_ = Mark::new_walk();
    std::uint64_t body_walk_ = 0;
    std::uint32_t other_bytes_ = 0;
    std::uint32_t work_ = 0;
    std::size_t visited_ = 0;
};

}  // namespace

bool make_lone_kernel(std::span<const Root> roots, const ScheduleOptions& options, Schedule& schedule) {
    if (options.operands) return LoneKernel(schedule).make(roots, *options.operands);
    return roots.size() == 1 && LoneKernel(schedule).make(roots[0]);
}

}  // namespace clave::detail
