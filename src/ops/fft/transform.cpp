#include "ops/fft/transform.hpp"

#include "graph/build.hpp"
#include "ops/fft/tuning.hpp"
#include "ops/operands.hpp"
#include "runtime/build_ahead.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

Factors lengths_along(const AnyExpr& items, int axis) {
    Context& context = context_of(items.device(), "fft");
    const TuningScope scope(context.tuned(fft_tuning::family, items.shape().size()));
    const Shape& shape = items.shape();
    const bool is_row =
        std::all_of(shape.begin() + axis + 1, shape.end(), [](auto each) { return each == 1; });
    return passes_of(shape[axis], is_row, chip_limits(context, items.dtype()));
}

/// The first of several passes along an axis cannot work in place, so long axes come as early as they can.
std::vector<Pass> passes_for(const AnyExpr& items, const Transform& transform) {
    std::vector<Pass> firsts;
    for (const int axis : transform.axes)
        firsts.push_back(
            {axis, lengths_along(items, axis), 0, firsts.empty() ? transform.spectrum : Spectrum::whole});
    std::ranges::stable_partition(firsts, [](const Pass& pass) { return !pass.may_be_in_place(); });
    std::vector<Pass> passes;
    for (Pass& pass : firsts) {
        for (; pass.index < pass.lengths.size(); ++pass.index) passes.push_back(pass);
    }
    return passes;
}

/// Where each pass writes. With an epilogue there is no `output`, and the last has no place.
std::vector<AnyView> places_for(const AnyExpr& items, std::span<const Pass> passes, const AnyView* output) {
    std::vector<Shape> shapes;
    for (const Pass& pass : passes)
        shapes.push_back(
            with_extent(shapes.empty() ? items.shape() : shapes.back(), pass.axis, pass.written_extent()));
    std::vector<AnyView> places(passes.size());
    std::vector<AnyView> arrays;
    if (output != nullptr) arrays.push_back(places.back() = *output);
    for (std::size_t i = passes.size() - 1; i-- > 0;) {
        const auto& next = Access::storage(places[i + 1]);
        const auto is_free = [&](const AnyView& array) {
            return array.shape() == shapes[i] && array.dtype() == items.dtype() &&
                   Access::storage(array) != next;
        };
        if (next && passes[i + 1].may_be_in_place()) {
            places[i] = places[i + 1];
        } else if (const auto found = std::ranges::find_if(arrays, is_free); found != arrays.end()) {
            places[i] = *found;
        } else {
            places[i] =
                arrays.emplace_back(AnyArray::uninitialized(items.device(), items.dtype(), shapes[i]));
        }
    }
    return places;
}

void build_all(std::span<PassKernel> kernels, const Context& context) {
    BuildAhead builds;
    if (kernels.size() > 1 && context.builds_side_by_side()) {
        const BuildAhead::Rehearsal rehearsal(builds);
        for (PassKernel& kernel : kernels) kernel.build();
    }
    for (PassKernel& kernel : kernels) kernel.build();
}

void run_passes(const Transform& transform, const AnyExpr& items, const AnyView* output,
                const Body* epilogue) {
    const Device device = items.device();
    const Context& context = context_of(device, transform.name);
    const std::vector<Pass> passes = passes_for(items, transform);
    const TuningScope scope(context.tuned(fft_tuning::family, items.shape().size()));
    const std::vector<AnyView> places = places_for(items, passes, output);
    std::vector<PassKernel> kernels;
    kernels.reserve(passes.size());
    for (std::size_t i = 0; i < passes.size(); ++i) {
        AxisList axis;
        axis.push_back(passes[i].axis);
        Callback store = Access::storage(places[i]) ? Callback::writing(places[i], axis)
                                                    : Callback::writing(*epilogue, axis);
        Callback load = i == 0 ? Callback::computing(transform.name, items, axis, store)
                               : Callback::reading(places[i - 1], axis);
        kernels.emplace_back(transform.name, device, items.dtype(), passes[i], std::move(load),
                             std::move(store));
    }
    build_all(kernels, context);

    // The inverse is the conjugate of the conjugates' transform, so both directions share their kernels.
    const double sign = transform.is_inverse ? -1 : 1;
    std::optional<StepwiseWrite> stepwise;
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        const bool is_last = i + 1 == kernels.size();
        std::optional<PrivateWrite> private_write;
        if (!stepwise && !is_last)
            Access::storage(places[i]) == Access::storage(places.back()) ? (void)stepwise.emplace()
                                                                         : (void)private_write.emplace();
        PartFactors factors;
        if (i == 0) factors.before = {1, sign};
        if (is_last) factors.after = {transform.scale, sign * transform.scale};
        kernels[i].launch(factors);
    }
}

}  // namespace

bool has_passes(const AnyExpr& items, int axis) { return !lengths_along(items, axis).empty(); }

AnyExpr transformed(const AnyExpr& items, const Transform& transform) {
    const int first = *transform.axes.begin();
    const Shape& shape = items.shape();
    const std::vector<Pass> passes = passes_for(items, transform);
    Call call{
        .name = transform.name,
        .results = {{transform.spectrum == Spectrum::hartley ? DType(part_type(items.dtype().scalar()))
                                                             : items.dtype(),
                     transform.spectrum == Spectrum::half ? with_extent(shape, first, shape[first] / 2 + 1)
                                                          : shape}},
        .run = [transform](auto operands,
                           auto results) { run_passes(transform, operands[0], results.data(), nullptr); },
        .fuses = true,
        .writes_in_place = passes[0].may_be_in_place()};
    // With an epilogue the output cannot hold the items between passes, and only one array may stand in for
    // it.
    if (passes.size() < 3 ||
        std::all_of(passes.begin() + 1, passes.end() - 1, std::mem_fn(&Pass::may_be_in_place))) {
        call.run_with_epilogue = [transform](auto operands, const Body& epilogue) {
            run_passes(transform, operands[0], nullptr, &epilogue);
        };
    }
    for (int axis = 0; axis < shape.rank(); ++axis) {
        if (!transform.axes.contains(axis)) call.splits.push_back({{axis}, axis});
    }
    return call_results(std::move(call), {&items, 1})[0];
}

}  // namespace clave::detail
