// What each reduction means: its checks, its cells, and its answer for no items.

#include <clave/reduce.hpp>

#include "evaluate/evaluate.hpp"
#include "graph/user_function.hpp"
#include "ops/checks.hpp"
#include "ops/operands.hpp"
#include "ops/reduce/names.hpp"
#include "ops/reduce/passes.hpp"
#include "types/structs.hpp"

#include <array>
#include <cmath>

namespace clave {
namespace detail {
namespace {

/// A team's cells must fit the least local memory that OpenCL allows.
constexpr std::size_t largest_item = 1024;

/// A request that has been checked.
struct Task {
    std::string_view name;
    NodePtr values;
    std::optional<int> axis;
    Shape result_shape;
    std::uint64_t length = 0;
    Reducer reducer;
    std::optional<Reduction> reduction;
};

Task check_shape(std::string_view name, const AnyExpr& values, std::optional<Axis> axis) {
    Task task{name, node_of(values, name), {}, {}, values.shape().size(), {}, {}};
    require_array(name, values);
    if (!axis) return task;
    const Shape& shape = values.shape();
    if (axis->index < -shape.rank() || axis->index >= shape.rank())
        fail("{}: shape {} has no axis {}", name, shape, axis->index);
    task.axis = axis->index < 0 ? axis->index + shape.rank() : axis->index;
    task.length = shape[*task.axis];
    std::vector<std::uint64_t> kept(shape.begin(), shape.end());
    kept.erase(kept.begin() + *task.axis);
    task.result_shape = Shape(kept);
    return task;
}

void require_items(const Task& task) {
    if (task.length != 0) return;
    fail("{}: shape {} has no items{}, so there is no answer", task.name, task.values->shape(),
         task.axis ? fmt::format(" along axis {}", *task.axis) : "");
}

/// The type of a built-in reduction's first part.
DType part_type(Reduction reduction, const Node& values, DType result) {
    const DType given = values.dtype;
    if (reduction == Reduction::argmin || reduction == Reduction::argmax) return given;
    if (reduction != Reduction::mean || given.is_float()) return result;
    // Narrow integers are summed exactly. Wide ones could overflow, and take the widest float.
    return given.size() < 8 ? ScalarType::int64 : real_on(values.device);
}

Task make_task(const AnyExpr& values, Reduction reduction, const ReduceOptions& options) {
    using enum Reduction;
    Task task = check_shape(reduction_names.at(static_cast<std::size_t>(reduction)), values, options.axis);
    const DType given = values.dtype();
    if (!given.is_number()) {
        fail(
            "{}: items of {} are not numbers; view them as numbers with as<T>(), or reduce them with a "
            "Function",
            task.name, given);
    }
    if (!DType(options.real).is_float())
        fail("{}: integers cannot become {}, which is no float", task.name, DType(options.real));
    task.reduction = reduction;
    Reducer& reducer = task.reducer;
    reducer.result = reduced_type(reduction, given, real_on(values.device(), options.real));
    context_of(values.device(), task.name).require_support(task.name, reducer.result);

    std::string_view combine = "add";
    switch (reduction) {
        case prod: combine = "multiply"; break;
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
    const bool selects = reduction == min || reduction == max || reduction == argmin || reduction == argmax;
    if (selects) require_items(task);
    if (reduction != argmin && reduction != argmax) reducer.operation = &find_function(combine);
    reducer.keeps_order = !selects && part_type(reduction, *task.values, reducer.result).is_float();
    return task;
}

Task make_task(const AnyExpr& values, const AnyFunction& combine, const ReduceOptions& options) {
    const UserFunction* function = &binary_function("reduce", combine);
    const DType dtype = function->result;
    if (dtype.size() > largest_item)
        fail("reduce: an item has at most {} bytes, not {}", largest_item, dtype.size());
    Task task = check_shape("reduce", values, options.axis);
    if (!widens(*task.values, dtype)) {
        fail("reduce: {} combines {}, but got items of {}; cast them first", function->name, dtype,
             values.dtype());
    }
    require_same_layout("reduce", values.dtype(), dtype);
    context_of(values.device(), task.name).require_support(task.name, dtype);
    require_combinable(task.name, values.device(), dtype);
    require_items(task);
    task.reducer = {Reducer::Kind::plain, nullptr, function, dtype, true};
    return task;
}

std::vector<NodePtr> parts_of(const Task& task) {
    // A reduction's kernel has an axis more, a position, and arguments of its own.
    const Shape& shape = task.values->shape();
    NodePtr values = hoisted(task.values, shape.size(), task.name);
    if (!fits_one_kernel(*values, shape.rank() + 1, 96))
        values = node_of(evaluate(values, task.name), task.name);
    const Reducer& reducer = task.reducer;
    if (task.reduction == Reduction::count_nonzero)
        values = cast_node(values, ScalarType::boolean, task.name);
    values = cast_node(values,
                       task.reduction ? part_type(*task.reduction, *values, reducer.result) : reducer.result,
                       task.name);

    if (reducer.kind == Reducer::Kind::norm) {
        const auto square = [&](std::string_view name) {
            return call_node(internal_function(name), {&values, 1});
        };
        return {square("_small_square"), square("_middle_square"), square("_large_square")};
    }
    if (reducer.kind != Reducer::Kind::argmin && reducer.kind != Reducer::Kind::argmax) return {values};
    std::vector<std::uint64_t> along(shape.begin(), shape.end());
    for (int i = 0; task.axis && i < shape.rank(); ++i) along[i] = i == *task.axis ? along[i] : 1;
    return {values, position_node(values->device, Shape(along))};
}

void run(const Task& task, const AnyView& target) {
    require_target(task.name, target, task.values->device, task.reducer.result);
    if (target.shape() != task.result_shape && (target.size() != 1 || task.result_shape.rank() != 0)) {
        fail("{}: the result has shape {}, but the output has {}", task.name, task.result_shape,
             target.shape());
    }
    if (target.size() == 0) return;

    if (task.length != 0) {
        return run_reduction(task.name, parts_of(task), task.values->shape(), task.axis, task.reducer,
                             target.size() == 1 ? target.reshape(task.result_shape) : target);
    }
    const bool is_one = task.reduction == Reduction::prod || task.reduction == Reduction::all;
    target.assign(task.reduction == Reduction::mean ? Number(NAN) : Number(is_one));
}

AnyArray run(const Task& task) {
    AnyArray result = AnyArray::uninitialized(task.values->device, task.reducer.result, task.result_shape);
    run(task, result);
    return result;
}

}  // namespace

AnyExpr dot_terms(const AnyExpr& a, const AnyExpr& b, bool has_axis, Promotion promotion) {
    if (!has_axis && (a.shape().rank() != 1 || a.shape() != b.shape())) {
        fail(
            "dot: it takes two vectors of one length, not shapes {} and {}; for others give an axis, or use "
            "matvec",
            a.shape(), b.shape());
    }
    if (!broadcast_shapes(a.shape(), b.shape()))
        fail("dot: shapes {} and {} do not broadcast", a.shape(), b.shape());
    const NodePtr both[] = {node_of(a, "dot"), node_of(b, "dot")};
    const DType common = common_type("dot", TypeRule::common, both, promotion).scalar;
    if (common.is_float()) return AnyExpr::call("multiply", {a, b}, promotion);
    return AnyExpr::call("multiply", {a.cast(total_type(common)), b.cast(total_type(common))});
}

}  // namespace detail

AnyArray reduce(const AnyExpr& values, Reduction reduction, const ReduceOptions& options) {
    return detail::run(detail::make_task(values, reduction, options));
}

void reduce(const AnyExpr& values, Reduction reduction, const ReduceOptions& options,
            const Out<AnyView>& result) {
    const detail::Task task = detail::make_task(values, reduction, options);
    const bool is_promoted =
        !values.dtype().is_float() || task.values->strength == detail::Strength::promoted;
    if (!is_promoted || task.reducer.result != ScalarType::float64 ||
        result.target.dtype() != ScalarType::float32)
        return detail::run(task, result.target);
    // Doubles that nobody asked for are rounded once, at the end.
    const AnyView wide = AnyArray::uninitialized(values.device(), ScalarType::float64, result.target.shape());
    detail::require_target(task.name, result.target, values.device(), ScalarType::float32);
    detail::run(task, wide);
    result.target.assign(AnyExpr(wide).cast(ScalarType::float32));
}

AnyArray reduce(const AnyExpr& values, const AnyFunction& combine, const ReduceOptions& options) {
    return detail::run(detail::make_task(values, combine, options));
}

void reduce(const AnyExpr& values, const AnyFunction& combine, const ReduceOptions& options,
            const Out<AnyView>& result) {
    detail::run(detail::make_task(values, combine, options), result.target);
}

}  // namespace clave
