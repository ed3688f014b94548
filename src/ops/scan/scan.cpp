// What the scans mean: their checks and their initial values.

#include <clave/scan.hpp>

#include "core/layout.hpp"
#include "evaluate/evaluate.hpp"
#include "graph/user_function.hpp"
#include "ops/checks.hpp"
#include "ops/collectives.hpp"
#include "ops/invocation.hpp"
#include "ops/operands.hpp"
#include "ops/scan/lines.hpp"
#include "registry/entry.hpp"
#include "types/structs.hpp"
#include "types/types.hpp"

#include <cmath>
#include <complex>
#include <limits>

namespace clave {
namespace detail {
namespace {

Number identity_of(Reduction reduction, DType dtype) {
    if (dtype.is_complex()) {
        const double part = identity_of(reduction, ScalarType::float64).to_double();
        return std::complex<double>(part, std::isinf(part) ? part : 0);
    }
    return visit_type(computed_type(dtype).scalar(), [reduction]<class T>(T zero) {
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

/// The type of a built-in operation's results.
DType result_type(std::string_view name, const AnyExpr& values, const Combiner& combine,
                  const AnyView* target) {
    const DType given = values.dtype();
    if (target != nullptr) {
        if (!widens(*node_of(values, name), target->dtype()))
            fail("{}: the output is {}, which would narrow items of {}; cast them first", name,
                 target->dtype(), given);
        return target->dtype();
    }
    if (given == ScalarType::boolean && combine.is_default) {
        fail("{}: say how to combine bools: the operation sum counts them, and max gives their running 'or'",
             name);
    }
    return scanned_type(combine.reduction, given);
}

void check_heads(std::string_view name, const AnyExpr& heads, const AnyExpr& values) {
    require_array(name, heads);
    require_same_device(name, values.device(), heads.device());
    if (!heads.dtype().is_number() || broadcast_shapes(heads.shape(), values.shape()) != values.shape()) {
        fail("{}: the heads are {} of shape {}, and must be numbers that broadcast to the values' shape {}",
             name, heads.dtype(), heads.shape(), values.shape());
    }
}

/// What an exclusive scan of these items starts from, with rank 0 and the type of its results.
AnyExpr checked_initial(std::string_view name, const ScanOptions& options, const Combination& combination,
                        const AnyExpr& items, DType dtype) {
    if (!options.initial && combination.function != nullptr) {
        fail("{}: give an initial value, since the identity of '{}' is not known", name,
             combination.function->name);
    }
    const AnyExpr initial =
        widened(name, "an initial value",
                options.initial ? *options.initial : identity_of(options.combine.reduction, dtype), dtype);
    if (!initial.device()) return make_expr(full_node(items.device(), {}, initial.item()));
    if (initial.shape().size() != 1)
        fail("{}: the initial value has shape {}, and must be one item", name, initial.shape());
    require_same_device(name, items.device(), initial.device());
    return initial.reshape({});
}

/// Pieces along any other axis are independent.
std::vector<Split> splits_beside(int axis, const Shape& shape, const std::optional<AnyExpr>& heads) {
    std::vector<Split> splits;
    for (int other = 0; other < shape.rank(); ++other) {
        const int own = heads ? other + heads->shape().rank() - shape.rank() : -1;
        const bool cuts_heads = own >= 0 && heads->shape()[own] == shape[other];
        if (other != axis) splits.push_back({{other, cuts_heads ? own : Split::whole, Split::whole}, other});
    }
    return splits;
}

/// Its operands are the values, then any heads, then an exclusive scan's initial value. It adds up in the
/// type of a target.
Invocation scan_call(const AnyExpr& values, const ScanOptions& options, bool is_exclusive,
                     const AnyView* target = nullptr) {
    const std::string_view name = is_exclusive ? "exclusive_scan" : "inclusive_scan";
    auto [combination, items] = check_combiner(name, options.combine, values);
    DType dtype = items.dtype();
    if (!options.combine.function) {
        dtype = result_type(name, values, options.combine, target);
        items = values.cast(computed_type(dtype));
        // Unlike `multiply`, it has an identity also beside infinite parts.
        if (dtype.is_complex() && options.combine.reduction == Reduction::prod)
            combination.operation = &internal_function("_product");
    }
    const int axis = options.axis ? axis_in(items.shape(), *options.axis, name) : -1;
    // A target may keep the values' shape.
    const bool is_flat = axis < 0 && (target == nullptr || target->shape() != items.shape());
    Invocation scan{{.name = name,
                     .results = {{dtype, is_flat ? Shape(items.shape().size()) : items.shape()}},
                     .run = {},
                     .fuses = true,
                     .writes_in_place = true},
                    {items}};
    if (axis < 0 || items.shape().rank() == 1) {
        scan.call.collective = ScanCall{options.combine, is_exclusive, options.heads.has_value()};
    } else {
        scan.call.splits = splits_beside(axis, items.shape(), options.heads);
    }
    if (options.heads) {
        check_heads(name, *options.heads, items);
        scan.operands.push_back(*options.heads);
    }
    if (is_exclusive) {
        const AnyExpr initial = checked_initial(name, options, combination, items, dtype);
        scan.operands.push_back(dtype.is_half() ? initial.cast(items.dtype()) : initial);
    }
    if (options.initial && !is_exclusive) fail("{}: only an exclusive scan takes an initial value", name);
    scan.call.run = [=, how = combination, has_heads = options.heads.has_value()](auto operands,
                                                                                  auto results) {
        const Marks marks = has_heads ? Marks{Marks::Kind::flags, operands[1]} : Marks();
        const auto initial = is_exclusive ? std::optional(operands.back()) : std::nullopt;
        if (axis >= 0) return scan_lines(name, operands[0], axis, marks, how, initial, results[0]);
        SinglePass(name, operands[0], marks, how, initial).scan(results[0]);
    };
    return scan;
}

AnyExpr scan_of(const Arguments& given, bool is_exclusive) {
    ScanOptions options{given.combiner("combine")};
    if (given.has("axis")) options.axis = given.axis("axis");
    if (given.has("segments")) options.heads = given.array("segments");
    if (is_exclusive && given.has("initial")) options.initial = given.operand("initial");
    return scan_call(given.array("values"), options, is_exclusive, given.target()).lazy();
}

const Entry inclusive_scan_entry(
    {"inclusive_scan", "values, combine|op=None, *, axis=None, segments=None, out=None",
     "Item i combines items 0 to i along an axis, by `sum`, `prod`, `min`, `max` or a `Function`.\n\n"
     "Without an axis it takes all items in row-major order, and the result has rank 1. "
     "The default is `sum`, but bools have none. It starts again wherever `segments` is not zero. The result "
     "has the type of `out` or of the values; integers under 32 bits add up in 64."},
    [](Arguments& given) { return scan_of(given, false); });

const Entry exclusive_scan_entry(
    {"exclusive_scan", "values, combine|op=None, *, axis=None, segments=None, initial=None, out=None",
     "As `inclusive_scan`, but item i combines `initial`, by default the identity, and the items before i."},
    [](Arguments& given) { return scan_of(given, true); });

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
        return {{nullptr, Access::function(*combine.function)},
                widened(operation, "items", values, function.result)};
    }
    constexpr std::string_view operations[] = {"add", "multiply", "minimum", "maximum"};
    const auto index = static_cast<std::size_t>(combine.reduction);
    if (index >= std::size(operations))
        fail("{}: it combines by sum, prod, min, max or a Function, not by {}", operation,
             name_of(combine.reduction));
    require_numbers(operation, values, ", or combine them with a Function");
    context.require_support(operation, values.dtype());
    return {{&find_function(operations[index])}, values};
}

}  // namespace detail

AnyArray inclusive_scan(const AnyExpr& values, const ScanOptions& options) {
    return detail::scan_call(values, options, false).run();
}

void inclusive_scan(AnyExpr values, const ScanOptions& options, const Out<AnyView>& result) {
    detail::Invocation scan =
        detail::scan_call(detail::take(std::move(values)), options, false, &result.target);
    std::move(scan).run_into(result.target);
}

AnyArray exclusive_scan(const AnyExpr& values, const ScanOptions& options) {
    return detail::scan_call(values, options, true).run();
}

void exclusive_scan(AnyExpr values, const ScanOptions& options, const Out<AnyView>& result) {
    detail::Invocation scan =
        detail::scan_call(detail::take(std::move(values)), options, true, &result.target);
    std::move(scan).run_into(result.target);
}

}  // namespace clave
