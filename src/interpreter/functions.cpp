#include "interpreter/functions.hpp"

#include <clave/linalg.hpp>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "core/types.hpp"
#include "fusion/evaluate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace clave::detail {
namespace {

/// The extents are the arguments, or one list of them.
Shape shape_from(std::string_view function, std::span<const Value> arguments) {
    const bool one_list = arguments.size() == 1 && std::holds_alternative<List>(arguments[0]);
    const List list = one_list ? std::get<List>(arguments[0]) : Functions::make_list(arguments);
    std::vector<std::uint64_t> extents;
    for (const Number& number : list.items) {
        const std::optional<Number> extent = convert_exactly(number, ScalarType::uint64);
        if (!extent || list.extents.size() != 1) {
            fail("{} takes whole numbers from 0 up as its extents, not {}", function, number);
        }
        std::memcpy(&extents.emplace_back(), extent->data(), sizeof(std::uint64_t));
    }
    return Shape(extents);
}

}  // namespace

void Functions::require_known(std::string_view name) {
    std::vector<std::string> names{"iota", "zeros", "matvec", "matmul"};
    for (const std::string_view function : AnyExpr::functions()) names.emplace_back(function);
    if (std::find(names.begin(), names.end(), name) != names.end()) return;
    fail("there is no function '{}'; nearest first, there are: {}", excerpt(name),
         fmt::join(nearest_first(name, names), ", "));
}

Value Functions::call(std::string_view name, std::span<const Value> arguments) const {
    if (name == "iota") return AnyExpr::iota(device_, ScalarType::int64, shape_from(name, arguments));
    if (name == "zeros") return AnyExpr::zeros(device_, real_, shape_from(name, arguments));
    if (name != "matvec" && name != "matmul") return call_elementwise(name, arguments);
    if (arguments.size() != 2) fail("{} takes 2 operands, not {}", name, arguments.size());
    return product(to_array(arguments[0]), to_array(arguments[1]));
}

Value Functions::call_elementwise(std::string_view name, std::span<const Value> arguments) const {
    // Arithmetic on plain numbers runs on the device too, to have the same rules, and gives a plain number.
    const bool plain = std::all_of(arguments.begin(), arguments.end(),
                                   [](const Value& value) { return std::holds_alternative<Number>(value); });
    if (plain && real_ != ScalarType::float64 && device_.info().has_double) {
        // A plain number is rounded once, when it meets an array.
        return Functions(device_, ScalarType::float64).call_elementwise(name, arguments);
    }
    std::vector<AnyExpr> operands;
    for (const Value& value : arguments) {
        const Number* number = plain ? nullptr : std::get_if<Number>(&value);
        operands.push_back(number != nullptr ? AnyExpr(*number) : to_array(value));
    }
    const AnyExpr result = AnyExpr::call(name, operands, real_);
    if (!plain) return result;
    std::uint64_t bytes = 0;
    AnyArray(result).view().item(&bytes);
    return Number(result.dtype(), &bytes);
}

AnyExpr Functions::product(const AnyExpr& left, const AnyExpr& right) const {
    const Shape& a = left.shape();
    const Shape& b = right.shape();
    if (a.rank() == 2 && b.rank() == 2) {
        fail("@ needs a vector on one side, but got two matrices, of shapes {} and {}", a, b);
    }
    if (a.rank() < 1 || a.rank() > 2 || b.rank() < 1 || b.rank() > 2 || a[a.rank() - 1] != b[0]) {
        fail("cannot multiply shape {} by shape {}: @ takes vectors and matrices whose inner extents agree",
             a, b);
    }
    const AnyExpr first = left.dtype().is_float() || right.dtype().is_float() ? left : left.cast(real_);
    if (b.rank() == 2) return matvec(view_of(right, "@").transpose(), first);
    if (a.rank() == 2) return matvec(first, right);
    AnyView row = view_of(first, "@");
    if (!row.is_contiguous()) row = row.clone();
    return matvec(row.reshape({1, a[0]}), right).view().reshape({});
}

List Functions::make_list(std::span<const Value> items) {
    List list{{items.size()}, {}};
    for (const Value& item : items) {
        if (std::holds_alternative<AnyExpr>(item)) fail("only numbers can stand here, not arrays");
        const List* row = std::get_if<List>(&item);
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
            list.items.push_back(std::get<Number>(item));
        }
    }
    if (list.extents.size() > Shape::max_rank) fail("a list nests at most {} deep", Shape::max_rank);
    return list;
}

AnyExpr Functions::to_array(const Value& value) const {
    if (const auto* expr = std::get_if<AnyExpr>(&value)) return *expr;
    const auto* number = std::get_if<Number>(&value);
    const List single = number != nullptr ? List{{}, {*number}} : List();
    const List& list = number != nullptr ? single : std::get<List>(value);

    const bool whole =
        !list.items.empty() && std::none_of(list.items.begin(), list.items.end(),
                                            [](const Number& item) { return item.dtype().is_float(); });
    const DType dtype = whole ? ScalarType::int64 : real_;
    std::vector<std::byte> bytes(list.items.size() * dtype.size());
    for (std::size_t i = 0; i < list.items.size(); ++i) {
        const auto item =
            whole ? convert_exactly(list.items[i], ScalarType::int64) : round_to(list.items[i], real_);
        if (!item) fail("the number {} is out of the range of int64", list.items[i]);
        std::memcpy(&bytes[i * dtype.size()], item->data(), dtype.size());
    }
    const AnyView array = AnyArray::uninitialized(device_, dtype, Shape(list.extents));
    array.copy_from(bytes);
    return array;
}

}  // namespace clave::detail
