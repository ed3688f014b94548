#include "graph/comparison.hpp"

#include "types/types.hpp"

#include <algorithm>
#include <cmath>

namespace clave::detail {
namespace {

/// A comparison, by its answer in each of the three cases of ordered operands.
struct Relation {
    std::string_view name;
    bool if_below;
    bool if_equal;
    bool if_above;
};

constexpr Relation relations[] = {
    {"less", true, false, false},    {"less_equal", true, true, false},    {"equal", false, true, false},
    {"greater", false, false, true}, {"greater_equal", false, true, true}, {"not_equal", true, false, true},
};

const Relation& relation_where(auto holds) { return *std::ranges::find_if(relations, holds); }

/// The relation with its operands exchanged.
const Relation& mirrored(const Relation& given) {
    return relation_where([&](const Relation& each) {
        return each.if_below == given.if_above && each.if_equal == given.if_equal &&
               each.if_above == given.if_below;
    });
}

NodePtr constant_answer(const NodePtr& array, bool answer) {
    const NodePtr never = call_by_name("less", {array, array});
    return answer ? call_by_name("logical_not", {never}) : never;
}

/// Against a number that equals no item, by way of its `neighbour` among the items' values.
NodePtr past_neighbour(const Relation& relation, const NodePtr& array, const Number& neighbour,
                       bool is_below) {
    if (relation.if_below == relation.if_above) return constant_answer(array, relation.if_below);
    const bool if_equal = is_below ? relation.if_below : relation.if_above;
    const Relation& nearest = relation_where([&](const Relation& each) {
        return each.if_below == relation.if_below && each.if_above == relation.if_above &&
               each.if_equal == if_equal;
    });
    return call_by_name(nearest.name, {array, number_node(neighbour)});
}

NodePtr integers_with_number(const Relation& relation, const NodePtr& array, const Number& number) {
    const ScalarType type = array->dtype.scalar();
    if (const auto exact = convert_exactly(number, type))
        return call_by_name(relation.name, {array, number_node(*exact)});
    const double value = number.to_double();
    if (std::isnan(value)) return constant_answer(array, relation.name == "not_equal");
    if (const auto below = convert_exactly(std::floor(value), type); below && number.dtype().is_float())
        return past_neighbour(relation, array, *below, true);
    return constant_answer(array, value > 0 ? relation.if_below : relation.if_above);
}

NodePtr floats_with_float(const Relation& relation, const NodePtr& array, const Number& number) {
    const Number rounded = round_to(number, array->dtype.scalar());
    const double value = number.to_double();
    if (rounded.to_double() == value || std::isnan(value))
        return call_by_name(relation.name, {array, number_node(rounded)});
    return past_neighbour(relation, array, rounded, rounded.to_double() < value);
}

NodePtr signed_with_unsigned(const Relation& relation, const NodePtr& a, const NodePtr& b) {
    return call_by_name("where", {call_by_name("less", {a, number_node(0)}), number_node(relation.if_below),
                                  call_by_name(relation.name, {cast_node(a, b->dtype, relation.name), b})});
}

// Rounding keeps the order, so only a tie needs settling. The float is then whole, and within the integers'
// range unless the largest of them rounded up to it.
NodePtr integers_with_floats(const Relation& relation, const NodePtr& integers, const NodePtr& floats) {
    const std::string_view name = relation.name;
    const DType whole = integers->dtype;
    const NodePtr rounded = cast_node(integers, floats->dtype, name);
    const double past_largest =
        std::ldexp(1.0, 8 * static_cast<int>(whole.size()) - (whole.is_signed() ? 1 : 0));
    const NodePtr at_a_tie =
        call_by_name("where", {call_by_name("less", {floats, number_node(past_largest)}),
                               call_by_name(name, {integers, cast_node(floats, whole, name)}),
                               number_node(relation.if_below)});
    return call_by_name(
        "where", {call_by_name("equal", {rounded, floats}), at_a_tie, call_by_name(name, {rounded, floats})});
}

NodePtr of_arrays(const Relation& relation, const NodePtr& a, const NodePtr& b) {
    const DType left = a->dtype;
    const DType right = b->dtype;
    if (left.is_float() || holds_all(right, left)) return nullptr;
    if (right.is_float()) return integers_with_floats(relation, a, b);
    return left.is_signed() && right == ScalarType::uint64 ? signed_with_unsigned(relation, a, b) : nullptr;
}

/// Null for a plain number among floats, which takes their type.
NodePtr with_number(const Relation& relation, const NodePtr& array, const Node& number) {
    if (!array->dtype.is_float()) return integers_with_number(relation, array, number.value);
    if (number.strength == Strength::weak) return nullptr;
    if (number.dtype.is_float()) return floats_with_float(relation, array, number.value);
    if (const auto exact = convert_exactly(number.value, array->dtype.scalar()))
        return floats_with_float(relation, array, *exact);
    return integers_with_floats(mirrored(relation), full_node(array->device, {}, number.value), array);
}

NodePtr compared(std::string_view name, const NodePtr& a, const NodePtr& b) {
    const NodePtr exact = exact_comparison(name, a, b);
    return exact ? exact : call_by_name(name, {a, b});
}

NodePtr part_of(const NodePtr& node, bool is_real) {
    if (!node->is_plain_number) return call_by_name(is_real ? "real" : "imag", {node});
    return number_node(is_real ? real_part(node->value) : imaginary_part(node->value), node->strength);
}

/// In NumPy's order: by the real parts, and then by the imaginary ones, where NaN in either has no order.
NodePtr part_by_part(const Relation& relation, const NodePtr& a, const NodePtr& b) {
    const auto of_parts = [&](std::string_view name, bool is_real) {
        return compared(name, part_of(a, is_real), part_of(b, is_real));
    };
    const NodePtr at_a_tie = of_parts(relation.name, false);
    if (relation.if_below == relation.if_above)
        return call_by_name(relation.if_equal ? "logical_and" : "logical_or",
                            {of_parts(relation.name, true), at_a_tie});
    const NodePtr has_order =
        call_by_name("logical_or", {of_parts("less", false), of_parts("greater_equal", false)});
    return call_by_name("where", {of_parts("equal", true), at_a_tie,
                                  call_by_name("logical_and", {of_parts(relation.name, true), has_order})});
}

/// Any but a plain one, which takes the type that it meets.
bool is_firm_integer(const Node& node) { return !node.dtype.is_inexact() && node.strength != Strength::weak; }

}  // namespace

NodePtr exact_comparison(std::string_view name, const NodePtr& a, const NodePtr& b) {
    if (!a->dtype.is_number() || !b->dtype.is_number() || (a->is_plain_number && b->is_plain_number))
        return nullptr;
    const Relation& relation = relation_where([name](const Relation& each) { return each.name == name; });
    if (a->dtype.is_complex() || b->dtype.is_complex())
        return is_firm_integer(*a) || is_firm_integer(*b) ? part_by_part(relation, a, b) : nullptr;
    // An integer could overflow as a half.
    if (a->dtype.is_half() && is_firm_integer(*b))
        return compared(name, cast_node(a, ScalarType::float32, name), b);
    if (b->dtype.is_half() && is_firm_integer(*a))
        return compared(name, a, cast_node(b, ScalarType::float32, name));
    if (b->is_plain_number) return with_number(relation, a, *b);
    if (a->is_plain_number) return with_number(mirrored(relation), b, *a);
    const NodePtr in_order = of_arrays(relation, a, b);
    return in_order ? in_order : of_arrays(mirrored(relation), b, a);
}

}  // namespace clave::detail
