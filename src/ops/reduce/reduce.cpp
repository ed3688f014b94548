// What each reduction means: its checks, its cells, and its answer for no items.

#include <clave/reduce.hpp>

#include "evaluate/evaluate.hpp"
#include "graph/user_function.hpp"
#include "ops/checks.hpp"
#include "ops/operands.hpp"
#include "ops/reduce/plan.hpp"
#include "types/structs.hpp"
#include "types/types.hpp"

#include <array>
#include <cmath>

namespace clave {
namespace detail {
namespace {

/// A team's cells must fit the least local memory that OpenCL allows.
constexpr std::size_t largest_item = 1024;

/// In the order of `Reduction`.
constexpr std::array<std::string_view, 11> reduction_names{
    "sum", "prod", "min", "max", "argmin", "argmax", "mean", "norm", "any", "all", "count_nonzero"};

/// The reduced axes, in ascending order.
AxisList checked_axes(std::string_view name, const Shape& shape, const std::optional<Axes>& given) {
    std::array<bool, Shape::max_rank> is_named{};
    for (const Axis axis : given.value_or(Axes())) {
        if (std::exchange(is_named.at(axis_in(shape, axis, name)), true))
            fail("{}: axis {} of shape {} is named twice", name, axis.index, shape);
    }
    AxisList axes;
    for (int axis = 0; axis < shape.rank(); ++axis) {
        if (!given || is_named.at(axis)) axes.push_back(axis);
    }
    return axes;
}

/// A request that has been checked.
class Request {
public:
    Request(std::string_view name, const AnyExpr& values, const ReduceOptions& options)
        : reducer{name, node_of(values, name)->shape()},
          values_(node_of(values, name)),
          has_axes_(options.axis) {
        require_array(name, values);
        reducer.axes = checked_axes(name, reducer.shape, options.axis);
        RecycledVector<std::uint64_t> along;
        RecycledVector<std::uint64_t> kept;
        along.reserve(Shape::max_rank);
        kept.reserve(Shape::max_rank);
        for (int axis = 0; axis < reducer.shape.rank(); ++axis) {
            const bool goes = reducer.axes.contains(axis);
            along.push_back(goes ? reducer.shape[axis] : 1);
            if (!goes || options.keepdims) kept.push_back(goes ? 1 : reducer.shape[axis]);
        }
        along_ = Shape(along);
        result_shape_ = Shape(kept);
        reducer.run = run_reduction;
    }

    void require_items() const {
        if (along_.size() != 0) return;
        const auto* empty =
            std::ranges::find_if(reducer.axes, [this](int axis) { return reducer.shape[axis] == 0; });
        fail("{}: shape {} has no items{}, so there is no answer", reducer.name, reducer.shape,
             !has_axes_ ? "" : fmt::format(" along axis {}", *empty));
    }

    /// Each item's row-major position among those that it is combined with.
    NodePtr positions() const { return position_node(values_->device, along_); }

    AnyExpr finish(std::span<const NodePtr> parts, const Number& of_nothing) {
        if (reducer.shape.size() == 0) {
            const Device& device = values_->device;
            return reducer.result.is_number()
                       ? make_expr(full_node(
                             device, result_shape_,
                             cast_node(number_node(of_nothing), reducer.result, reducer.name)->value))
                       : AnyExpr::zeros(device, reducer.result, result_shape_);
        }
        fix_order();
        return make_expr(reduce_node(std::move(reducer), parts)).reshape(result_shape_);
    }

    Reducer reducer;

private:
    /// Follows the largest input through memory, unless a user's function needs the row-major order.
    void fix_order() {
        const MemoryOrder& order = values_->order;
        const Shape& shape = reducer.shape;
        AxisList& axes = reducer.axes;
        if (!reducer.function)
            axes.sort_by([&](int axis) { return order.distance.at(shape.rank() - 1 - axis); });
        reducer.by_rows = order.is_crossed && result_shape_.size() == 1 && axes.size > 1 &&
                          shape[axes.end()[-1]] >= 256 && shape[axes.end()[-1]] != shape.size();
    }

    NodePtr values_;
    bool has_axes_;
    Shape along_;  ///< the input's, with one item along each kept axis
    Shape result_shape_;
};

/// The type of a built-in reduction's first part.
DType cell_type(Reduction reduction, const Node& values, DType result) {
    const DType given = values.dtype;
    if (reduction == Reduction::argmin || reduction == Reduction::argmax) return given;
    if (reduction == Reduction::norm && given.is_complex()) return given;
    if (reduction != Reduction::mean || given.is_inexact()) return result;
    // Narrow integers are summed exactly. Wide ones could overflow, and take the widest float.
    return given.size() < 8 ? ScalarType::int64 : real_on(values.device);
}

/// The three sums of norm.cl.
std::vector<NodePtr> squares_of(const NodePtr& items) {
    if (!items->dtype.is_complex()) {
        return {call_by_name("_small_square", {items}), call_by_name("_middle_square", {items}),
                call_by_name("_large_square", {items})};
    }
    std::vector<NodePtr> squares = squares_of(call_by_name("real", {items}));
    const std::vector<NodePtr> others = squares_of(call_by_name("imag", {items}));
    for (std::size_t i = 0; i < squares.size(); ++i)
        squares[i] = call_by_name("add", {squares[i], others[i]});
    return squares;
}

}  // namespace

std::string_view name_of(Reduction how) { return reduction_names.at(static_cast<std::size_t>(how)); }

AnyExpr reduction(const AnyExpr& values, Reduction how, const ReduceOptions& options) {
    using enum Reduction;
    const std::string_view name = name_of(how);
    const DType given = node_of(values, name)->dtype;
    if (given.is_half()) {
        const AnyExpr wide = reduction(values.cast(computed_type(given)), how, options);
        return wide.dtype().is_float() ? wide.cast(given) : wide;
    }
    Request request(name, values, options);
    require_numbers(name, values, ", or reduce them with a Function");
    require_real_option(name, options.real);
    Reducer& reducer = request.reducer;
    reducer.result = reduced_type(how, given, real_on(values.device(), options.real));
    context_of(values.device(), name).require_support(name, reducer.result);

    std::string_view combine = "add";
    switch (how) {
        case prod: combine = given.is_complex() ? "_product" : "multiply"; break;
        case min:
        case all: combine = "minimum"; break;
        case max:
        case any: combine = "maximum"; break;
        case mean: reducer.kind = Reducer::Kind::mean; break;
        case norm: reducer.kind = Reducer::Kind::norm; break;
        case argmin: reducer.kind = Reducer::Kind::argmin; break;
        case argmax: reducer.kind = Reducer::Kind::argmax; break;
        default: break;
    }
    const bool finds_position = how == argmin || how == argmax;
    const bool selects = how == min || how == max || finds_position;
    if (selects) request.require_items();
    if (!finds_position) reducer.operation = &internal_function(combine);

    NodePtr items = node_of(values, name);
    const DType cell = cell_type(how, *items, reducer.result);
    reducer.keeps_order = !selects && cell.is_inexact();
    items = cast_node(how == count_nonzero ? cast_node(items, ScalarType::boolean, name) : items, cell, name);
    std::vector<NodePtr> parts{items};
    if (finds_position) parts.push_back(request.positions());
    if (how == norm) parts = squares_of(items);
    const Number no_mean = given.is_complex() ? Number(std::complex(NAN, NAN)) : Number(NAN);
    return request.finish(parts, how == mean ? no_mean : Number(how == prod || how == all));
}

AnyExpr reduction(const AnyExpr& values, const AnyFunction& combine, const ReduceOptions& options) {
    constexpr std::string_view name = "reduce";
    const UserFunction& function = binary_function(name, combine);
    const DType dtype = function.result;
    if (dtype.size() > largest_item)
        fail("reduce: an item has at most {} bytes, not {}", largest_item, dtype.size());
    Request request(name, values, options);
    if (!widens(*node_of(values, name), dtype))
        fail("reduce: {} combines {}, but got items of {}; cast them first", function.name, dtype,
             values.dtype());
    require_same_layout(name, values.dtype(), dtype);
    context_of(values.device(), name).require_support(name, dtype);
    require_combinable(name, values.device(), dtype);
    request.require_items();
    request.reducer.function = Access::function(combine);
    request.reducer.result = dtype;
    request.reducer.keeps_order = true;
    const NodePtr items = cast_node(node_of(values, name), dtype, name);
    return request.finish({&items, 1}, 0);
}

void write_reduction(std::string_view name, AnyExpr result, const AnyView& target) {
    // Doubles that nobody asked for are rounded once, at the end.
    if (node_of(result, name)->strength == Strength::promoted && target.dtype() == ScalarType::float32)
        result = result.cast(target.dtype());
    require_fit(name, target, result.device(), result.dtype());
    if (target.shape() != result.shape() && (target.size() != 1 || result.shape().rank() != 0))
        fail("{}: the result has shape {}, but the output has {}", name, result.shape(), target.shape());
    evaluate_into(target, std::move(Access::node(result)), name);
}

AnyExpr dot_terms(const AnyExpr& a, const AnyExpr& b, bool has_axis, Promotion promotion) {
    if (!has_axis && (a.shape().rank() != 1 || a.shape() != b.shape())) {
        fail(
            "dot: it takes two vectors of one length, not shapes {} and {}; for others give an axis, or use "
            "matvec or matmul",
            a.shape(), b.shape());
    }
    if (!broadcast_shapes(a.shape(), b.shape()))
        fail("dot: shapes {} and {} do not broadcast", a.shape(), b.shape());
    const NodePtr both[] = {node_of(a, "dot"), node_of(b, "dot")};
    const DType common = common_type("dot", TypeRule::common, both, promotion).scalar;
    if (common.is_half())
        return AnyExpr::call("multiply", {a.cast(ScalarType::float32), b.cast(ScalarType::float32)});
    if (common.is_inexact()) return AnyExpr::call("multiply", {a, b}, promotion);
    return AnyExpr::call("multiply", {a.cast(total_type(common)), b.cast(total_type(common))});
}

AnyExpr dot_product(const AnyExpr& a, const AnyExpr& b, const ReduceOptions& options, Promotion promotion) {
    const AnyExpr total =
        reduction(dot_terms(a, b, options.axis.has_value(), promotion), Reduction::sum, options);
    const NodePtr both[] = {node_of(a, "dot"), node_of(b, "dot")};
    const DType common = common_type("dot", TypeRule::common, both, promotion).scalar;
    return common.is_half() ? total.cast(common) : total;
}

}  // namespace detail

AnyArray reduce(const AnyExpr& values, Reduction reduction, const ReduceOptions& options) {
    return AnyArray(detail::reduction(values, reduction, options));
}

void reduce(const AnyExpr& values, Reduction reduction, const ReduceOptions& options,
            const Out<AnyView>& result) {
    AnyExpr value = detail::reduction(values, reduction, options);
    const bool was_asked = values.dtype().is_inexact() &&
                           detail::node_of(values, "reduce")->strength != detail::Strength::promoted;
    if (!was_asked && value.dtype() == ScalarType::float64) value = detail::as_promoted(value);
    detail::write_reduction(detail::name_of(reduction), std::move(value), result.target);
}

AnyArray reduce(const AnyExpr& values, const AnyFunction& combine, const ReduceOptions& options) {
    return AnyArray(detail::reduction(values, combine, options));
}

void reduce(const AnyExpr& values, const AnyFunction& combine, const ReduceOptions& options,
            const Out<AnyView>& result) {
    detail::write_reduction("reduce", detail::reduction(values, combine, options), result.target);
}

}  // namespace clave
