#include "expr/rewrites.hpp"

#include "core/types.hpp"

#include <array>
#include <cmath>

namespace clave::detail {
namespace {

NodePtr call(std::string_view name, const NodePtr& a, const NodePtr& b, ScalarType real) {
    return call_node(find_operation(name), std::array{a, b}, real);
}

/// Compares integers with a number exactly, though it be a fraction or out of their range.
NodePtr compare_integers(std::string_view name, const NodePtr& array, const Number& number, bool number_first,
                         ScalarType real) {
    const ScalarType type = array->dtype.scalar();
    if (const auto exact = convert_exactly(number, type)) {
        return number_first ? call(name, number_node(*exact), array, real)
                            : call(name, array, number_node(*exact), real);
    }
    // The number equals no item, so all that matters is on which side of it an item lies.
    const double value = number.to_double();
    const bool is_order = name.starts_with("less") || name.starts_with("greater");
    const bool wants_below = name.starts_with("less") != number_first;
    if (const auto below = convert_exactly(std::floor(value), type);
        below && is_order && number.dtype().is_float()) {
        return call(wants_below ? "less_equal" : "greater", array, number_node(*below), real);
    }
    const bool always = is_order ? (wants_below ? value > 0 : value < 0) : name == "not_equal";
    return call(always ? "equal" : "not_equal", array, array, real);
}

/// Null for a whole number past the range of an integer array, which clips nothing.
NodePtr clip_bound(const NodePtr& array, const NodePtr& bound, bool is_low) {
    const bool is_whole = bound->is_plain_number && bound->dtype.is_integer() && !array->is_plain_number &&
                          array->dtype.is_integer();
    return is_whole && !bound->value.as(array->dtype.scalar()) && (bound->value.to_double() < 0) == is_low
               ? nullptr
               : bound;
}

}  // namespace

NodePtr rewritten_call(const Operation& operation, std::span<const NodePtr> operands, ScalarType real) {
    if (operands.size() == 3 && operation.name == "clip") {
        const NodePtr low = clip_bound(operands[0], operands[1], true);
        const NodePtr high = clip_bound(operands[0], operands[2], false);
        if (!low && !high) return operands[0];
        if (!low || !high) return call(low ? "maximum" : "minimum", operands[0], low ? low : high, real);
    }
    if (operands.size() == 2 && operands[0]->is_plain_number != operands[1]->is_plain_number) {
        const bool number_first = operands[0]->is_plain_number;
        const NodePtr& array = operands[number_first ? 1 : 0];
        const Number& number = operands[number_first ? 0 : 1]->value;
        if (operation.rule == TypeRule::comparison && array->dtype.is_number() && !array->dtype.is_float()) {
            return compare_integers(operation.name, array, number, number_first, real);
        }
        if (operation.name == "pow" && !number_first && number.to_double() == 2 && array->dtype.is_number()) {
            // Exact, as in NumPy, and many times faster.
            const NodePtr base =
                cast_node(array, apply_rule(operation.rule, array->dtype, real), operation.name);
            return call("multiply", base, base, real);
        }
    }
    return call_node(operation, operands, real);
}

}  // namespace clave::detail
