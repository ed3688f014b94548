#include <clave/eval.hpp>

#include "c_api/arguments.hpp"
#include "c_api/convert.hpp"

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
                                       {.device = device_of(device)}));
    });
}

int32_t CLAVE_CALL clave_eval_into(clave_array target, const char* expression, clave_args args) {
    return guarded(__func__, [&] {
        const Bindings names(take_arguments(args));
        const AnyView view = view_of(target, "target");
        view.assign(eval_lazily(required_text(expression, "expression"), names.dense, names.sparse,
                                {.device = view.device(), .real = real_for(view)}));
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
        view.assign(AnyExpr::call(required_text(function, "function"), values, real_for(view)));
    });
}
