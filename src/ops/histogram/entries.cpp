// Histograms in the registry.

#include "evaluate/evaluate.hpp"
#include "ops/histogram/histogram.hpp"
#include "registry/entry.hpp"

namespace clave::detail {
namespace {

/// `low, high`, or NumPy's `range=[low, high]`, or else the least and greatest item.
std::pair<Number, Number> range_in(const Arguments& given, const AnyExpr& values) {
    if (const auto* range = given["low"].get_if<List>()) {
        if (range->items.size() != 2 || given.has("high")) fail("histogram: a range is a list [low, high]");
        return {range->items[0], range->items[1]};
    }
    if (given.has("low") || given.has("high")) return {given.number("low"), given.number("high")};
    if (values.shape().size() == 0 || !values.dtype().is_number()) return {0, 1};
    return {reduction(values, Reduction::min).item(), reduction(values, Reduction::max).item()};
}

AnyExpr histogram_of(const Arguments& given) {
    const AnyExpr values = given.array("values");
    if (shape_of(given["bins"]).rank() == 0) {
        const std::int64_t bins = given.integer("bins");
        const auto [low, high] = range_in(given, values);
        return histogram_call(values, bins, low, high).lazy();
    }
    if (given.has("low") || given.has("high"))
        fail("histogram: it takes a number of bins with a range, or an array of edges alone");
    return histogram_call(values, given.array("bins")).lazy();
}

Value bincount_of(const Arguments& given) {
    const AnyExpr values = given.indices("values");
    const std::int64_t min_length = given.integer("min_length");
    if (const AnyView* target = given.target()) {
        bincount(values, min_length, {*target});
        return *target;
    }
    // Pieces must agree on the length, so they cannot guess at it as a whole array does.
    if (Preparer::current != nullptr) return bincount_call(values, min_length).lazy();
    return bincount(values, min_length);
}

const Entry histogram_entry(
    {"histogram", "values, bins=10, low|range=None, high=None, *, out=None",
     "Counts in so many bins from `low` to `high`, by default from the least item to the greatest, or "
     "between the edges that `bins` holds, as in NumPy."},
    histogram_of);

const Entry bincount_entry({"bincount", "values, min_length|minlength=0, *, out=None",
                            "How often 0, 1, 2 ... occur, up to the largest integer or to `min_length`."},
                           bincount_of);

}  // namespace
}  // namespace clave::detail
