#include <clave/eval.hpp>

#include "c_api/arguments.hpp"
#include "c_api/convert.hpp"

#include <atomic>

namespace clave::c_api {
namespace {

struct Bindings {
    explicit Bindings(const std::vector<Argument>& arguments) {
        for (const Argument& argument : arguments) {
            if (argument.name.empty()) refuse("each argument of an expression needs a name");
            if (argument.sparse) {
                sparse.push_back({argument.name, *argument.sparse});
            } else if (argument.array) {
                dense.push_back({argument.name, argument.array->view()});
            } else if (argument.number) {
                dense.push_back({argument.name, *argument.number});
            } else {
                refuse("'{}' is not an array, a sparse matrix or a number", argument.name);
            }
        }
    }

    std::vector<Binding> dense;
    std::vector<SparseBinding> sparse;
};

/// Each call's unnamed seeds follow from a start of its own.
EvalOptions options_on(Device device) {
    static std::atomic<std::uint64_t> calls = 0;
    return {.device = std::move(device), .seed = calls++ << 32};
}

/// Only the result is rounded, so that the target's type changes no step before it.
void store_in(const AnyView& target, const AnyExpr& value) {
    const bool rounds = target.dtype() == ScalarType::float32 && value.dtype() == ScalarType::float64;
    target.assign(rounds ? value.cast(ScalarType::float32) : value);
}

}  // namespace
}  // namespace clave::c_api

using namespace clave;
using namespace clave::c_api;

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
        if (count < 1) refuse("the count of operands is {}", count);
        if (operands == nullptr) refuse("'operands' is null");
        std::vector<AnyExpr> values;
        for (const clave_array operand : std::span(operands, count))
            values.emplace_back(view_of(operand, "operands"));
        store_in(view, AnyExpr::call(required_text(function, "function"), values, ScalarType::float64));
    });
}
