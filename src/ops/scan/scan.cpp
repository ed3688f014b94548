// What the scans mean: their checks and their initial values.

#include "evaluate/evaluate.hpp"
#include "graph/user_function.hpp"
#include "ops/checks.hpp"
#include "ops/operands.hpp"
#include "ops/reduce/names.hpp"
#include "ops/scan/single_pass.hpp"
#include "types/structs.hpp"
#include "types/types.hpp"

#include <limits>

namespace clave {
namespace detail {
namespace {

Number identity_of(Reduction reduction, DType dtype) {
    return visit_type(dtype.scalar(), [reduction]<class T>(T zero) {
        using Limits = std::numeric_limits<T>;
        if (reduction == Reduction::sum || reduction == Reduction::prod)
            return Number(reduction == Reduction::sum ? zero : T{1});
        if constexpr (Limits::has_infinity) {
            return Number(reduction == Reduction::min ? Limits::infinity() : -Limits::infinity());
        } else {
            return Number(reduction == Reduction::min ? Limits::max() : Limits::min());
        }
    });
}

/// The value in a type that it widens to.
AnyExpr widened(std::string_view name, std::string_view what, const AnyExpr& value, DType dtype) {
    const NodePtr& node = node_of(value, name);
    if (!node->is_plain_number && !widens(*node, dtype)) {
        fail("{}: it combines {}, but got {} of {}; cast that first", name, dtype, what, value.dtype());
    }
    require_same_layout(name, value.dtype(), dtype);
    return node->is_plain_number ? make_expr(cast_node(node, dtype, name)) : value.cast(dtype);
}

struct Task {
    std::string_view name;
    AnyExpr values;
    Combination combination{};
    Marks marks{};
    std::optional<AnyExpr> initial{};
};

/// The values in the type that a built-in operation adds them up in.
AnyExpr accumulated(std::string_view name, const AnyExpr& values, const Combiner& combine,
                    const AnyView* target) {
    const DType given = values.dtype();
    if (target != nullptr) {
        if (!widens(*node_of(values, name), target->dtype()))
            fail("{}: the output is {}, which would narrow items of {}; cast them first", name,
                 target->dtype(), given);
        return values.cast(target->dtype());
    }
    if (given == ScalarType::boolean && combine.is_default) {
        fail("{}: say how to combine bools: the operation sum counts them, and max gives their running 'or'",
             name);
    }
    return values.cast(scanned_type(combine.reduction, given));
}

Task make_task(const AnyExpr& values, const ScanOptions& options, bool exclusive,
               const AnyView* target = nullptr) {
    Task task{exclusive ? "exclusive_scan" : "inclusive_scan", values};
    const std::string_view name = task.name;
    std::tie(task.combination, task.values) = check_combiner(name, options.combine, values);
    if (!options.combine.function) task.values = accumulated(name, values, options.combine, target);
    if (options.heads) {
        require_array(name, *options.heads);
        require_same_device(name, values.device(), options.heads->device());
        if (!options.heads->dtype().is_number() ||
            broadcast_shapes(options.heads->shape(), values.shape()) != values.shape()) {
            fail(
                "{}: the heads are {} of shape {}, and must be numbers that broadcast to the values' shape "
                "{}",
                name, options.heads->dtype(), options.heads->shape(), values.shape());
        }
        task.marks = {Marks::Kind::flags, *options.heads};
    }
    if (!exclusive) {
        if (options.initial) fail("{}: only an exclusive scan takes an initial value", name);
        return task;
    }
    if (!options.initial && task.combination.function != nullptr) {
        fail("{}: give an initial value, since the identity of '{}' is not known", name,
             task.combination.function->name);
    }
    const DType dtype = task.values.dtype();
    task.initial =
        widened(name, "an initial value",
                options.initial ? *options.initial : identity_of(options.combine.reduction, dtype), dtype);
    const Shape& shape = task.initial->shape();
    if (shape.size() != 1) fail("{}: the initial value has shape {}, and must be one item", name, shape);
    if (task.initial->device()) require_same_device(name, values.device(), task.initial->device());
    if (shape.rank() != 0) task.initial = view_of(*task.initial, name).reshape({});
    return task;
}

void run(const Task& task, const AnyView& target) {
    const Shape& shape = task.values.shape();
    require_target(task.name, target, task.values.device(), task.values.dtype());
    if (target.shape() != shape && target.shape() != Shape(shape.size()))
        fail("{}: the values have shape {}, but the output has {}", task.name, shape, target.shape());
    if (shape.size() == 0) return;
    const SinglePass pass(task.name, task.values, task.marks, task.combination, task.initial);
    if (target.is_contiguous()) {
        pass.scan(target);
        return mark_written(target);
    }
    const AnyView apart = AnyArray::uninitialized(target.device(), target.dtype(), target.shape());
    pass.scan(apart);
    target.assign(apart);
}

AnyArray run(const Task& task) {
    AnyArray result =
        AnyArray::uninitialized(task.values.device(), task.values.dtype(), task.values.shape().size());
    run(task, result);
    return result;
}

}  // namespace

std::pair<Combination, AnyExpr> check_combiner(std::string_view operation, const Combiner& combine,
                                               const AnyExpr& values) {
    require_array(operation, values);
    const Device device = values.device();
    const Context& context = context_of(device, operation);
    if (combine.function) {
        const UserFunction& function = binary_function(operation, *combine.function);
        if (function.result.size() > largest_scanned_item)
            fail("{}: an item has at most {} bytes, not {}", operation, largest_scanned_item,
                 function.result.size());
        context.require_support(operation, function.result);
        require_combinable(operation, device, function.result);
        return {{nullptr, &function}, widened(operation, "items", values, function.result)};
    }
    constexpr std::string_view operations[] = {"add", "multiply", "minimum", "maximum"};
    const auto index = static_cast<std::size_t>(combine.reduction);
    if (index >= std::size(operations))
        fail("{}: it combines by sum, prod, min, max or a Function, not by {}", operation,
             reduction_names.at(index));
    if (!values.dtype().is_number()) {
        fail(
            "{}: items of {} are not numbers; view them as numbers with as<T>(), or combine them with a "
            "Function",
            operation, values.dtype());
    }
    context.require_support(operation, values.dtype());
    return {{&find_function(operations[index])}, values};
}

}  // namespace detail

AnyArray inclusive_scan(const AnyExpr& values, const ScanOptions& options) {
    return detail::run(detail::make_task(values, options, false));
}

void inclusive_scan(const AnyExpr& values, const ScanOptions& options, const Out<AnyView>& result) {
    detail::run(detail::make_task(values, options, false, &result.target), result.target);
}

AnyArray exclusive_scan(const AnyExpr& values, const ScanOptions& options) {
    return detail::run(detail::make_task(values, options, true));
}

void exclusive_scan(const AnyExpr& values, const ScanOptions& options, const Out<AnyView>& result) {
    detail::run(detail::make_task(values, options, true, &result.target), result.target);
}

}  // namespace clave
