#include "text/indexing_functions.hpp"

#include <clave/histogram.hpp>
#include <clave/indexing.hpp>
#include <clave/select.hpp>

#include "evaluate/evaluate.hpp"
#include "text/arguments.hpp"
#include "text/functions.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

/// An empty list would be read as floats.
AnyExpr to_integers(const Value& value, const Functions& functions) {
    const auto* list = std::get_if<List>(&value);
    const AnyExpr array = functions.to_array(value);
    return list != nullptr && list->items.empty() ? array.cast(ScalarType::int64) : array;
}

Number to_bound(const Value& value) {
    const std::optional<Number> number = number_in(value);
    if (!number) fail("histogram: low and high are single numbers");
    return *number;
}

bool is_array(const Value& value) {
    const auto* expr = std::get_if<AnyExpr>(&value);
    return std::holds_alternative<List>(value) || (expr != nullptr && expr->shape().rank() > 0);
}

/// `low, high`, or NumPy's `range=[low, high]`, or else the least and greatest item.
std::pair<Number, Number> take_range(TextArguments& arguments, const AnyExpr& values, Executor& executor) {
    const Value* low = arguments.optional("low");
    if (low != nullptr && !is_array(*low)) return {to_bound(*low), to_bound(arguments.required("high"))};
    if (const Value* range = low != nullptr ? low : arguments.keyword("range")) {
        const auto* list = std::get_if<List>(range);
        if (list == nullptr || list->items.size() != 2) fail("histogram: a range is a list [low, high]");
        return {list->items[0], list->items[1]};
    }
    if (values.shape().size() == 0 || !values.dtype().is_number()) return {0, 1};
    return {to_bound(executor.reduce(values, Reduction::min, {})),
            to_bound(executor.reduce(values, Reduction::max, {}))};
}

AnyExpr call_histogram(TextArguments& arguments, const Functions& functions) {
    Executor& executor = functions.executor();
    const AnyExpr values = functions.to_rows(arguments.required("values"));
    const Value* bins = arguments.optional("bins");
    if (bins != nullptr && is_array(*bins)) {
        const AnyExpr edges = functions.to_array(*bins);
        return executor.count(values, [&](const AnyExpr& items) { return histogram(items, edges); });
    }
    const std::int64_t count = bins != nullptr ? to_integer(*bins, "histogram: the number of bins") : 10;
    const std::pair range = take_range(arguments, values, executor);
    return executor.count(
        values, [&](const AnyExpr& items) { return histogram(items, count, range.first, range.second); });
}

AnyExpr call_bincount(TextArguments& arguments, const Functions& functions) {
    Executor& executor = functions.executor();
    const Value& given = arguments.required("values");
    const AnyExpr values =
        std::holds_alternative<List>(given) ? to_integers(given, functions) : functions.to_rows(given);
    const Value* least = arguments.optional("min_length");
    if (least == nullptr) least = arguments.keyword("minlength");  // NumPy's spelling
    std::int64_t length = least != nullptr ? to_integer(*least, "bincount: min_length") : 0;
    // Every piece must give as many counts. Seen as unsigned, a negative item is the largest.
    if (executor.splits(values) && !values.dtype().is_float() && values.dtype().is_number() && length >= 0) {
        const AnyExpr wide = values.cast(ScalarType::uint64);
        const std::uint64_t largest = View<std::uint64_t>(executor.reduce(wide, Reduction::max, {})).item();
        if (largest > INT64_MAX && values.dtype().is_signed()) {
            fail("bincount: the item at position {} is negative",
                 View<std::int64_t>(executor.reduce(wide, Reduction::argmax, {})).item());
        }
        length = std::max(length, Index(std::min<std::uint64_t>(largest, INT64_MAX - 2) + 1).value());
    }
    return executor.count(values, [length](const AnyExpr& items) { return bincount(items, length); });
}

/// Whether the indices leave the first axis as it is, as `[:, 0]` does.
bool keeps_rows(int rank, std::span<const Value> indices) {
    if (indices.empty() || rank == 0) return false;
    if (const auto* slice = std::get_if<Slice>(indices.data())) return *slice == Slice();
    return std::holds_alternative<Ellipsis>(indices[0]) &&
           std::count_if(indices.begin() + 1, indices.end(),
                         [](const Value& index) { return !std::holds_alternative<None>(index); }) < rank;
}

AnyExpr call_scatter(std::string_view name, TextArguments& arguments, const Functions& functions) {
    const AnyView copy = evaluate(node_of(functions.to_array(arguments.required("target")), name), name);
    const AnyExpr indices = to_integers(arguments.required("indices"), functions);
    const Value& given = arguments.required("values");
    AnyExpr values = functions.to_operand(given);
    // Numbers in a list have no type of their own either, so they take the target's if they fit it.
    if (const auto* list = std::get_if<List>(&given)) {
        for (const Number& item : list->items) cast_node(number_node(item), copy.dtype(), name);
        values = values.cast(copy.dtype());
    }
    (name == "scatter" ? scatter : scatter_add)(copy, indices, values);
    return copy;
}

}  // namespace

AnyExpr call_indexing(std::string_view name, TextArguments& arguments, const Functions& functions) {
    if (name == "histogram") return call_histogram(arguments, functions);
    if (name.starts_with("scatter")) return call_scatter(name, arguments, functions);
    if (name == "bincount") return call_bincount(arguments, functions);
    if (name == "gather") {
        const AnyExpr values = functions.to_array(arguments.required("values"));
        return gather(values, to_integers(arguments.required("indices"), functions));
    }
    const AnyExpr sorted = functions.to_array(arguments.required("sorted"));
    const AnyExpr values = functions.to_operand(arguments.required("values"));
    // Expression text has no strings for NumPy's `side`.
    const Value* right = arguments.optional("right");
    const bool is_right = right != nullptr && to_integer(*right, "searchsorted: right") != 0;
    return searchsorted(sorted, values, is_right ? Side::right : Side::left);
}

AnyExpr index_into(const Value& value, std::span<const Value> indices, const Functions& functions) {
    const AnyExpr rows = functions.to_rows(value);
    if (keeps_rows(rows.shape().rank(), indices)) {
        return functions.executor().by_rows(
            rows, [kept = std::vector(indices.begin(), indices.end())](const AnyExpr& piece) {
                return subscript(view_of(piece, "indexing"), kept);
            });
    }
    const AnyExpr array = functions.executor().whole(rows);
    if (indices.size() != 1 || !is_array(indices[0])) return subscript(view_of(array, "indexing"), indices);
    const AnyExpr chosen = to_integers(indices[0], functions);
    if (chosen.dtype() != ScalarType::boolean) return gather(array, chosen);
    const bool picks_rows = array.shape().rank() > 1 && chosen.shape() == Shape(array.shape()[0]);
    if (!picks_rows) return compress(chosen, array);
    return gather(array, compress(chosen, AnyExpr::iota(array.device(), ScalarType::int64, chosen.shape())));
}

}  // namespace clave::detail
