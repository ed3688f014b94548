// Gathers, scatters and searches in the registry.

#include "ops/indexing/search.hpp"
#include "registry/entry.hpp"

namespace clave::detail {
namespace {

AnyView gathered(Arguments& given) {
    AnyExpr values = given.array("values");
    AnyExpr indices = given.indices("indices");
    if (given.target() == nullptr) return gather(values, indices);
    given.release();
    gather(std::move(values), std::move(indices), {*given.target()});
    return *given.target();
}

template <auto& Scatter>
AnyView scattered(const Arguments& given) {
    AnyView target = given.updated("target");
    Scatter(target, given.indices("indices"), given.stored_as("values", target.dtype()));
    return target;
}

AnyExpr searched(const Arguments& given) {
    const bool is_right =
        given["side"].is<Number>() ? given.flag("side") : given.choice("side", {"left", "right"}) == 1;
    return search_call(given.array("sorted"), given.operand("values"), is_right ? Side::right : Side::left)
        .lazy();
}

const Entry gather_entry(
    {"gather", "values, indices, *, out=None",
     "`values[indices]`: the indices' shape, with a row of the values in the place of each."},
    gathered);

const Entry scatter_entry(
    {"scatter", "&target, indices, values",
     "`target[indices] = values`, which broadcast. A row that is named twice gets the last of its values."},
    scattered<scatter>);

const Entry scatter_add_entry({"scatter_add", "&target, indices, values",
                               "NumPy's `add.at`: each value is added, also to a row that is named twice."},
                              scattered<scatter_add>);

const Entry searchsorted_entry(
    {"searchsorted", "sorted, values, side|right='left', *, out=None",
     "Where each value would go in an ascending vector: before or after the items that equal it."},
    searched);

}  // namespace
}  // namespace clave::detail
