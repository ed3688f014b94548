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
}

/// The mean squared distance from the mean. NaN for empty input. Integers give `double`.
template <detail::NumericOperand A, detail::ReduceOption... Where>
auto var(const A& values, Ddof ddof, const Where&... where) {
    const auto build = [&](const ReduceOptions& options) { return detail::variance(values, ddof, options); };
    return detail::reduced<detail::Reduced<Reduction::mean, detail::ItemOf<A>>>("var", build, where...);
}
template <detail::NumericOperand A, detail::ReduceOption... Where>
auto var(const A& values, const Where&... where) {
    return var(values, Ddof{}, where...);
}

}  // namespace clave
