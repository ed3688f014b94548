#include "evaluate/body_launch.hpp"
#include "ops/operands.hpp"
#include "ops/reduce/plan.hpp"
#include "ops/reduce/tuning.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

/// A body whose results are the cells that a pass has written.
Body body_of(std::span<const AnyView> cells) {
    Body body{cells[0].shape(), {}, {}, {}};
    for (const AnyView& part : cells) {
        Stream stream = make_stream(Stream::Role::input, part.dtype(), static_cast<int>(body.streams.size()),
                                    Access::layout(part), body.shape);
        stream.storage = Access::storage(part).get();
        body.results.push_back(body.read(stream));
    }
    return body;
}

/// Lays the epilogue over the outputs. They come in the order that the input lies in, which need not be its
/// own.
void arrange_epilogue(Body& epilogue, AxisList kept) {
    AxisList ascending = kept;
    std::sort(ascending.axes.data(), ascending.axes.data() + ascending.size);
    const AxisList own = moving_axes(epilogue.shape);
    for (std::size_t i = 0; i < kept.size; ++i)
        kept.axes[i] = own.axes[std::ranges::find(ascending, kept.axes[i]) - ascending.begin()];
    arrange_axes(epilogue, {&kept, 1});
    walk_along(epilogue, epilogue.rank - 1);
}

/// It takes whole vectors where the last pass has them, and every stream can follow.
void choose_lanes(Body& epilogue, const ReducePlan& plan) {
    epilogue.gpu_shape = plan.gpu_shape;
    const bool follows = std::ranges::all_of(epilogue.streams, [&](const Stream& stream) {
        return (stream.role != Stream::Role::output || stream.walk == Walk::unit) &&
               (!plan.gpu_shape || is_aligned(epilogue, stream, plan.lanes));
    });
    const bool has_vectors =
        plan.across && epilogue.rank == 1 && follows && widest_lanes(epilogue, 128) >= plan.lanes;
    epilogue.lanes = has_vectors ? plan.lanes : 1;
}

}  // namespace

void run_reduction(ScheduledKernel& kernel, const Device& device) {
    const Reducers reducers(kernel.bodies[1]);
    const Reducer& reducer = reducers.first();
    const std::string_view name = reducer.name;
    Context& context = context_of(device, name);
    Body& epilogue = kernel.bodies[1];
    const std::uint64_t count = kernel.bodies[0].shape.size();
    const TuningScope scope(context.tuned(reduce_tuning::family, count));
    ReducePlan plan = plan_reduction(std::move(kernel.bodies[0]), kernel.reduced, reducers, context.tuning());
    arrange_epilogue(epilogue, reducer.by_rows ? AxisList() : plan.kept);

    std::vector<AnyView> earlier;  // the cells that the plan reads, after the first pass
    const auto launch_pass = [&](std::span<const AnyView> cells) {
        const Body* after = cells.empty() ? &epilogue : nullptr;
        if (has_many_arguments(plan) || has_many_arguments(epilogue)) {
            share_arguments(plan);
            if (after != nullptr) share_arguments(epilogue);
        }
        const auto source = [&] { return reduction_source(plan, reducers, after); };
        Launch launch(kernel_for(plan, device, name, reduction_key(plan, reducers, after), "clave_reduce",
                                 source, {{}, reducer.function.get(), after}));
        add_arguments(launch, plan, name);
        launch.arg(plan.outputs).arg(plan.length).arg(plan.segment_length).arg(plan.segments).arg(plan.share);
        for (const AnyView& part : cells) launch.arg(storage_of(part, name).buffer(name, Use::write));
        if (after != nullptr) add_arguments(launch, epilogue, name);
        if (after != nullptr && reducers.has_mean) launch.arg(count / epilogue.count);
        launch.describe([&] {
            const std::string title = reductions_title(epilogue);
            Work work{earlier.empty() ? title_of(plan, title) : step_title(title, "combine"),
                      moved_bytes(plan) + (after != nullptr ? moved_bytes(epilogue) : 0)};
            if (after != nullptr) add_functions_to_title(work.name, epilogue);
            for (const AnyView& part : cells) work.bytes += bytes_of(part);
            return work;
        });
        launch.run(plan.groups, plan.group_size);
    };

    while (plan.segments > 1 || plan.outputs > epilogue.count) {
        // Rows are finished before they are combined, so that their segments' length does not show.
        const Shape shape = plan.segments == 1 ? Shape(plan.outputs)
                            : plan.across      ? Shape(plan.segments, plan.outputs)
                                               : Shape(plan.outputs, plan.segments);
        std::vector<AnyView> cells;
        for (const StepId part : plan.results)
            cells.emplace_back(AnyArray::uninitialized(device, plan.steps[part].dtype, shape));
        launch_pass(cells);
        earlier = std::move(cells);
        AxisList along;
        along.push_back(plan.segments == 1 || plan.across ? 0 : 1);
        plan = plan_reduction(body_of(earlier), along, reducers, context.tuning());
    }
    choose_lanes(epilogue, plan);
    launch_pass({});
}

}  // namespace clave::detail
