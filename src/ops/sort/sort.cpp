// The public sorts: their checks, and how any view and any value reach the two that do the work.

#include "ops/sort/sort.hpp"

#include <clave/indexing.hpp>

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

/// A checked way of ordering keys.
class Sorter {
public:
    Sorter(std::string_view name, DType dtype, const Shape& shape, const Ordering& ordering) : name_(name) {
        require_rank_one("keys", shape);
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
        check_values(keys.shape(), values.shape());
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
            moved = gather(AnyExpr(values), AnyExpr(positions));
        }
        put_back(keys, dense);
        put_back(values, moved);
    }

    void check_values(const Shape& keys, const Shape& values) const {
        require_rank_one("values", values);
        if (values != keys) fail("{}: there are {} keys, but {} values", name_, keys.size(), values.size());
    }

private:
    void require_rank_one(std::string_view what, const Shape& shape) const {
        if (shape.rank() != 1)
            fail("{}: the {} have shape {}, and must have rank 1; reshape them", name_, what, shape);
    }
    static AnyView contiguous(const AnyView& view) {
        const PrivateWrite private_write;
        return view.is_contiguous() ? view : view.clone().view();
    }
    static void put_back(const AnyView& view, const AnyView& sorted) {
        if (Access::storage(view) != Access::storage(sorted)) view.assign(sorted);
    }

    void run(const AnyView& keys, const AnyView* values) const {
        if (keys.size() < 2) return;
        less_ != nullptr ? merge_sort(name_, keys, values, *less_) : radix_sort(name_, keys, values, order_);
    }

    std::string_view name_;
    Order order_ = Order::ascending;
    std::shared_ptr<const UserFunction> less_;
};

/// `argsort`, as an expression.
AnyExpr sorted_positions(const AnyExpr& keys, const Ordering& ordering) {
    require_array("argsort", keys);
    // They travel in as few bytes as hold them.
    const AnyExpr positions = make_expr(position_node(keys.device(), keys.shape()));
    return sort_call({keys, positions}, ordering, "argsort").lazy().cast(ScalarType::int64);
}

void argsort_into(AnyExpr keys, const Ordering& ordering, const AnyView& target) {
    AnyExpr positions = sorted_positions(keys, ordering);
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
    if (keys == nullptr) return sort_call({given.array("keys")}, ordering_in(given)).lazy();
    std::visit([keys](const auto& how) { sort(*keys, how); }, ordering_in(given));
    return *keys;
}

Results sorted_pairs(const Arguments& given) {
    if (const AnyView* keys = given.target(0)) {
        const AnyView& values = *given.target(1);
        std::visit([&](const auto& how) { sort_by_key(*keys, values, how); }, ordering_in(given));
        return {*keys, values};
    }
    Invocation copies =
        sort_call({given.array("keys"), given.array("values")}, ordering_in(given), given.name());
    const std::vector<AnyExpr> both = call_results(std::move(copies.call), copies.operands);
    return {both[0], both[1]};
}

const Entry sort_entry(
    {"sort", "&keys, *, descending=False, less=None",
     "Sort a vector in place, stably, with NaN last. `less` says whether one key belongs before another."},
    sorted_keys);

const Entry sort_by_key_entry(
    {"sort_by_key", "&keys, &values, *, descending=False, less=None",
     "Sort the keys in place as `sort` does, and move as many values of any type with them."},
    sorted_pairs);

const Entry argsort_entry({"argsort", "keys, *, descending=False, less=None, out=None",
                           "The positions of the keys in the order that `sort` would give them."},
                          [](Arguments& given) {
                              return sorted_positions(given.array("keys"), ordering_in(given));
                          });

}  // namespace

Invocation sort_call(std::vector<AnyExpr> operands, const Ordering& ordering, std::string_view name) {
    for (const AnyExpr& operand : operands) require_array(name, operand);
    const AnyExpr& keys = operands[0];
    const Sorter sorter(name, keys.dtype(), keys.shape(), ordering);
    require_same_device(name, keys.device(), operands.back().device());
    sorter.check_values(keys.shape(), operands.back().shape());
    const auto run = [sorter](auto items, auto copies) {
        for (std::size_t i = 0; i < copies.size(); ++i) copies[i].assign(items[i]);
        copies.size() == 1 ? sorter.sort(copies[0]) : sorter.sort(copies[0], copies[1]);
    };
    Call call{.name = name, .results = {}, .run = run, .fuses = true, .may_fail_late = true};
    for (const AnyExpr& operand : operands) call.results.push_back({operand.dtype(), operand.shape()});
    if (const Order* order = std::get_if<Order>(&ordering)) call.collective = SortCall{*order};
    return {std::move(call), std::move(operands)};
}

}  // namespace detail

using detail::Sorter;

void sort(const AnyView& keys, Order order) { Sorter("sort", keys.dtype(), keys.shape(), order).sort(keys); }

void sort(const AnyView& keys, const AnyFunction& less) {
    Sorter("sort", keys.dtype(), keys.shape(), less).sort(keys);
}

void sort_by_key(const AnyView& keys, const AnyView& values, Order order) {
    Sorter("sort_by_key", keys.dtype(), keys.shape(), order).sort(keys, values);
}

void sort_by_key(const AnyView& keys, const AnyView& values, const AnyFunction& less) {
    Sorter("sort_by_key", keys.dtype(), keys.shape(), less).sort(keys, values);
}

Array<std::int64_t> argsort(const AnyExpr& keys, Order order) {
    return Array<std::int64_t>(AnyArray(detail::sorted_positions(keys, order)));
}

Array<std::int64_t> argsort(const AnyExpr& keys, const AnyFunction& less) {
    return Array<std::int64_t>(AnyArray(detail::sorted_positions(keys, less)));
}

void argsort(AnyExpr keys, const Out<AnyView>& result) { argsort(std::move(keys), Order::ascending, result); }

void argsort(AnyExpr keys, Order order, const Out<AnyView>& result) {
    detail::argsort_into(std::move(keys), order, result.target);
}

void argsort(AnyExpr keys, const AnyFunction& less, const Out<AnyView>& result) {
    detail::argsort_into(std::move(keys), less, result.target);
}

}  // namespace clave
