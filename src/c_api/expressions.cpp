#include <clave/compute.hpp>
#include <clave/eval.hpp>

#include "c_api/arguments.hpp"
#include "c_api/convert.hpp"

#include <algorithm>
#include <atomic>

namespace clave::c_api {
namespace {

struct Bindings {
    explicit Bindings(const std::vector<Argument>& arguments) {
        for (const Argument& argument : arguments) {
            if (argument.name.empty()) fail("each argument of an expression needs a name");
            if (const auto* matrix = argument.value.get_if<AnySparseMatrix>()) {
                sparse.push_back({argument.name, *matrix});
            } else if (argument.array) {
                dense.push_back({argument.name, argument.array->view()});
            } else if (const auto* number = argument.value.get_if<Number>()) {
                dense.push_back({argument.name, *number});
            } else {
                fail("'{}' is not an array, a sparse matrix or a number", argument.name);
            }
        }
    }

    std::vector<Binding> dense;
    std::vector<SparseBinding> sparse;
};

/// Each call's unnamed seeds follow from a start of its own.
std::uint64_t fresh_seed() {
    static std::atomic<std::uint64_t> calls = 0;
    return calls++ << 32;
}

EvalOptions options_on(Device device) { return {.device = std::move(device), .seed = fresh_seed()}; }

std::vector<Value> call_with(const Operation& operation, const std::vector<Argument>& arguments,
                             Device device) {
    std::vector<Value> values;
    std::vector<std::string_view> keywords;
    for (const Argument& argument : arguments) {
        if (argument.for_kernel)
            fail("{}: only a kernel takes a struct, a vector or local room", operation.name);
        values.push_back(argument.array ? argument.array->view() : argument.value);
        if (!argument.name.empty()) keywords.emplace_back(argument.name);
    }
    std::uint64_t seed = fresh_seed();
    return operation(values, keywords, {.device = std::move(device), .next_seed = &seed});
}

/// Runs the expressions among the results together, and gives a handle on each result.
void hold_results(std::vector<Value> results, std::span<clave_array> handles) {
    results.resize(handles.size());
    std::vector<AnyExpr> expressions;
    for (Value& result : results) {
        if (auto* expr = std::get_if<AnyExpr>(&result.variant())) expressions.push_back(std::move(*expr));
    }
    std::vector<AnyArray> arrays = compute(std::move(expressions));
    auto next = arrays.begin();
    std::ranges::transform(results, handles.begin(), [&next](const Value& result) -> clave_array {
        if (const auto* view = result.get_if<AnyView>()) return hold<HeldArray>(*view);
        if (const auto* matrix = result.get_if<AnySparseMatrix>()) return hold<AnySparseMatrix>(*matrix);
        return result.is<AnyExpr>() ? hold<HeldArray>(std::move(*next++)) : CLAVE_NONE;
    });
}

/// Only the result is rounded, so that the target's type changes no step before it.
void store_in(const AnyView& target, const AnyExpr& value) {
    const DType to = target.dtype();
    const bool rounds =
        value.dtype().is_complex() ? to.is_complex() : value.dtype().is_float() && to.is_inexact();
    target.assign(rounds ? value.cast(to) : value);
}

}  // namespace
}  // namespace clave::c_api

using namespace clave;
using namespace clave::c_api;

int32_t CLAVE_CALL clave_call(clave_device device, const char* function, clave_args args, int32_t count,
                              clave_array* results) {
    const std::span handles(results, results != nullptr ? std::max(count, 0) : 0);
    std::ranges::fill(handles, 0);
    return guarded(__func__, [&] {
        const std::vector<Argument> arguments = take_arguments(args);
        if (count < 0) fail("the count of results is {}", count);
        if (count > 0 && results == nullptr) fail("'results' is null");
        const Operation& operation = Operation::named(required_text(function, "function"));
        hold_results(call_with(operation, arguments, device_of(device)), handles);
    });
}

int32_t CLAVE_CALL clave_eval(clave_device device, const char* expression, clave_args args,
                              clave_array* result) {
    // Not `produce`, which would refuse a null result before the list is emptied.
    if (result != nullptr) *result = 0;
    return guarded(__func__, [&] {
        const Bindings names(take_arguments(args));
        clear_results(result);
        *result = hold<HeldArray>(eval(required_text(expression, "expression"), names.dense, names.sparse,
                                       options_on(device_of(device))));
    });
}

int32_t CLAVE_CALL clave_eval_into(clave_array target, const char* expression, clave_args args) {
    return guarded(__func__, [&] {
        const Bindings names(take_arguments(args));
        const AnyView view = view_of(target, "target");
        store_in(view, eval_lazily(required_text(expression, "expression"), names.dense, names.sparse,
                                   options_on(view.device())));
    });
}

int32_t CLAVE_CALL clave_apply(clave_array target, const char* function, int32_t count,
                               const clave_array* operands) {
    return guarded(__func__, [&] {
        const AnyView view = view_of(target, "target");
        if (count < 1) fail("the count of operands is {}", count);
        if (operands == nullptr) fail("'operands' is null");
        std::vector<AnyExpr> values;
        for (const clave_array operand : std::span(operands, count))
            values.emplace_back(view_of(operand, "operands"));
        store_in(view, AnyExpr::call(required_text(function, "function"), values, ScalarType::float64));
    });
}
