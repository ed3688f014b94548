#include "ops/reduce/passes.hpp"

#include "evaluate/body_launch.hpp"
#include "evaluate/describe.hpp"
#include "evaluate/evaluate.hpp"
#include "ops/operands.hpp"
#include "ops/reduce/tuning.hpp"
#include "types/types.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

class Passes {
public:
    Passes(std::string_view operation, const Reducer& reducer, Device device, std::uint64_t length)
        : operation_(operation), reducer_(reducer), device_(std::move(device)), length_(length) {}

    ReducePlan plan(std::span<const NodePtr> parts, const Shape& shape, std::optional<int> axis) const {
        return plan_reduction(parts, shape, axis, reducer_, context_of(device_, operation_).tuning());
    }

    /// Runs a plan and those that follow from it. `result` is contiguous, in the plan's order of outputs.
    void run(ReducePlan current, const AnyView& result) const {
        std::vector<NodePtr> parts;  // the cells of the pass before
        for (bool by_rows = current.by_rows; by_rows || current.segments > 1;) {
            const Shape shape = current.across ? Shape(current.segments, current.outputs)
                                               : Shape(current.outputs, current.segments);
            std::vector<AnyView> cells;
            for (const std::uint8_t part : current.parts)
                cells.emplace_back(AnyArray::uninitialized(device_, current.steps[part].node->dtype, shape));
            launch(current, cells, parts.empty(), false);

            parts.clear();
            for (const AnyView& part : cells) parts.push_back(node_of(part, operation_));
            // Rows are finished before they are combined, so that their segments' length does not show.
            const bool all_rows = current.segments == 1 && std::exchange(by_rows, false);
            current = plan(parts, shape, all_rows ? std::nullopt : std::optional(current.across ? 0 : 1));
        }
        launch(current, {&result, 1}, parts.empty(), true);
    }

private:
    void launch(const ReducePlan& plan, std::span<const AnyView> outputs, bool is_first, bool is_last) const {
        const auto source = [&] { return reduction_source(plan, reducer_, is_last); };
        Launch launch(kernel_for(plan, device_, operation_, reduction_key(plan, reducer_, is_last),
                                 "clave_reduce", source, reducer_.function));
        add_arguments(launch, plan, nullptr, operation_);
        launch.arg(plan.outputs)
            .arg(plan.length)
            .arg(plan.segment_length)
            .arg(plan.segments)
            .arg(plan.share)
            .arg(offset_of(outputs[0]));
        for (const AnyView& output : outputs)
            launch.arg(storage_of(output, operation_).buffer(operation_, Use::write));
        if (is_last && reducer_.kind == Reducer::Kind::mean) launch.arg(length_);
        launch.describe([&] {
            Work work{is_first ? title_of(plan, operation_) : step_title(operation_, "combine"),
                      input_bytes(plan)};
            for (const AnyView& output : outputs) work.bytes += bytes_of(output);
            return work;
        });
        launch.run(plan.groups, plan.group_size);
    }

    std::string_view operation_;
    const Reducer& reducer_;
    Device device_;
    std::uint64_t length_;
};

bool reads(const Body& body, const AnyView& view) {
    return std::any_of(body.streams.begin(), body.streams.end(), [&](const Stream& stream) {
        return stream.node->storage.get() == Access::storage(view).get() &&
               byte_range(stream.node->layout, stream.dtype.size()).overlaps(byte_range(view));
    });
}

}  // namespace

void run_reduction(std::string_view operation, std::vector<NodePtr> parts, const Shape& shape,
                   std::optional<int> axis, const Reducer& reducer, const AnyView& target) {
    const TuningScope scope(
        context_of(target.device(), operation).tuned(reduce_tuning::family, shape.size()));
    const Passes passes(operation, reducer, target.device(), shape.size() / target.size());
    const ReducePlan plan = passes.plan(parts, shape, axis);
    for (const Step& step : plan.steps) require_fresh(*step.node, operation);

    // The outputs come in the order that the input lies in, which need not be the target's.
    Layout computed{target.shape()};
    for (int i = 0; axis && i < target.shape().rank(); ++i)
        computed.strides[i] = plan.output_strides[i < *axis ? i : i + 1];
    const bool is_aligned = target.size() == 1 || offset_of(target) % 4 == 0;
    if (is_dense(computed) && target.is_contiguous() && is_aligned && !reads(plan, target)) {
        passes.run(plan, target);
        mark_written(target);
        return;
    }
    const AnyView apart = AnyArray::uninitialized(target.device(), target.dtype(), target.size());
    passes.run(plan, apart);
    target.assign(make_view(Access::storage(apart), target.dtype(), computed));
}

}  // namespace clave::detail
