#include "tune_kernel/trial.hpp"

#include "core/access.hpp"
#include "core/fail.hpp"
#include "kernel/check_mode.hpp"

#include <algorithm>

namespace clave::detail {

std::string first_difference(const Outputs& results, const Outputs& expected, const Tolerance& tolerance) {
    for (const KernelCall::Expected& wanted : expected) {
        const auto result = std::find_if(
            results.begin(), results.end(),
            [&](const KernelCall::Expected& output) { return output.parameter == wanted.parameter; });
        if (result == results.end()) return fmt::format("it has no array or image '{}'", wanted.parameter);
        std::string difference =
            describe_differences(wanted.parameter, result->value, wanted.value, tolerance);
        if (!difference.empty()) return difference;
    }
    return {};
}

Trial::Trial(Kernel kernel, KernelCall call, const KernelCandidate& candidate)
    : kernel_(std::move(kernel)), call_(std::move(call)) {
    if (!candidate.local.empty()) call_.range = call_.range.local(Range(candidate.local));
    // An expected value may be one of the arguments.
    for (KernelCall::Expected& expected : call_.expected) expected.value = expected.value.clone();
    // The launch refuses a wrong number of arguments.
    for (std::size_t i = 0; i < std::min(call_.args.size(), kernel_.parameters().size()); ++i) {
        const Parameter& parameter = kernel_.parameters()[i];
        const ArgData& arg = Access::data(call_.args[i]);
        if ((may_write(parameter, arg) && arg.array.is_writable()) || (arg.image && !parameter.is_const))
            inputs_.emplace_back(i, copy_of(i));
    }
}

Trial::~Trial() {
    try {
        restore();
    } catch (const Error&) {
        // The device is lost, and the arrays with it.
    }
}

AnyView Trial::copy_of(std::size_t index) const {
    const ArgData& arg = Access::data(call_.args[index]);
    return arg.image ? arg.image.to_array() : arg.array.clone();
}

void Trial::restore() {
    if (!std::exchange(is_spoiled_, false)) return;
    for (const auto& [index, contents] : inputs_) {
        const ArgData& arg = Access::data(call_.args[index]);
        arg.image ? arg.image.assign(contents) : arg.array.assign(contents);
    }
}

void Trial::run_guarded(UserKernel& kernel) {
    restore();
    is_spoiled_ = true;
    try {
        launch_guarded(kernel, call_.range, call_.args);
    } catch (const OutOfMemory&) {
        time();  // the guarded copies do not fit
    }
}

double Trial::time() {
    restore();
    is_spoiled_ = true;
    return kernel_.time(call_.range, call_.args);
}

Outputs Trial::outputs() const {
    Outputs outputs;
    for (std::size_t i = 0; i < call_.args.size(); ++i) {
        const Parameter& parameter = kernel_.parameters()[i];
        const ArgData& arg = Access::data(call_.args[i]);
        const auto is_input = [i](const auto& input) { return input.first == i; };
        const auto is_named = [&](const auto& wanted) { return wanted.parameter == parameter.name; };
        const bool wanted = expected().empty() ? std::any_of(inputs_.begin(), inputs_.end(), is_input)
                                               : std::any_of(expected().begin(), expected().end(), is_named);
        if (!wanted || (!arg.image && arg.kind != ArgData::Kind::array)) continue;
        AnyView items = copy_of(i);
        // Fields let a comparison skip the padding, and allow floats their tolerance.
        if (parameter.has_dtype && items.dtype() == parameter.dtype && !items.dtype().has_fields())
            items = items.as(kernel_.described_type(i));
        outputs.push_back({parameter.name, items});
    }
    return outputs;
}

}  // namespace clave::detail
