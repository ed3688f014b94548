// Sorts in the registry.

#include "graph/build.hpp"
#include "ops/sort/sort.hpp"
#include "registry/entry.hpp"

namespace clave::detail {
namespace {

Ordering ordering_in(const Arguments& given) {
    const bool descends = given.flag("descending");
    if (!given.has("less")) return descends ? Order::descending : Order::ascending;
    const auto* less = given["less"].get_if<AnyFunction>();
    if (less == nullptr || descends)
        fail("{}: `less` is a Function, and gives the whole order, without `descending`", given.name());
    return *less;
}

Value sorted_keys(const Arguments& given) {
    const AnyView* keys = given.target();
    if (keys == nullptr) return sort_call({given.array("keys")}, ordering_in(given)).lazy();
    std::visit([keys](const auto& how) { sort(*keys, how); }, ordering_in(given));
    return *keys;
}

Results sorted_pairs(const Arguments& given) {
    if (const AnyView* keys = given.target(0)) {
        const AnyView& values = *given.target(1);
        std::visit([&](const auto& how) { sort_by_key(*keys, values, how); }, ordering_in(given));
        return {*keys, values};
    }
    Invocation copies =
        sort_call({given.array("keys"), given.array("values")}, ordering_in(given), given.name());
    const std::vector<AnyExpr> both = call_results(std::move(copies.call), copies.operands);
    return {both[0], both[1]};
}

const Entry sort_entry(
    {"sort", "&keys, *, descending=False, less=None",
     "Sort a vector in place, stably, with NaN last. `less` says whether one key belongs before another."},
    sorted_keys);

const Entry sort_by_key_entry(
    {"sort_by_key", "&keys, &values, *, descending=False, less=None",
     "Sort the keys in place as `sort` does, and move as many values of any type with them."},
    sorted_pairs);

const Entry argsort_entry({"argsort", "keys, *, descending=False, less=None, out=None",
                           "The positions of the keys in the order that `sort` would give them."},
                          [](Arguments& given) {
                              return sorted_positions(given.array("keys"), ordering_in(given));
                          });

}  // namespace
}  // namespace clave::detail
