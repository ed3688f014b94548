#include "ops/reduce/entries.hpp"

#include "graph/build.hpp"

#include <algorithm>
#include <cmath>

namespace clave::detail {

ReduceOptions reduce_options(const Arguments& given) {
    return {given.axes("axis"), given.real(), given.flag("keepdims")};
}

AnyExpr fit_for_output(const Arguments& given, const AnyExpr& values, AnyExpr result) {
    const bool may_round =
        given.target() != nullptr && !values.dtype().is_inexact() && result.dtype() == ScalarType::float64;
    return may_round ? as_promoted(result) : std::move(result);
}

namespace {

/// Catches `max(a, b)`, which Python's own function would compare.
void require_axis(const Arguments& given, const AnyExpr& values) {
    const Value& axis = given["axis"];
    const bool is_array = axis.is<AnyView>() ||
                          (axis.is<AnyExpr>() && !node_of(axis.expr(), given.name())->is_single_constant());
    const auto* list = axis.get_if<List>();
    const auto is_no_axis = [&](const Number& item) {
        return std::abs(item.to_double() + 0.5) > values.shape().rank();
    };
    if (is_array ||
        (list != nullptr && list->items.size() > 1 && std::ranges::any_of(list->items, is_no_axis)) ||
        (given.has("axis") && !axis.is<List>() && values.shape().rank() == 0))
        fail("{0} takes an array and an axis; {0}imum(a, b) compares two values", given.name());
}

Entry builtin_entry(Reduction how, const char* summary) {
    return {{name_of(how), "values|a, axis=None, *, keepdims=False, out=None", summary,
             Operation::Kind::reduction},
            [how](const Arguments& given) {
                const AnyExpr values = given.array("values");
                if (how == Reduction::min || how == Reduction::max) require_axis(given, values);
                return fit_for_output(given, values, reduction(values, how, reduce_options(given)));
            }};
}

Value dotted(const Arguments& given) {
    const Value& a = given["a"];
    const Value& b = given["b"];
    const ReduceOptions options = reduce_options(given);
    // Past rank 2, NumPy's dot is not its @.
    const bool has_matrix = a.is<AnySparseMatrix>() || b.is<AnySparseMatrix>() ||
                            std::max(shape_of(a).rank(), shape_of(b).rank()) == 2;
    if (has_matrix && !options.axis && !options.keepdims)
        return call("matmul", {a, b, given["out"]}, {"out"}, given.options())[0];
    return dot_product(given.array_of(a), given.array_of(b), options, given.options().promotion);
}

AnyExpr combined(const Arguments& given) {
    const AnyExpr values = given.array("values");
    const Combiner how = given.combiner("combine");
    if (how.function) return reduction(values, *how.function, reduce_options(given));
    return fit_for_output(given, values, reduction(values, how.reduction, reduce_options(given)));
}

const Entry reduction_entries[] = {
    builtin_entry(Reduction::sum,
                  "The sum: of floats in pairs, with the same bits on every run; of integers in 64 bits."),
    builtin_entry(Reduction::prod, "The product; of integers, in 64 bits."),
    builtin_entry(Reduction::min, "The smallest item, or NaN if there is one."),
    builtin_entry(Reduction::max, "The largest item, or NaN if there is one."),
    builtin_entry(Reduction::argmin,
                  "The row-major position of the first smallest item, or of the first NaN."),
    builtin_entry(Reduction::argmax,
                  "The row-major position of the first largest item, or of the first NaN."),
    builtin_entry(Reduction::mean, "The mean, which is `float64` for integers."),
    builtin_entry(Reduction::norm,
                  "The root of the sum of squares, with no overflow or underflow on the way."),
    builtin_entry(Reduction::any, "Whether some item is not zero."),
    builtin_entry(Reduction::all, "Whether no item is zero."),
    builtin_entry(Reduction::count_nonzero, "How many items are not zero."),
    {{"dot", "a, b, axis=None, *, keepdims=False, out=None",
      "The sum of products of two vectors, or along axes of operands that broadcast. Of a matrix, it is `@`.",
      Operation::Kind::reduction},
     dotted},
    {{"reduce", "values|a, combine|op, axis=None, *, keepdims=False, out=None",
      "The items combined in their order by your own associative function.", Operation::Kind::reduction},
     combined},
};

}  // namespace
}  // namespace clave::detail
