#include "graph/rewrites.hpp"

#include "core/fail.hpp"
#include "graph/comparison.hpp"

namespace clave::detail {
namespace {

/// Null for a whole number past the range of an integer array, which clips nothing.
NodePtr clip_bound(const NodePtr& array, const NodePtr& bound, bool is_low) {
    const bool is_whole = bound->strength == Strength::weak && bound->dtype.is_integer() &&
                          !array->is_plain_number && array->dtype.is_integer();
    return is_whole && !bound->value.as(array->dtype.scalar()) && (bound->value.to_double() < 0) == is_low
               ? nullptr
               : bound;
}

NodePtr power_node(const MapFunction& operation, std::span<const NodePtr> operands, Promotion promotion) {
    const NodePtr& base = operands[0];
    NodePtr exponent = operands[1];
    const std::string_view name = operation.name;
    const bool is_plain = exponent->is_single_constant() && !base->is_plain_number;
    const bool is_negative = is_plain && exponent->value.to_double() < 0;
    OperandType common = common_type(name, operation.rule, operands, promotion);
    if (is_negative && !DType(common.scalar).is_inexact()) {
        if (promotion.style == Promotion::Style::typed)
            fail("power: integers take no negative exponent, such as {}; pow gives floats", exponent->value);
        common = common_type(name, TypeRule::quotient, operands, promotion);
    }
    DType dtype = common.scalar;
    if (promotion.style == Promotion::Style::wide && !dtype.is_inexact())
        dtype = dtype.is_signed() || dtype.size() < 4 ? ScalarType::int64 : ScalarType::uint64;

    const NodePtr converted = with_strength(cast_node(base, dtype, name), Strength::strong);
    // Exact, as in NumPy, and many times faster.
    if (is_plain && exponent->value.to_double() == 2)
        return with_strength(call_by_name("multiply", {converted, converted}), common.strength);
    // As NumPy's operator does, which is exact on the real axis.
    if (is_plain && dtype.is_complex() && name == "power" && exponent->value.to_double() == 0.5)
        return with_strength(call_by_name("sqrt", {converted}), common.strength);
    if (!dtype.is_inexact() && !exponent->is_plain_number && exponent->dtype.is_signed())
        exponent = call_by_name("_exponent", {exponent});
    const NodePtr both[] = {converted, cast_node(exponent, dtype, name)};
    return with_strength(map_node(dtype.is_inexact() ? internal_function("pow") : operation, both),
                         common.strength);
}

}  // namespace

NodePtr rewritten_call(const MapFunction& operation, std::span<const NodePtr> operands, Promotion promotion) {
    if (operands.size() == 3 && operation.name == "clip") {
        const NodePtr low = clip_bound(operands[0], operands[1], true);
        const NodePtr high = clip_bound(operands[0], operands[2], false);
        if (!low && !high) return operands[0];
        if (!low || !high)
            return call_by_name(low ? "maximum" : "minimum", {operands[0], low ? low : high}, promotion);
    }
    if (operands.size() == 2 && operation.rule == TypeRule::comparison) {
        if (NodePtr exact = exact_comparison(operation.name, operands[0], operands[1])) return exact;
    }
    if (operation.name == "power" || operation.name == "pow")
        return power_node(operation, operands, promotion);
    return map_node(operation, operands, promotion);
}

}  // namespace clave::detail
