#include "interpreter/algorithms.hpp"

#include <clave/select.hpp>
#include <clave/sort.hpp>

#include "fusion/evaluate.hpp"
#include "interpreter/arguments.hpp"
#include "interpreter/functions.hpp"

namespace clave::detail {
namespace {

Reduction take_operation(std::string_view name, Arguments& arguments) {
    const Value* given = arguments.optional("op");
    if (given == nullptr) return Reduction::sum;
    if (!std::holds_alternative<Reduction>(*given)) fail("{}: op is sum, prod, min or max", name);
    return std::get<Reduction>(*given);
}

/// Only by name, since NumPy has an axis in this place.
Order take_order(Arguments& arguments) {
    const Value* given = arguments.keyword("descending");
    return given != nullptr && to_integer(*given, "descending") != 0 ? Order::descending : Order::ascending;
}

AnyExpr call_scan(std::string_view name, Arguments& arguments, const Functions& functions) {
    const AnyExpr values = functions.to_array(arguments.required("values"));
    ScanOptions options{take_operation(name, arguments)};
    if (const Value* heads = arguments.keyword("segments")) options.heads = functions.to_array(*heads);
    if (const Value* initial = arguments.keyword("initial")) options.initial = functions.to_operand(*initial);
    return name == "inclusive_scan" ? inclusive_scan(values, options) : exclusive_scan(values, options);
}

}  // namespace

AnyExpr call_algorithm(std::string_view name, Arguments& arguments, const Functions& functions) {
    const auto take = [&](std::string_view argument) {
        return functions.to_array(arguments.required(argument));
    };
    const auto copy_of = [name](const AnyExpr& value) -> AnyView {
        return evaluate(node_of(value, name), name);
    };
    if (name.ends_with("_scan")) return call_scan(name, arguments, functions);
    if (name == "unique") return unique(take("values"));
    if (name == "unique_consecutive") return unique_consecutive(take("values"));

    const AnyExpr first = take(name == "compress" ? "mask" : "keys");
    if (name == "argsort") return argsort(first, take_order(arguments));
    if (name == "sort") {
        const AnyView keys = copy_of(first);
        sort(keys, take_order(arguments));
        return keys;
    }
    const AnyExpr values = take("values");
    if (name == "compress") return compress(first, values);
    if (name == "reduce_by_key") return reduce_by_key(first, values, take_operation(name, arguments)).values;
    const AnyView moved = copy_of(values);
    sort_by_key(copy_of(first), moved, take_order(arguments));
    return moved;
}

}  // namespace clave::detail
