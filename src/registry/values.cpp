#include "registry/values.hpp"

#include "core/fail.hpp"
#include "core/message.hpp"
#include "evaluate/evaluate.hpp"
#include "types/types.hpp"

#include <algorithm>
#include <cstring>

namespace clave {
namespace detail {
namespace {

DType list_type(const List& list, ScalarType real) {
    const auto all = [&list](auto holds) { return std::ranges::all_of(list.items, holds); };
    if (!all([](const Number& item) { return !item.dtype().is_complex(); })) return complex_type(real);
    if (list.items.empty() || !all([](const Number& item) { return !item.dtype().is_float(); })) return real;
    if (all([](const Number& item) { return item.dtype() == ScalarType::boolean; }))
        return ScalarType::boolean;
    return all([](const Number& item) { return convert_exactly(item, ScalarType::int64).has_value(); })
               ? ScalarType::int64
               : ScalarType::uint64;
}

/// `convert` gives each item in that type.
AnyView upload(const List& list, const Device& device, DType dtype, auto convert) {
    if (list.items.size() != list.shape.size())
        fail("a list of shape {} cannot have {} items", list.shape, list.items.size());
    std::vector<std::byte> bytes(list.items.size() * dtype.size());
    for (std::size_t i = 0; i < list.items.size(); ++i)
        std::memcpy(&bytes[i * dtype.size()], convert(list.items[i]).data(), dtype.size());
    AnyView array = AnyArray::uninitialized(device, dtype, list.shape);
    array.copy_from(bytes);
    return array;
}

int kind_of(DType dtype) {
    return dtype.is_inexact() ? (dtype.is_complex() ? 3 : 2) : static_cast<int>(dtype.is_integer());
}

}  // namespace

std::string describe(const Value& value) {
    if (const auto* number = value.get_if<Number>()) return number->to_string();
    if (const auto* word = value.get_if<std::string>()) return fmt::format("'{}'", excerpt(*word));
    constexpr std::array kinds{"None",
                               "",
                               "a list",
                               "an array",
                               "an array",
                               "a type",
                               "a slice",
                               "...",
                               "the name of a function",
                               "a Function",
                               "a sparse matrix",
                               "",
                               "a list of arrays"};  // as in Value
    return kinds.at(value.variant().index());
}

bool has_items(const Value& value) { return value.is<AnyExpr>() || value.is<AnyView>() || value.is<List>(); }

Shape shape_of(const Value& value) {
    if (const auto* view = value.get_if<AnyView>()) return view->shape();
    if (const auto* list = value.get_if<List>()) return list->shape;
    return value.is<AnyExpr>() ? value.get_if<AnyExpr>()->shape() : Shape();
}

std::optional<Number> number_in(const Value& value) {
    if (const auto* number = value.get_if<Number>()) return *number;
    if (!has_items(value) || value.is<List>() || shape_of(value).rank() != 0) return std::nullopt;
    const AnyExpr expr = value.expr();
    if (!expr.dtype().is_number()) return std::nullopt;
    const Node& node = *node_of(expr, "item");
    return node.kind == NodeKind::constant ? node.value : expr.item();
}

std::optional<std::int64_t> integer_in(const Value& value) {
    std::optional<Number> number = number_in(value);
    if (number) number = convert_exactly(*number, ScalarType::int64);
    if (!number) return std::nullopt;
    std::int64_t integer = 0;
    std::memcpy(&integer, number->data(), sizeof integer);
    return integer;
}

std::int64_t to_integer(const Value& value, std::string_view what) {
    const std::optional<std::int64_t> integer = integer_in(value);
    if (!integer) fail("{} is a whole number, not {}", what, describe(value));
    return *integer;
}

List make_list(std::span<const Value> items) {
    const Shape first = items.empty() ? Shape() : shape_of(items[0]);
    std::vector<Number> numbers;
    for (const Value& item : items) {
        if (const auto* inner = item.get_if<Values>()) make_list(inner->items);  // says what is wrong there
        if (const List* row = item.get_if<List>()) {
            numbers.insert(numbers.end(), row->items.begin(), row->items.end());
        } else if (const std::optional<Number> number = number_in(item)) {
            numbers.push_back(*number);
        } else {
            fail("only numbers can stand here, not {}", describe(item));
        }
        if (shape_of(item) != first) {
            fail("the list is ragged: item 1 has shape {}, and item {} has shape {}", first,
                 &item - items.data() + 1, shape_of(item));
        }
    }
    if (first.rank() == Shape::max_rank) fail("a list nests at most {} deep", Shape::max_rank);
    std::vector<std::uint64_t> extents{items.size()};
    extents.insert(extents.end(), first.begin(), first.end());
    return {Shape(extents), std::move(numbers)};
}

Value list_value(std::span<const Value> items) {
    const auto is_other = [&](const Value& item) {
        return item.is<Values>() || shape_of(item) != shape_of(items[0]) ||
               (!item.is<List>() && shape_of(item).rank() != 0);
    };
    if (std::ranges::any_of(items, is_other)) return Values{std::vector(items.begin(), items.end())};
    return make_list(items);
}

std::vector<Value> items_of(const Value& list) {
    if (const auto* values = list.get_if<Values>()) return values->items;
    const List& numbers = *list.get_if<List>();
    if (numbers.shape.rank() == 0) return {list};
    const Shape row(std::span(numbers.shape.begin() + 1, numbers.shape.end()));
    if (numbers.items.size() != numbers.shape.size())
        fail("a list of shape {} cannot have {} items", numbers.shape, numbers.items.size());
    std::vector<Value> rows;
    for (std::uint64_t i = 0; i < numbers.shape[0]; ++i) {
        const auto items = std::span(numbers.items).subspan(i * row.size(), row.size());
        rows.emplace_back(List{row, {items.begin(), items.end()}});
    }
    return rows;
}

std::vector<std::int64_t> to_integers(std::span<const Value> values, std::string_view what) {
    std::vector<std::int64_t> integers;
    const List* list = values.size() == 1 ? values[0].get_if<List>() : nullptr;
    if (list != nullptr && list->shape.rank() == 1) {
        for (const Number& item : list->items) integers.push_back(to_integer(item, what));
    } else {
        for (const Value& value : values) integers.push_back(to_integer(value, what));
    }
    return integers;
}

AnyExpr to_array(const Value& value, const Device& device, ScalarType real) {
    if (const auto* number = value.get_if<Number>()) return to_array(List{{}, {*number}}, device, real);
    const auto* list = value.get_if<List>();
    if (list == nullptr) {
        AnyExpr expr = value.expr();
        const Node& node = *node_of(expr, "using an array");
        if (!node.is_plain_number) return expr;
        if (node.strength == Strength::weak) return to_array(node.value, device, real);
        const ScalarType type = stand_in(device, node.dtype.scalar());
        return make_expr(full_node(device, {}, node.dtype == type ? node.value : round_to(node.value, type)));
    }
    const DType dtype = list_type(*list, real);
    return upload(*list, device, dtype, [&](const Number& item) {
        const auto converted =
            dtype.is_inexact() ? round_to(item, dtype.scalar()) : convert_exactly(item, dtype.scalar());
        if (!converted) fail("no type holds both {} and a number out of the range of int64", item);
        return *converted;
    });
}

AnyExpr to_stored(const Value& value, const Device& device, DType dtype, std::string_view what) {
    if (const auto* number = value.get_if<Number>()) return *number;
    if (const auto* list = value.get_if<List>(); list != nullptr && dtype.is_number()) {
        return upload(*list, device, dtype,
                      [&](const Number& item) { return cast_node(number_node(item), dtype, what)->value; });
    }
    AnyExpr items = value.is<List>() ? to_array(value, device, real_on(device)) : value.expr();
    const DType given = items.dtype();
    if (!items.device() || given == dtype || !given.is_number() || !dtype.is_number()) return items;
    if (kind_of(given) > kind_of(dtype)) {
        fail("{}: {} cannot be stored in an array of {}; {}", what,
             std::array{"bools", "integers", "floats", "complex numbers"}.at(kind_of(given)), dtype,
             given.is_complex() ? "take real, imag or abs" : "cast them first");
    }
    return std::move(items).cast(dtype);
}

void require_dense(const Value& value) {
    const auto* matrix = value.get_if<AnySparseMatrix>();
    if (matrix == nullptr) return;
    fail(
        "a sparse matrix, here of shape {}, is never made dense; it can only multiply a vector, as in "
        "A @ x, A.T @ x or x @ A",
        matrix->shape());
}

}  // namespace detail

AnyExpr Value::expr() const {
    if (const auto* items = get_if<AnyExpr>()) return *items;
    if (const auto* view = get_if<AnyView>()) return *view;
    detail::require_dense(*this);
    if (const auto* list = get_if<Values>()) detail::make_list(list->items);  // says why it is no array
    detail::fail("expected a number or an array, not {}", detail::describe(*this));
}

}  // namespace clave
