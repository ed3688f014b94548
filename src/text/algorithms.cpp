#include "text/algorithms.hpp"

#include <clave/select.hpp>
#include <clave/sort.hpp>

#include "text/arguments.hpp"
#include "text/functions.hpp"

namespace clave::detail {
namespace {

Combiner take_operation(std::string_view name, TextArguments& arguments) {
    const Value* given = arguments.optional("op");
    if (given == nullptr) return {};
    if (!std::holds_alternative<Reduction>(*given)) fail("{}: op is sum, prod, min or max", name);
    return std::get<Reduction>(*given);
}

/// Only by name, since NumPy has an axis in this place.
Order take_order(TextArguments& arguments) {
    const Value* given = arguments.keyword("descending");
    return given != nullptr && to_integer(*given, "descending") != 0 ? Order::descending : Order::ascending;
}

AnyExpr call_scan(std::string_view name, TextArguments& arguments, const Functions& functions) {
    const AnyExpr values = functions.to_rows(arguments.required("values"));
    ScanOptions options{take_operation(name, arguments)};
    if (const Value* heads = arguments.keyword("segments")) options.heads = functions.to_rows(*heads);
    if (const Value* initial = arguments.keyword("initial")) options.initial = functions.to_operand(*initial);
    return functions.executor().scan(values, options, name == "exclusive_scan");
}

}  // namespace

AnyExpr call_algorithm(std::string_view name, TextArguments& arguments, const Functions& functions) {
    const auto take = [&](std::string_view argument) {
        return functions.to_array(arguments.required(argument));
    };
    if (name.ends_with("_scan")) return call_scan(name, arguments, functions);
    if (name == "unique") return unique(take("values"));
    if (name == "unique_consecutive") return unique_consecutive(take("values"));
    if (name == "sort" || name == "sort_by_key") {
        std::vector operands{functions.to_rows(arguments.required("keys"))};
        if (name == "sort_by_key") operands.push_back(functions.to_rows(arguments.required("values")));
        return functions.executor().sort(operands, take_order(arguments));
    }

    const AnyExpr first = take(name == "compress" ? "mask" : "keys");
    if (name == "argsort") return argsort(first, take_order(arguments));
    const AnyExpr values = take("values");
    if (name == "compress") return compress(first, values);
    return reduce_by_key(first, values, take_operation(name, arguments)).values;
}

}  // namespace clave::detail
