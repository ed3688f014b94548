#pragma once

// Statistics, in the forms that <clave/reduce.hpp> describes.

#include <clave/reduce.hpp>

namespace clave {

/// Has a variance divide by so many fewer than the number of items. `Ddof{1}` gives a sample's.
struct Ddof {
    double value = 0;
};

namespace detail {

CLAVE_API AnyExpr variance(const AnyExpr& values, Ddof ddof, const ReduceOptions& options);
CLAVE_API AnyExpr standard_deviation(const AnyExpr& values, Ddof ddof, const ReduceOptions& options);
CLAVE_API AnyExpr log_sum_exp(const AnyExpr& values, const ReduceOptions& options);
CLAVE_API AnyExpr normalized_exp(const AnyExpr& values, const ReduceOptions& options);

/// The items of a statistic.
template <class A>
using Statistic = Reduced<Reduction::mean, ItemOf<A>>;
/// Those of a spread, which is real.
template <class A>
using Deviation = Reduced<Reduction::norm, ItemOf<A>>;

}  // namespace detail

/// The mean squared distance from the mean. NaN for empty input. Integers give `double`.
template <detail::NumericOperand A, detail::ReduceOption... Where>
auto var(const A& values, Ddof ddof, const Where&... where) {
    const auto build = [&](const ReduceOptions& options) { return detail::variance(values, ddof, options); };
    return detail::reduced<detail::Deviation<A>>("var", build, where...);
}
template <detail::NumericOperand A, detail::ReduceOption... Where>
auto var(const A& values, const Where&... where) {
    return var(values, Ddof{}, where...);
}

/// The standard deviation: the root of `var`.
template <detail::NumericOperand A, detail::ReduceOption... Where>
auto stddev(const A& values, Ddof ddof, const Where&... where) {
    const auto build = [&](const ReduceOptions& options) {
        return detail::standard_deviation(values, ddof, options);
    };
    return detail::reduced<detail::Deviation<A>>("stddev", build, where...);
}
template <detail::NumericOperand A, detail::ReduceOption... Where>
auto stddev(const A& values, const Where&... where) {
    return stddev(values, Ddof{}, where...);
}

/// `log(sum(exp(values)))`, with no overflow on the way. Minus infinity for empty input.
template <detail::NumericOperand A, detail::ReduceOption... Where>
auto logsumexp(const A& values, const Where&... where) {
    const auto build = [&](const ReduceOptions& options) { return detail::log_sum_exp(values, options); };
    return detail::reduced<detail::Statistic<A>>("logsumexp", build, where...);
}

/// `exp(values)` over its sum along an `Axis` or `Axes`, or over all items, with no overflow on the way.
/// Refuses an empty axis.
template <detail::NumericOperand A>
Expr<detail::Statistic<A>> softmax(const A& values, const std::optional<Axes>& axes = {}) {
    return Expr<detail::Statistic<A>>(detail::normalized_exp(values, {axes}));
}

}  // namespace clave
