#include "text/value.hpp"

#include "core/fail.hpp"
#include "evaluate/evaluate.hpp"
#include "types/types.hpp"

#include <algorithm>
#include <cstring>

namespace clave::detail {
namespace {

std::string describe(const Value& value) {
    if (const auto* number = std::get_if<Number>(&value)) return number->to_string();
    constexpr std::array kinds{
        "a list",         "an array", "a type", "a slice", "None", "...", "the name of a function",
        "a sparse matrix"};  // as in Value
    return kinds.at(value.index() - 1);
}

std::optional<std::int64_t> whole(const Number& number) {
    const std::optional<Number> exact = convert_exactly(number, ScalarType::int64);
    if (!exact) return std::nullopt;
    std::int64_t value = 0;
    std::memcpy(&value, exact->data(), sizeof value);
    return value;
}

DType common_type(const List& list, ScalarType real) {
    const auto all = [&list](auto holds) { return std::all_of(list.items.begin(), list.items.end(), holds); };
    if (list.items.empty() || !all([](const Number& item) { return !item.dtype().is_float(); })) return real;
    if (all([](const Number& item) { return item.dtype() == ScalarType::boolean; }))
        return ScalarType::boolean;
    return all([](const Number& item) { return whole(item).has_value(); }) ? ScalarType::int64
                                                                           : ScalarType::uint64;
}

}  // namespace

std::optional<Number> number_in(const Value& value) {
    if (const auto* number = std::get_if<Number>(&value)) return *number;
    const auto* expr = std::get_if<AnyExpr>(&value);
    if (expr == nullptr || expr->shape().rank() != 0 || !expr->dtype().is_number()) return std::nullopt;
    if (const Node& node = *node_of(*expr, "eval"); node.kind == NodeKind::constant) return node.value;
    std::uint64_t bytes = 0;
    view_of(*expr, "eval").item(&bytes);
    return Number(expr->dtype(), &bytes);
}

List make_list(std::span<const Value> items) {
    List list{{items.size()}, {}};
    for (const Value& item : items) {
        const List* row = std::get_if<List>(&item);
        const std::optional<Number> number = number_in(item);
        if (row == nullptr && !number) fail("only numbers can stand here, not {}", describe(item));
        const std::vector<std::uint64_t> extents =
            row != nullptr ? row->extents : std::vector<std::uint64_t>();
        if (&item == items.data()) list.extents.insert(list.extents.end(), extents.begin(), extents.end());
        if (!std::equal(extents.begin(), extents.end(), list.extents.begin() + 1, list.extents.end())) {
            fail("the list is ragged: item 1 has shape {}, and item {} has shape {}",
                 Shape(std::span(list.extents).subspan(1)), &item - items.data() + 1, Shape(extents));
        }
        if (row != nullptr) {
            list.items.insert(list.items.end(), row->items.begin(), row->items.end());
        } else {
            list.items.push_back(number.value());
        }
    }
    if (list.extents.size() > Shape::max_rank) fail("a list nests at most {} deep", Shape::max_rank);
    return list;
}

Slice make_slice(std::span<const Value> bounds) {
    Slice slice;
    for (std::size_t i = 0; i < bounds.size(); ++i) {
        if (!std::holds_alternative<None>(bounds[i])) slice.at(i) = to_integer(bounds[i], "a slice's bound");
    }
    return slice;
}

std::int64_t to_integer(const Value& value, std::string_view what) {
    const std::optional<Number> number = number_in(value);
    const std::optional<std::int64_t> integer = number ? whole(*number) : std::nullopt;
    if (!integer) fail("{} is a whole number, not {}", what, describe(value));
    return *integer;
}

Shape to_shape(const Value& value, std::string_view function) {
    const auto* given = std::get_if<List>(&value);
    const List list = given != nullptr ? *given : make_list({&value, 1});
    std::vector<std::uint64_t> extents;
    for (const Number& number : list.items) {
        if (whole(number).value_or(-1) < 0 || list.extents.size() != 1) {
            fail("{} takes whole numbers from 0 up as its extents, not {}", function, number);
        }
        extents.push_back(static_cast<std::uint64_t>(*whole(number)));
    }
    return Shape(extents);
}

AnyExpr to_array(const Value& value, const Device& device, ScalarType real) {
    if (const auto* expr = std::get_if<AnyExpr>(&value)) return *expr;
    const auto* number = std::get_if<Number>(&value);
    if (number == nullptr && !std::holds_alternative<List>(value))
        fail("expected a number or an array, not {}", describe(value));
    const List single = number != nullptr ? List{{}, {*number}} : List();
    const List& list = number != nullptr ? single : std::get<List>(value);

    const DType dtype = common_type(list, real);
    std::vector<std::byte> bytes(list.items.size() * dtype.size());
    for (std::size_t i = 0; i < list.items.size(); ++i) {
        const auto item =
            dtype.is_float() ? round_to(list.items[i], real) : convert_exactly(list.items[i], dtype.scalar());
        if (!item) fail("no type holds both {} and a number out of the range of int64", list.items[i]);
        std::memcpy(&bytes[i * dtype.size()], item->data(), dtype.size());
    }
    const AnyView array = AnyArray::uninitialized(device, dtype, Shape(list.extents));
    array.copy_from(bytes);
    return array;
}

}  // namespace clave::detail
