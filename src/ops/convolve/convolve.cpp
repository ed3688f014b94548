// What convolve and correlate mean. Either is sums over windows, as of a `pad` by the boundary.

#include <clave/convolve.hpp>
#include <clave/fft.hpp>
#include <clave/reduce.hpp>

#include "graph/build.hpp"
#include "ops/checks.hpp"
#include "ops/convolve/direct.hpp"
#include "ops/convolve/tuning.hpp"
#include "ops/fft/factors.hpp"
#include "registry/entry.hpp"
#include "runtime/context.hpp"
#include "types/types.hpp"

#include <algorithm>

namespace clave {
namespace detail {
namespace {

/// Along one axis, the results that are wanted among those of `full`.
struct Part {
    int axis;
    std::uint64_t weights;
    std::uint64_t first;
    std::uint64_t count;
};

/// Integers wrap as unsigned ones do.
DType summed_type(DType dtype) {
    return dtype.is_inexact() ? computed_type(dtype)
                              : DType(integer_type(std::max<std::size_t>(dtype.size(), 4), false));
}

/// The parts of the full convolution, through a product of spectra. It is circular, so it needs just enough
/// items that none wraps into a part.
AnyExpr through_fft(const AnyExpr& a, const AnyExpr& weights, std::span<const Part> parts) {
    FftOptions options;
    for (const Part& part : parts) {
        const std::uint64_t length = a.shape()[part.axis];
        const std::uint64_t least =
            std::max({part.first + part.count, length + part.weights - 1 - part.first, part.weights});
        options.lengths.push_back(static_cast<std::int64_t>(smooth_length(least)));
    }
    const bool is_real = !a.dtype().is_complex();
    const AnyExpr product =
        AnyExpr::call("multiply", {is_real ? rfft(a, options) : fft(a, options),
                                   is_real ? rfft(weights, options) : fft(weights, options)});
    AnyExpr result = is_real ? irfft(product, options) : ifft(product, options);
    Axes axes;
    for (const Part& part : parts) axes.push_back(part.axis);
    const AnyExpr largest =
        reduction(AnyExpr::call("abs", {result}), Reduction::max, {.axis = axes, .keepdims = true});
    for (const Part& part : parts)
        result = result.slice(part.first, part.first + part.count, 1, Axis{part.axis});
    // What is lost in the transforms' rounding becomes 0. Else a sum of zeros could be negative.
    const AnyExpr noise =
        AnyExpr::call("multiply", {largest, largest.dtype().size() == 4 ? 0x1p-21 : 0x1p-50});
    return AnyExpr::call("where",
                         {AnyExpr::call("less", {AnyExpr::call("abs", {result}), noise}), 0, result});
}

void check_operands(std::string_view name, const AnyExpr& a, const AnyExpr& weights) {
    for (const AnyExpr* each : {&a, &weights}) {
        require_array(name, *each);
        require_numbers(name, *each);
    }
    require_same_device(name, a.device(), weights.device());
    const int rank = weights.shape().rank();
    if (rank < 1 || rank > 3 || rank > a.shape().rank()) {
        fail(
            "{}: the weights have one to three axes, and no more than the items; they have shape {} and the "
            "items {}",
            name, weights.shape(), a.shape());
    }
    if (weights.shape().size() == 0 || std::count(a.shape().end() - rank, a.shape().end(), 0U) != 0)
        fail("{}: shapes {} and {} have an axis without items", name, a.shape(), weights.shape());
}

AnyExpr convolution(bool correlates, AnyExpr a, AnyExpr weights, const ConvolveOptions& options,
                    Promotion promotion = {}) {
    const std::string_view name = correlates ? "correlate" : "convolve";
    check_operands(name, a, weights);
    const NodePtr operands[] = {node_of(a, name), node_of(weights, name)};
    const DType dtype = common_type(name, TypeRule::common, operands, promotion).scalar;
    if (options.method == ConvolveMethod::fft && !dtype.is_inexact())
        fail("{}: the method 'fft' would round items of {}; cast them to floats", name, dtype);
    const Context& context = context_of(a.device(), name);
    context.require_support(name, dtype);
    a = a.cast(dtype).cast(summed_type(dtype));
    weights = weights.cast(dtype).cast(summed_type(dtype));
    if (correlates) weights = flip(dtype.is_complex() ? AnyExpr::call("conj", {weights}) : weights);

    // As in NumPy, the longer of two vectors is the items.
    const bool has_zeros = options.boundary == PadMode::constant;
    const bool swaps = has_zeros && a.shape().rank() == 1 && a.shape()[0] < weights.shape()[0];
    if (swaps) std::swap(a, weights);

    std::vector<Part> parts;
    Windows windows{a.shape(), {}, options.boundary};
    PadWidths widths = 0;
    widths.pairs.resize(a.shape().rank());
    for (const std::uint64_t k : weights.shape()) {
        const int axis = a.shape().rank() - weights.shape().rank() + static_cast<int>(parts.size());
        const std::uint64_t n = a.shape()[axis];
        if (options.mode == ConvolveMode::valid && k > n)
            fail("{}: weights of shape {} do not fit inside shape {}, as 'valid' needs", name,
                 weights.shape(), a.shape());
        Part& part = parts.emplace_back(Part{axis, k, 0, n + k - 1});
        if (options.mode == ConvolveMode::same)
            part = {axis, k, correlates && swaps ? k / 2 : (k - 1) / 2, n};
        if (options.mode == ConvolveMode::valid) part = {axis, k, k - 1, n - k + 1};
        widths.pairs[axis] = {k - 1 - part.first, part.first + part.count - n};
        windows.shape = with_extent(windows.shape, axis, part.count);
        windows.before.at(axis + 3 - a.shape().rank()) = k - 1 - part.first;
    }
    std::optional<AnyExpr> estimate;
    const bool is_large = weights.shape().size() > context.tuning()[convolve_tuning::most_weights];
    if (options.method == ConvolveMethod::automatic ? is_large && dtype.is_inexact()
                                                    : options.method == ConvolveMethod::fft) {
        for (Part& part : parts) part.first = has_zeros ? part.first : part.weights - 1;
        estimate = through_fft(has_zeros ? a : pad(a, widths, options.boundary), weights, parts);
    }
    return window_sums(name, a, flip(weights), windows, estimate).cast(dtype);
}

Entry convolution_entry(bool correlates, const char* name, const char* summary) {
    return {
        {name, "a, weights|v, mode='full', *, boundary='constant', method='auto', out=None",
         fmt::format("{}\n\nIt goes along as many of the last axes as the weights have, up to three. `mode` "
                     "is 'full', "
                     "'same' or 'valid', `boundary` a mode of `pad`, and `method` 'auto', 'direct' or 'fft'.",
                     summary)},
        [correlates](const Arguments& given) {
            const ConvolveOptions options{
                static_cast<ConvolveMode>(given.choice("mode", {"full", "same", "valid"})),
                static_cast<PadMode>(
                    given.choice("boundary", {"constant", "edge", "reflect", "symmetric", "wrap"})),
                static_cast<ConvolveMethod>(given.choice("method", {"auto", "direct", "fft"}))};
            return convolution(correlates, given.array("a"), given.array("weights"), options,
                               given.options().promotion);
        }};
}

const Entry convolution_entries[] = {
    convolution_entry(false, "convolve", "Sums of the items in a window times the weights in reverse."),
    convolution_entry(true, "correlate", "Sums of the items in a window times the weights' conjugates."),
};

}  // namespace
}  // namespace detail

AnyExpr convolve(const AnyExpr& a, const AnyExpr& weights, const ConvolveOptions& options) {
    return detail::convolution(false, a, weights, options);
}

AnyExpr correlate(const AnyExpr& a, const AnyExpr& weights, const ConvolveOptions& options) {
    return detail::convolution(true, a, weights, options);
}

}  // namespace clave
