#include <clave/statistics.hpp>

#include "core/layout.hpp"
#include "ops/checks.hpp"
#include "ops/reduce/entries.hpp"

#include <algorithm>

namespace clave::detail {

// Two passes, since the mean of squares less the squared mean cancels where the items lie far from 0.
AnyExpr variance(const AnyExpr& values, Ddof ddof, const ReduceOptions& options) {
    require_array("var", values);
    if (!values.dtype().is_number()) fail("var: items of {} are not numbers", values.dtype());
    double count = options.axis ? 1 : static_cast<double>(values.shape().size());
    for (const Axis axis : options.axis.value_or(Axes()))
        count *= static_cast<double>(values.shape()[axis_in(values.shape(), axis, "var")]);

    const AnyExpr center = reduction(values, Reduction::mean, {options.axis, options.real, true});
    const AnyExpr distance = AnyExpr::call("subtract", {values.cast(center.dtype()), center});
    const AnyExpr total = reduction(AnyExpr::call("multiply", {distance, distance}), Reduction::sum, options);
    return AnyExpr::call("divide", {total, std::max(count - ddof.value, 0.0)});
}

namespace {

const Entry variance_entry({"var", "values|a, axis=None, *, ddof=0, keepdims=False, out=None",
                            "The sum of squared distances from the mean, divided by their count less `ddof`.",
                            Operation::Kind::reduction},
                           [](const Arguments& given) {
                               const AnyExpr values = given.array("values");
                               const Ddof ddof{given.number("ddof").to_double()};
                               return fit_for_output(given, values,
                                                     variance(values, ddof, reduce_options(given)));
                           });

}  // namespace
}  // namespace clave::detail
