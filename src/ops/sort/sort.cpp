// The public sorts: their checks, and how any view and any value reach the two that do the work.

#include "ops/sort/sort.hpp"

#include <clave/indexing.hpp>

#include "evaluate/evaluate.hpp"
#include "graph/user_function.hpp"
#include "ops/checks.hpp"
#include "ops/operands.hpp"
#include "types/structs.hpp"

#include <bit>

namespace clave {
namespace detail {
namespace {

/// A checked way of ordering keys.
class Sorter {
public:
    Sorter(std::string_view name, DType dtype, const Shape& shape, Order order) : name_(name), order_(order) {
        require_rank_one("keys", shape);
        if (!dtype.is_number())
            fail("{}: items of {} have no order; give a comparison, as a Function<bool(T, T)>", name, dtype);
    }

    Sorter(std::string_view name, DType dtype, const Shape& shape, const AnyFunction& less)
        : name_(name), less_(Access::function(less).get()) {
        require_rank_one("keys", shape);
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
        require_rank_one("values", values.shape());
        if (values.size() != keys.size())
            fail("{}: there are {} keys, but {} values", name_, keys.size(), values.size());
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
            // Larger values move only once. That takes memory, so the keys are sorted apart until it is done.
            const PrivateWrite private_write;
            dense = keys.clone();
            moved = AnyArray::uninitialized(keys.device(), values.dtype(), values.size());
            gather(values, positions(dense), out(moved));
        }
        put_back(keys, dense);
        put_back(values, moved);
    }

    /// Sorts contiguous keys, and gives where each was, in as few bytes as hold that.
    AnyArray positions(const AnyView& keys) const {
        AnyArray result = evaluate(position_node(keys.device(), keys.shape()), name_);
        const AnyView view = result;
        run(keys, &view);
        return result;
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
        Access::storage(view) == Access::storage(sorted) ? mark_written(view) : view.assign(sorted);
    }

    void run(const AnyView& keys, const AnyView* values) const {
        if (keys.size() < 2) return;
        less_ != nullptr ? merge_sort(name_, keys, values, *less_) : radix_sort(name_, keys, values, order_);
    }

    std::string_view name_;
    Order order_ = Order::ascending;
    const UserFunction* less_ = nullptr;
};

AnyExpr sorted_positions(const AnyExpr& keys, const auto& how) {
    require_array("argsort", keys);
    const Sorter sorter("argsort", keys.dtype(), keys.shape(), how);
    return AnyExpr(sorter.positions(evaluate(node_of(keys, "argsort"), "argsort"))).cast(ScalarType::int64);
}

void argsort_into(const AnyExpr& keys, const auto& how, const AnyView& target) {
    require_array("argsort", keys);
    require_target("argsort", target, keys.device(), ScalarType::int64);
    if (target.shape() != keys.shape())
        fail("argsort: the keys have shape {}, but the output has {}", keys.shape(), target.shape());
    target.assign(sorted_positions(keys, how));
}

}  // namespace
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

void argsort(const AnyExpr& keys, const Out<AnyView>& result) { argsort(keys, Order::ascending, result); }

void argsort(const AnyExpr& keys, Order order, const Out<AnyView>& result) {
    detail::argsort_into(keys, order, result.target);
}

void argsort(const AnyExpr& keys, const AnyFunction& less, const Out<AnyView>& result) {
    detail::argsort_into(keys, less, result.target);
}

}  // namespace clave
