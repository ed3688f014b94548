#include "interpreter/indexing_functions.hpp"

#include <clave/histogram.hpp>
#include <clave/indexing.hpp>
#include <clave/select.hpp>

#include "fusion/evaluate.hpp"
#include "interpreter/arguments.hpp"
#include "interpreter/functions.hpp"

namespace clave::detail {
namespace {

/// An empty list would be read as floats.
AnyExpr to_integers(const Value& value, const Functions& functions) {
    const auto* list = std::get_if<List>(&value);
    const AnyExpr array = functions.to_array(value);
    return list != nullptr && list->items.empty() ? array.cast(ScalarType::int64) : array;
}

Number only_item(const AnyExpr& value) {
    std::uint64_t bytes = 0;
    view_of(value, "histogram").item(&bytes);
    return {value.dtype(), &bytes};
}

Number to_bound(const Value& value) {
    if (const auto* number = std::get_if<Number>(&value)) return *number;
    const auto* expr = std::get_if<AnyExpr>(&value);
    if (expr == nullptr || expr->shape().rank() != 0 || !expr->dtype().is_number())
        fail("histogram: low and high are single numbers");
    return only_item(*expr);
}

bool is_array(const Value& value) {
    const auto* expr = std::get_if<AnyExpr>(&value);
    return std::holds_alternative<List>(value) || (expr != nullptr && expr->shape().rank() > 0);
}

/// `low, high`, or NumPy's `range=[low, high]`, or else the least and greatest item.
std::pair<Number, Number> take_range(Arguments& arguments, const AnyExpr& values) {
    const Value* low = arguments.optional("low");
    if (low != nullptr && !is_array(*low)) return {to_bound(*low), to_bound(arguments.required("high"))};
    if (const Value* range = low != nullptr ? low : arguments.keyword("range")) {
        const auto* list = std::get_if<List>(range);
        if (list == nullptr || list->items.size() != 2) fail("histogram: a range is a list [low, high]");
        return {list->items[0], list->items[1]};
    }
    if (values.shape().size() == 0 || !values.dtype().is_number()) return {0, 1};
    return {only_item(reduce(values, Reduction::min)), only_item(reduce(values, Reduction::max))};
}

AnyExpr call_histogram(Arguments& arguments, const Functions& functions) {
    const AnyExpr values = functions.to_array(arguments.required("values"));
    const Value* bins = arguments.optional("bins");
    if (bins != nullptr && is_array(*bins)) return histogram(values, functions.to_array(*bins));
    const std::int64_t count = bins != nullptr ? to_integer(*bins, "histogram: the number of bins") : 10;
    const auto [low, high] = take_range(arguments, values);
    return histogram(values, count, low, high);
}

AnyExpr call_scatter(std::string_view name, Arguments& arguments, const Functions& functions) {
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

AnyExpr call_indexing(std::string_view name, Arguments& arguments, const Functions& functions) {
    if (name == "histogram") return call_histogram(arguments, functions);
    if (name.starts_with("scatter")) return call_scatter(name, arguments, functions);
    if (name == "bincount") {
        const AnyExpr values = to_integers(arguments.required("values"), functions);
        const Value* length = arguments.optional("min_length");
        if (length == nullptr) length = arguments.keyword("minlength");  // NumPy's spelling
        return bincount(values, length != nullptr ? to_integer(*length, "bincount: min_length") : 0);
    }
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

AnyExpr index_into(const AnyExpr& array, std::span<const Value> indices, const Functions& functions) {
    if (indices.size() != 1 || !is_array(indices[0])) return subscript(view_of(array, "indexing"), indices);
    const AnyExpr chosen = to_integers(indices[0], functions);
    if (chosen.dtype() != ScalarType::boolean) return gather(array, chosen);
    const bool picks_rows = array.shape().rank() > 1 && chosen.shape() == Shape(array.shape()[0]);
    if (!picks_rows) return compress(chosen, array);
    return gather(array, compress(chosen, AnyExpr::iota(array.device(), ScalarType::int64, chosen.shape())));
}

}  // namespace clave::detail
