// Statistics, as compositions of two reductions and some maps.

#include <clave/statistics.hpp>

#include "core/layout.hpp"
#include "graph/build.hpp"
#include "ops/checks.hpp"
#include "ops/reduce/entries.hpp"
#include "types/types.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

/// Checks a request, and gives how many items each result comes from.
double count_along(std::string_view name, const AnyExpr& values, const ReduceOptions& options) {
    require_array(name, values);
    if (!values.dtype().is_number()) fail("{}: items of {} are not numbers", name, values.dtype());
    double count = options.axis ? 1 : static_cast<double>(values.shape().size());
    for (const Axis axis : options.axis.value_or(Axes()))
        count *= static_cast<double>(values.shape()[axis_in(values.shape(), axis, name)]);
    return count;
}

/// In the type that the work is done in.
AnyExpr as_floats(const AnyExpr& values, const ReduceOptions& options) {
    if (values.dtype().is_half()) return values.cast(computed_type(values.dtype()));
    return values.dtype().is_inexact() ? values : values.cast(real_on(values.device(), options.real));
}

/// A statistic of halves is rounded once, at its end.
AnyExpr rounded_like(const AnyExpr& values, const AnyExpr& result) {
    return values.dtype().is_half() ? result.cast(values.dtype()) : result;
}

AnyExpr real_parts(const AnyExpr& values) {
    return values.dtype().is_complex() ? AnyExpr::call("real", {values}) : values;
}

AnyExpr squared_modulus(const AnyExpr& values) {
    if (!values.dtype().is_complex()) return AnyExpr::call("multiply", {values, values});
    return AnyExpr::call(
        "add", {squared_modulus(real_parts(values)), squared_modulus(AnyExpr::call("imag", {values}))});
}

/// A reduction that broadcasts against its input.
AnyExpr kept_reduction(const AnyExpr& values, Reduction how, const ReduceOptions& options) {
    return reduction(values, how, {options.axis, options.real, true});
}

// Two passes, since the mean of squares less the squared mean cancels where the items lie far from 0.
AnyExpr mean_squared_distance(std::string_view name, const AnyExpr& values, Ddof ddof,
                              const ReduceOptions& options) {
    const double count = count_along(name, values, options);
    const AnyExpr items = values.dtype().is_half() ? as_floats(values, options) : values;
    const AnyExpr center = kept_reduction(items, Reduction::mean, options);
    const AnyExpr distance = AnyExpr::call("subtract", {items.cast(center.dtype()), center});
    const AnyExpr total = reduction(squared_modulus(distance), Reduction::sum, options);
    return AnyExpr::call("divide", {total, std::max(count - ddof.value, 0.0)});
}

AnyExpr shifted_exp(const AnyExpr& values, const AnyExpr& shift) {
    return AnyExpr::call("exp", {AnyExpr::call("subtract", {values, shift})});
}

}  // namespace

AnyExpr variance(const AnyExpr& values, Ddof ddof, const ReduceOptions& options) {
    return rounded_like(values, mean_squared_distance("var", values, ddof, options));
}

AnyExpr standard_deviation(const AnyExpr& values, Ddof ddof, const ReduceOptions& options) {
    return rounded_like(values,
                        AnyExpr::call("sqrt", {mean_squared_distance("stddev", values, ddof, options)}));
}

AnyExpr log_sum_exp(const AnyExpr& values, const ReduceOptions& options) {
    const bool is_empty = count_along("logsumexp", values, options) == 0;
    const AnyExpr floats = as_floats(values, options);
    if (is_empty)
        return rounded_like(values, AnyExpr::call("log", {reduction(floats, Reduction::sum, options)}));
    // An infinity less itself would be NaN. Unshifted, it gives the right answer.
    const AnyExpr largest = kept_reduction(real_parts(floats), Reduction::max, options);
    const AnyExpr shift = AnyExpr::call("where", {AnyExpr::call("isfinite", {largest}), largest, 0});
    const AnyExpr total = reduction(shifted_exp(floats, shift), Reduction::sum, options);
    return rounded_like(values,
                        AnyExpr::call("add", {AnyExpr::call("log", {total}), shift.reshape(total.shape())}));
}

AnyExpr normalized_exp(const AnyExpr& values, const ReduceOptions& options) {
    if (count_along("softmax", values, options) == 0) {
        fail("softmax: shape {} has no items{}, so there is no answer", values.shape(),
             options.axis ? " along that axis" : "");
    }
    const AnyExpr floats = as_floats(values, options);
    const AnyExpr weights = shifted_exp(floats, kept_reduction(real_parts(floats), Reduction::max, options));
    return rounded_like(values,
                        AnyExpr::call("divide", {weights, kept_reduction(weights, Reduction::sum, options)}));
}

namespace {

Entry spread_entry(const char* name, const char* summary, decltype(&variance) spread) {
    return {{name, "values|a, axis=None, *, ddof=0, keepdims=False, out=None", summary,
             Operation::Kind::reduction},
            [spread](const Arguments& given) {
                const AnyExpr values = given.array("values");
                if (given.number("ddof").dtype().is_complex())
                    fail("{}: ddof is a real number, not {}", given.name(), given.number("ddof"));
                const Ddof ddof{given.number("ddof").to_double()};
                return fit_for_output(given, values, spread(values, ddof, reduce_options(given)));
            }};
}

const Entry statistics_entries[] = {
    spread_entry("var", "The sum of squared distances from the mean, divided by their count less `ddof`.",
                 variance),
    spread_entry("stddev", "The standard deviation: the root of `var`.", standard_deviation),
    {{"logsumexp", "values|a, axis=None, *, keepdims=False, out=None",
      "`log(sum(exp(values)))`, with no overflow on the way.", Operation::Kind::reduction},
     [](const Arguments& given) {
         const AnyExpr values = given.array("values");
         return fit_for_output(given, values, log_sum_exp(values, reduce_options(given)));
     }},
    {{"softmax", "values|x, axis=None, *, out=None",
      "`exp(values)` over its sum along the axes, or over all items, with no overflow on the way."},
     [](const Arguments& given) {
         const AnyExpr values = given.array("values");
         return fit_for_output(given, values, normalized_exp(values, {given.axes("axis"), given.real()}));
     }},
};

}  // namespace
}  // namespace clave::detail
