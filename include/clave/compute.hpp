#pragma once

// Running several expressions together, and seeing how they would run.

#include <clave/array.hpp>

#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace clave {

/// `compute` and `explain` with run-time types.
CLAVE_API std::vector<AnyArray> compute(std::vector<AnyExpr> values);
CLAVE_API std::string explain(std::vector<AnyExpr> values);

/// Queues the work for the pending arrays behind these views, all together.
CLAVE_API void compute_pending(std::span<const AnyView> views);

namespace detail {

/// Has a view that alone holds a larger pending array give up the rest, which is then never computed.
CLAVE_API void narrow(AnyView& view);

/// Readies a value to stand for a pending array, which saves making one that is only used in expressions.
/// False if it cannot. `array_for` makes the array when it is needed, as if it had been there all along.
CLAVE_API bool stand_for_array(AnyExpr& value);
CLAVE_API AnyView array_for(const AnyExpr& value);

}  // namespace detail

/// Runs each value into a new array. Values of one shape share a kernel, which reads their inputs once.
template <Operand... X>
auto compute(const X&... values) {
    std::vector<AnyArray> arrays =
        compute(std::vector<AnyExpr>{AnyExpr(values).cast(dtype_of<typename X::value_type>())...});
    auto next = arrays.begin();
    return std::tuple{Array<typename X::value_type>(std::move(*next++))...};
}

/// The kernels that `compute` would run, and what each reads and writes. It runs nothing.
template <Operand... X>
std::string explain(const X&... values) {
    return explain(std::vector<AnyExpr>{AnyExpr(values)...});
}

}  // namespace clave
