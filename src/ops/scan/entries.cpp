// Scans and selections in the registry.

#include <clave/select.hpp>

#include "ops/scan/scan.hpp"
#include "registry/entry.hpp"

namespace clave::detail {
namespace {

Combiner combiner_in(const Arguments& given) {
    if (!given.has("combine")) return {};
    if (const auto* function = given["combine"].get_if<AnyFunction>()) return *function;
    const std::optional<Reduction> how = given.reduction("combine");
    if (!how) given.refuse("combine", "sum, prod, min, max or a Function");
    return *how;
}

AnyExpr scan_of(const Arguments& given, bool is_exclusive) {
    ScanOptions options{combiner_in(given)};
    if (given.has("segments")) options.heads = given.array("segments");
    if (is_exclusive && given.has("initial")) options.initial = given.operand("initial");
    return scan_call(given.array("values"), options, is_exclusive, given.target()).lazy();
}

/// What `select` makes, or the part of the output that it fills.
AnyView selected(const Arguments& given, auto select) {
    const AnyView* target = given.target();
    return target != nullptr ? target->slice(0, select(Out<AnyView>{*target})) : AnyView(select());
}

Results runs_of(const Arguments& given) {
    const AnyExpr keys = given.array("keys");
    const AnyExpr values = given.array("values");
    if (!given.has("out_keys") && !given.has("out_values")) {
        Runs<AnyArray, AnyArray> runs = reduce_by_key(keys, values, combiner_in(given));
        return {runs.keys, runs.values};
    }
    if (given.target(0) == nullptr || given.target(1) == nullptr)
        fail("reduce_by_key: give outputs for both the keys and the values, or for neither");
    const std::uint64_t count =
        reduce_by_key(keys, values, combiner_in(given), {*given.target(0)}, {*given.target(1)});
    return {given.target(0)->slice(0, count), given.target(1)->slice(0, count)};
}

const Entry inclusive_scan_entry(
    {"inclusive_scan", "values, combine|op=None, *, segments=None, out=None",
     "Item i combines items 0 to i, in row-major order, by `sum`, `prod`, `min`, `max` or a `Function`.\n\n"
     "The default is `sum`, but bools have none. It starts again wherever `segments` is not zero. The result "
     "has rank 1, and the type of `out` or of the values; integers under 32 bits add up in 64."},
    [](Arguments& given) { return scan_of(given, false); });

const Entry exclusive_scan_entry(
    {"exclusive_scan", "values, combine|op=None, *, segments=None, initial=None, out=None",
     "As `inclusive_scan`, but item i combines `initial`, by default the identity, and the items before i."},
    [](Arguments& given) { return scan_of(given, true); });

const Entry compress_entry(
    {"compress", "mask, values, *, out=None",
     "The values where the mask, of the same shape, is not zero. With `out`, a view of the part filled."},
    [](Arguments& given) {
        return selected(
            given, [&](auto... to) { return compress(given.array("mask"), given.array("values"), to...); });
    });

const Entry unique_entry(
    {"unique", "values, *, out=None",
     "Each different number once, in ascending order. With `out`, a view of the part filled."},
    [](Arguments& given) {
        return selected(given, [&](auto... to) { return unique(given.array("values"), to...); });
    });

const Entry unique_consecutive_entry(
    {"unique_consecutive", "values, *, out=None",
     "The first item of each run of equal neighbours. With `out`, a view of the part filled."},
    [](Arguments& given) {
        return selected(given, [&](auto... to) { return unique_consecutive(given.array("values"), to...); });
    });

const Entry reduce_by_key_entry(
    {"reduce_by_key", "keys, values, combine|op=None, *, out_keys=None, out_values=None",
     "Each run of equal keys: its key, and its values combined, by default by `sum`. With outputs, views of "
     "the parts filled."},
    runs_of);

}  // namespace
}  // namespace clave::detail
