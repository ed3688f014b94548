// The public sorts: their checks, and how any view and any value reach the two that do the work.

#include "ops/sort/sort.hpp"

#include <clave/indexing.hpp>

#include "core/layout.hpp"
#include "evaluate/evaluate.hpp"
#include "graph/user_function.hpp"
#include "ops/checks.hpp"
#include "ops/collectives.hpp"
#include "ops/operands.hpp"
#include "registry/entry.hpp"
#include "types/structs.hpp"

#include <bit>

namespace clave {
namespace detail {
namespace {

/// The axis that is asked for. Without one, the keys must be a vector.
Axis sorted_axis(std::string_view name, const Shape& keys, const std::optional<Axis>& axis) {
    if (axis) return {axis_in(keys, *axis, name)};
    if (keys.rank() != 1)
        fail("{}: the keys have shape {}, and must have rank 1; give an axis, or reshape them", name, keys);
    return {};
}

void check_values(std::string_view name, const Shape& keys, const Shape& values) {
    if (values == keys) return;
    if (keys.rank() == 1 && values.rank() == 1)
        fail("{}: there are {} keys, but {} values", name, keys.size(), values.size());
    fail("{}: the values have shape {}, and must have rank {} and the keys' shape {}", name, values,
         keys.rank(), keys);
}

AnyExpr row_major_positions(const AnyView& items) {
    return make_expr(position_node(items.device(), items.size()));
}

/// The items at these row-major positions, in the items' shape.
AnyView picked(const AnyExpr& items, const AnyView& positions) {
    return gather(items.reshape(-1), AnyExpr(positions).reshape(-1)).view().reshape(items.shape());
}

/// A checked way of ordering keys along their last axis.
class Sorter {
public:
    Sorter(std::string_view name, DType dtype, const Ordering& ordering) : name_(name) {
        if (const Order* order = std::get_if<Order>(&ordering)) {
            if (!dtype.is_number())
                fail("{}: items of {} have no order; give a comparison, as a Function<bool(T, T)>", name,
                     dtype);
            order_ = *order;
            return;
        }
        less_ = Access::function(std::get<AnyFunction>(ordering));
        if (less_ == nullptr) fail("{}: the Function is default-constructed or moved from", name);
        if (less_->result != ScalarType::boolean || less_->parameters != std::vector{dtype, dtype})
            fail("{}: '{}' must take two keys of {} and give a bool", name, less_->prototype(), dtype);
        for (const DType parameter : less_->parameters) require_same_layout(name, dtype, parameter);
        if (dtype.size() > largest_compared_item) {
            fail("{}: a key has at most {} bytes, not {}; use sort_by_key with a smaller one", name,
                 largest_compared_item, dtype.size());
        }
    }

    void sort(const AnyView& keys) const {
        require_target(name_, keys, keys.device(), keys.dtype());
        const StepwiseWrite stepwise;
        const AnyView dense = contiguous(keys);
        run(dense, nullptr);
        put_back(keys, dense);
    }

    void sort(const AnyView& keys, const AnyView& values) const {
        require_target(name_, keys, keys.device(), keys.dtype());
        require_target(name_, values, keys.device(), values.dtype());
        if (share_items(keys, values))
            fail("{}: the keys and the values overlap; clone() one of them", name_);
        if (keys.size() < 2) return;
        const StepwiseWrite stepwise;
        const std::size_t size = values.dtype().size();
        AnyView dense;
        AnyView moved;
        if (size <= 8 && std::has_single_bit(size)) {
            dense = contiguous(keys);
            moved = contiguous(values);
            run(dense, &moved);
        } else {
            // Larger values move only once. That takes memory, so a copy of the keys is sorted first.
            const PrivateWrite private_write;
            dense = keys.clone();
            const AnyView positions = evaluate(position_node(keys.device(), keys.shape()), name_);
            run(dense, &positions);
            moved = picked(values, positions);
        }
        put_back(keys, dense);
        put_back(values, moved);
    }

private:
    static AnyView contiguous(const AnyView& view) {
        const PrivateWrite private_write;
        return view.is_contiguous() ? view : view.clone().view();
    }
    static void put_back(const AnyView& view, const AnyView& sorted) {
        if (Access::storage(view) != Access::storage(sorted)) view.assign(sorted);
    }

    void run(const AnyView& keys, const AnyView* values) const {
        if (keys.size() == 0 || row_length(keys.shape()) < 2) return;
        if (less_ == nullptr && has_digits(keys.dtype())) return radix_sort(name_, keys, values, order_);
        if (less_ != nullptr && keys.shape().rank() == 1) return merge_sort(name_, keys, values, *less_);
        AnyView sorted;
        AnyView moved;
        {
            const PrivateWrite private_write;
            const AnyView positions =
                less_ != nullptr ? positions_by_comparison(keys) : positions_by_parts(keys);
            sorted = picked(keys, positions);
            if (values != nullptr) moved = picked(*values, positions);
        }
        keys.assign(sorted);
        if (values != nullptr) values->assign(moved);
    }

    /// Stable sorts by the imaginary parts, the real parts, and last by whether either is NaN.
    AnyView positions_by_parts(const AnyView& keys) const {
        const AnyView positions = AnyArray(row_major_positions(keys)).view().reshape(keys.shape());
        radix_sort(name_, AnyArray(AnyExpr::call("imag", {keys})), &positions, order_);
        radix_sort(name_, picked(AnyExpr::call("real", {keys}), positions), &positions, order_);
        radix_sort(name_, picked(AnyExpr::call("isnan", {keys}), positions), &positions, Order::ascending);
        return positions;
    }

    /// All rows are sorted together, and then parted again by a stable sort of their numbers.
    AnyView positions_by_comparison(const AnyView& keys) const {
        const AnyView positions = AnyArray(row_major_positions(keys));
        merge_sort(name_, keys.clone().view().reshape(-1), &positions, *less_);
        const AnyView rows = AnyArray(AnyExpr::call("floor_divide", {positions, row_length(keys.shape())}));
        radix_sort(name_, rows, &positions, Order::ascending);
        return positions;
    }

    std::string_view name_;
    Order order_ = Order::ascending;
    std::shared_ptr<const UserFunction> less_;
};

void sort_in_place(const AnyView& keys, const std::optional<Axis>& axis, const Ordering& ordering) {
    const Axis along = sorted_axis("sort", keys.shape(), axis);
    Sorter("sort", keys.dtype(), ordering).sort(turned(keys, along));
}

void sort_in_place(const AnyView& keys, const AnyView& values, const std::optional<Axis>& axis,
                   const Ordering& ordering) {
    constexpr std::string_view name = "sort_by_key";
    const Axis along = sorted_axis(name, keys.shape(), axis);
    check_values(name, keys.shape(), values.shape());
    Sorter(name, keys.dtype(), ordering).sort(turned(keys, along), turned(values, along));
}

/// Sorted copies of keys, or of keys and values, as expressions.
std::vector<AnyExpr> sorted_copies(std::string_view name, std::vector<AnyExpr> operands,
                                   const std::optional<Axis>& axis, const Ordering& ordering) {
    for (const AnyExpr& operand : operands) require_array(name, operand);
    const Axis along = sorted_axis(name, operands[0].shape(), axis);
    check_values(name, operands[0].shape(), operands.back().shape());
    for (AnyExpr& operand : operands) operand = turned(operand, along);
    Invocation copies = sort_call(std::move(operands), ordering, name);
    std::vector<AnyExpr> results = call_results(std::move(copies.call), copies.operands);
    for (AnyExpr& result : results) result = turned(result, along);
    return results;
}

/// `argsort`, as an expression.
AnyExpr sorted_positions(const AnyExpr& keys, const std::optional<Axis>& axis, const Ordering& ordering) {
    require_array("argsort", keys);
    const Axis along = sorted_axis("argsort", keys.shape(), axis);
    const AnyExpr rows = turned(keys, along);
    const AnyExpr positions =
        sort_call({rows, positions_in_rows(keys.device(), rows.shape())}, ordering, "argsort").lazy();
    return turned(positions, along).cast(ScalarType::int64);
}

Array<std::int64_t> argsort_of(const AnyExpr& keys, const std::optional<Axis>& axis,
                               const Ordering& ordering) {
    return Array<std::int64_t>(AnyArray(sorted_positions(keys, axis, ordering)));
}

void argsort_into(AnyExpr keys, const std::optional<Axis>& axis, const Ordering& ordering,
                  const AnyView& target) {
    AnyExpr positions = sorted_positions(keys, axis, ordering);
    require_output("argsort", target, keys.device(), ScalarType::int64, keys.shape());
    keys = {};
    target.assign(std::move(positions));
}

Ordering ordering_in(const Arguments& given) {
    const bool descends = given.flag("descending");
    if (!given.has("less")) return descends ? Order::descending : Order::ascending;
    const auto* less = given["less"].get_if<AnyFunction>();
    if (less == nullptr || descends)
        fail("{}: `less` is a Function, and gives the whole order, without `descending`", given.name());
    return *less;
}

Value sorted_keys(const Arguments& given) {
    const AnyView* keys = given.target();
    if (keys == nullptr)
        return sorted_copies(given.name(), {given.array("keys")}, axis_among(given), ordering_in(given))[0];
    sort_in_place(*keys, axis_among(given), ordering_in(given));
    return *keys;
}

Results sorted_pairs(const Arguments& given) {
    if (const AnyView* keys = given.target(0)) {
        const AnyView& values = *given.target(1);
        sort_in_place(*keys, values, axis_among(given), ordering_in(given));
        return {*keys, values};
    }
    const std::vector<AnyExpr> both = sorted_copies(
        given.name(), {given.array("keys"), given.array("values")}, axis_among(given), ordering_in(given));
    return {both[0], both[1]};
}

const Entry sort_entry({"sort", "&keys, axis=None, *, descending=False, less=None",
                        "Sort a vector, or each line along an axis, in place and stably, with NaN last.\n\n"
                        "`less` says whether one key belongs before another."},
                       sorted_keys);

const Entry sort_by_key_entry(
    {"sort_by_key", "&keys, &values, axis=None, *, descending=False, less=None",
     "Sort the keys in place as `sort` does, and move as many values of any type with them."},
    sorted_pairs);

const Entry argsort_entry({"argsort", "keys, axis=None, *, descending=False, less=None, out=None",
                           "The positions of the keys in the order that `sort` would give them."},
                          [](Arguments& given) {
                              return sorted_positions(given.array("keys"), axis_among(given),
                                                      ordering_in(given));
                          });

}  // namespace

std::optional<Axis> axis_among(const Arguments& given) {
    return given.has("axis") ? std::optional(given.axis("axis")) : std::nullopt;
}

void sort_rows(std::string_view name, const AnyView& keys, const AnyView& values, Order order) {
    Sorter(name, keys.dtype(), order).sort(keys, values);
}

std::vector<Split> splits_by_rows(const Shape& shape) {
    std::vector<Split> splits;
    for (int axis = 0; axis + 1 < shape.rank(); ++axis) splits.push_back({{axis, axis}, axis});
    return splits;
}

AnyExpr positions_in_rows(const Device& device, const Shape& shape) {
    Layout layout{shape};
    layout.strides[shape.rank() - 1] = 1;
    return make_expr(position_node(device, layout,
                                   row_length(shape) <= INT32_MAX ? ScalarType::int32 : ScalarType::int64));
}

Invocation sort_call(std::vector<AnyExpr> operands, const Ordering& ordering, std::string_view name) {
    const AnyExpr& keys = operands[0];
    const Sorter sorter(name, keys.dtype(), ordering);
    require_same_device(name, keys.device(), operands.back().device());
    const auto run = [sorter](auto items, auto copies) {
        for (std::size_t i = 0; i < copies.size(); ++i) copies[i].assign(items[i]);
        copies.size() == 1 ? sorter.sort(copies[0]) : sorter.sort(copies[0], copies[1]);
    };
    Call call{.name = name,
              .results = {},
              .run = run,
              .fuses = true,
              .may_fail_late = true,
              .splits = splits_by_rows(keys.shape())};
    for (const AnyExpr& operand : operands) call.results.push_back({operand.dtype(), operand.shape()});
    const Order* order = std::get_if<Order>(&ordering);
    if (order != nullptr && keys.shape().rank() == 1) call.collective = SortCall{*order};
    return {std::move(call), std::move(operands)};
}

}  // namespace detail

using detail::argsort_into;
using detail::argsort_of;
using detail::sort_in_place;

void sort(const AnyView& keys, Order order) { sort_in_place(keys, {}, order); }

void sort(const AnyView& keys, const AnyFunction& less) { sort_in_place(keys, {}, less); }

void sort(const AnyView& keys, Axis axis, Order order) { sort_in_place(keys, axis, order); }

void sort(const AnyView& keys, Axis axis, const AnyFunction& less) { sort_in_place(keys, axis, less); }

void sort_by_key(const AnyView& keys, const AnyView& values, Order order) {
    sort_in_place(keys, values, {}, order);
}

void sort_by_key(const AnyView& keys, const AnyView& values, const AnyFunction& less) {
    sort_in_place(keys, values, {}, less);
}

void sort_by_key(const AnyView& keys, const AnyView& values, Axis axis, Order order) {
    sort_in_place(keys, values, axis, order);
}

void sort_by_key(const AnyView& keys, const AnyView& values, Axis axis, const AnyFunction& less) {
    sort_in_place(keys, values, axis, less);
}

Array<std::int64_t> argsort(const AnyExpr& keys, Order order) { return argsort_of(keys, {}, order); }

Array<std::int64_t> argsort(const AnyExpr& keys, const AnyFunction& less) {
    return argsort_of(keys, {}, less);
}

Array<std::int64_t> argsort(const AnyExpr& keys, Axis axis, Order order) {
    return argsort_of(keys, axis, order);
}

Array<std::int64_t> argsort(const AnyExpr& keys, Axis axis, const AnyFunction& less) {
    return argsort_of(keys, axis, less);
}

void argsort(AnyExpr keys, const Out<AnyView>& result) { argsort(std::move(keys), Order::ascending, result); }

void argsort(AnyExpr keys, Order order, const Out<AnyView>& result) {
    argsort_into(std::move(keys), {}, order, result.target);
}

void argsort(AnyExpr keys, const AnyFunction& less, const Out<AnyView>& result) {
    argsort_into(std::move(keys), {}, less, result.target);
}

void argsort(AnyExpr keys, Axis axis, const Out<AnyView>& result) {
    argsort(std::move(keys), axis, Order::ascending, result);
}

void argsort(AnyExpr keys, Axis axis, Order order, const Out<AnyView>& result) {
    argsort_into(std::move(keys), axis, order, result.target);
}

void argsort(AnyExpr keys, Axis axis, const AnyFunction& less, const Out<AnyView>& result) {
    argsort_into(std::move(keys), axis, less, result.target);
}

}  // namespace clave
