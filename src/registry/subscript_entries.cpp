// Reading and assigning through a subscript.

#include <clave/indexing.hpp>

#include "registry/entry.hpp"
#include "registry/reindex.hpp"
#include "registry/subscript.hpp"
#include "runtime/recording.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

/// Its only array, if that is a mask or else if it is not. Otherwise null.
const AnyExpr* only_array(const Subscript& subscript, bool is_mask) {
    const AnyExpr* array = subscript.only_array();
    return array != nullptr && (array->dtype() == ScalarType::boolean) == is_mask ? array : nullptr;
}

/// The indices of `a[ids]`, which `gather` and `scatter` check as they go. Otherwise null.
const AnyExpr* only_rows(const Arguments& given, const Subscript& subscript) {
    return given.rest().size() == 1 && Recording::current() == nullptr ? only_array(subscript, false)
                                                                       : nullptr;
}

Value read_subscript(const Arguments& given) {
    require_dense(given["a"]);
    const auto* view = given["a"].get_if<AnyView>();
    const bool may_be_basic = std::ranges::none_of(given.rest(), [](const Value& key) {
        const auto* number = key.get_if<Number>();
        return number != nullptr ? number->dtype() == ScalarType::boolean : has_items(key);
    });
    const bool is_direct = view != nullptr && may_be_basic;
    const Subscript subscript(given, is_direct ? Access::layout(*view) : dense_layout(shape_of(given["a"])));
    if (subscript.is_basic()) {
        return reindexed_value(given, given["a"], [&](const Layout& layout) {
            return is_direct || view == nullptr ? subscript.rest()
                                                : compose(subscript.rest(), layout).value();
        });
    }

    const AnyExpr array = given.array("a");
    if (const AnyExpr* rows = only_rows(given, subscript)) return gather(array, *rows);
    const AnyExpr* mask = only_array(subscript, true);
    if (mask != nullptr) Recording::forbid(counting_a_mask);
    if (mask != nullptr && given.rest().size() == 1 && mask->shape() == array.shape())
        return call("compress", {*mask, array})[0];
    return read_selection(array, subscript.selection());
}

/// Values that are the same for all that a mask picks need no count of that, and so no wait. But the items
/// that it leaves are written too, which pays only where each has a bool of its own, or where nothing may
/// wait.
bool assign_where(const AnyView& target, const Subscript& subscript, const AnyExpr& values) {
    const AnyExpr* mask = only_array(subscript, true);
    const Shape& rest = subscript.rest().shape;
    if (mask == nullptr || (rest.size() != 1 && Recording::current() == nullptr) ||
        rest.rank() + std::max(mask->shape().rank(), 1) > Shape::max_rank)
        return false;
    const int later_axes = rest.rank() - subscript.place();
    const Shape& given = values.shape();
    if (given.rank() > later_axes && given.end()[-1 - later_axes] != 1) return false;

    const Shape for_one = Selection{"subscript", {}, Shape(1), subscript.rest(), subscript.place()}.shape();
    const AnyExpr items = checked_values("subscript", values, target, for_one);
    std::vector<std::uint64_t> extents(items.shape().begin(), items.shape().end());
    extents.insert(extents.erase(extents.begin() + subscript.place()), mask->shape().rank(), 1);
    std::vector<std::uint64_t> for_mask(mask->shape().begin(), mask->shape().end());
    for_mask.resize(for_mask.size() + later_axes, 1);
    const AnyView part = with_layout(target, subscript.with_masked_axes());
    part.assign(
        AnyExpr::call("where", {mask->reshape(Shape(for_mask)), items.reshape(Shape(extents)), part}));
    return true;
}

/// As in NumPy, a value may have more leading axes of one item than its target.
AnyExpr without_leading_ones(AnyExpr value, int rank) {
    const Shape& shape = value.shape();
    const auto* first = shape.begin();
    while (shape.end() - first > rank && *first == 1) ++first;
    return first == shape.begin() ? std::move(value) : value.reshape(Shape(std::span(first, shape.end())));
}

Value assign_subscript(Arguments& given) {
    AnyView target = given.updated("target");
    AnyExpr items = given.stored_as("value", target.dtype());
    const Subscript subscript(given, Access::layout(target));
    if (subscript.is_basic()) {
        const AnyView part = with_layout(target, subscript.rest());
        given.release();
        part.assign(without_leading_ones(std::move(items), part.shape().rank()));
    } else if (const AnyExpr* rows = only_rows(given, subscript)) {
        scatter(target, *rows, items);
    } else if (!assign_where(target, subscript, items)) {
        write_selection(target, subscript.selection(), items);
    }
    return target;
}

const Entry subscript_entries[] = {
    {{"subscript", "a, *indices",
      "`a[indices]`: integers, slices, None, ..., and arrays of integers or bools.",
      Operation::Kind::reindex},
     read_subscript},
    {{"assign", "&target, value, *indices", "`target[indices] = value`, which broadcasts."},
     assign_subscript},
};

}  // namespace
}  // namespace clave::detail
