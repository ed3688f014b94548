// Reductions, scans and sorts.

#include <clave/call.hpp>
#include <clave/scan.hpp>
#include <clave/sort.hpp>

#include "c_api/convert.hpp"
#include "c_api/handles.hpp"

namespace clave::c_api {
namespace {

// The codes are fixed for ever, and follow the order of Reduction for as long as this holds.
static_assert(static_cast<int>(Reduction::count_nonzero) == CLAVE_REDUCE_COUNT_NONZERO - CLAVE_REDUCE_SUM);

Reduction to_reduction(std::int32_t code) {
    if (code < CLAVE_REDUCE_SUM || code > CLAVE_REDUCE_COUNT_NONZERO)
        fail("{} is not a reduction, such as CLAVE_REDUCE_SUM", code);
    return static_cast<Reduction>(code - CLAVE_REDUCE_SUM);
}

Order to_order(std::int32_t code) {
    if (code != CLAVE_ASCENDING && code != CLAVE_DESCENDING)
        fail("the order is {}, not CLAVE_ASCENDING or CLAVE_DESCENDING", code);
    return code == CLAVE_ASCENDING ? Order::ascending : Order::descending;
}

AnyArray reduced(clave_array array, std::int32_t reduction, std::optional<Axis> axis) {
    const AnyView values = view_of(array);
    return reduce(values, to_reduction(reduction), {axis});
}

}  // namespace
}  // namespace clave::c_api

using namespace clave;
using namespace clave::c_api;

int32_t CLAVE_CALL clave_reduce(clave_array array, int32_t reduction, double* result) {
    return produce(__func__, result, [&] { return number_at(reduced(array, reduction, std::nullopt), 0); });
}

int32_t CLAVE_CALL clave_reduce_axis(clave_array array, int32_t reduction, int32_t axis,
                                     clave_array* result) {
    return produce(__func__, result, [&] { return hold<HeldArray>(reduced(array, reduction, Axis{axis})); });
}

int32_t CLAVE_CALL clave_dot(clave_array a, clave_array b, double* result) {
    return produce(__func__, result, [&] {
        const AnyView left = view_of(a, "a");
        const AnyView right = view_of(b, "b");
        if (left.shape().rank() != 1 || left.shape() != right.shape()) {
            fail("shapes {} and {} are not vectors of one length", left.shape(), right.shape());
        }
        return number_at(AnyArray(call("dot", {left, right})[0].expr()), 0);
    });
}

int32_t CLAVE_CALL clave_inclusive_scan(clave_array array, int32_t reduction, clave_array* result) {
    return produce(__func__, result, [&] {
        return hold<HeldArray>(inclusive_scan(view_of(array), {.combine = to_reduction(reduction)}));
    });
}

int32_t CLAVE_CALL clave_exclusive_scan(clave_array array, int32_t reduction, clave_array* result) {
    return produce(__func__, result, [&] {
        return hold<HeldArray>(exclusive_scan(view_of(array), {.combine = to_reduction(reduction)}));
    });
}

int32_t CLAVE_CALL clave_sort(clave_array keys, int32_t order) {
    return guarded(__func__, [&] { sort(view_of(keys, "keys"), to_order(order)); });
}

int32_t CLAVE_CALL clave_sort_by_key(clave_array keys, clave_array values, int32_t order) {
    return guarded(__func__,
                   [&] { sort_by_key(view_of(keys, "keys"), view_of(values, "values"), to_order(order)); });
}

int32_t CLAVE_CALL clave_argsort(clave_array keys, int32_t order, clave_array* result) {
    return produce(__func__, result, [&] {
        return hold<HeldArray>(argsort(view_of(keys, "keys"), to_order(order)).release());
    });
}
