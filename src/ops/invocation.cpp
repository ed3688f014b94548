#include "ops/invocation.hpp"

#include "evaluate/evaluate.hpp"
#include "ops/checks.hpp"
#include "ops/operands.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

/// Makes a target's old items the first operand, so that they reach whichever place the scheduler gives.
void pass_old_items(Invocation& invocation, const AnyView& target) {
    Call& call = invocation.call;
    invocation.operands.insert(invocation.operands.begin(), target);
    call.writes_in_place = true;
    call.run = [name = call.name, run = std::move(call.run)](auto operands, auto results) {
        if (!may_overlap(view_of(operands[0], name), results[0])) {
            const PrivateWrite private_write;
            results[0].assign(operands[0]);
        }
        run(operands.subspan(1), results);
    };
}

}  // namespace

AnyExpr Invocation::lazy() && { return call_results(std::move(call), std::exchange(operands, {})).back(); }

AnyArray Invocation::run() && {
    AnyArray result =
        AnyArray::uninitialized(operands[0].device(), call.results[0].dtype, call.results[0].shape);
    const AnyView target = result;
    const PrivateWrite private_write;
    if (target.size() != 0) call.run(operands, {&target, 1});
    return result;
}

void Invocation::run_into(std::span<const AnyView> targets) && {
    if (targets[0].size() == 0) return;
    // A call into arrays that no expression reads leaves nothing to schedule.
    const auto is_free = [&](const AnyView& target) {
        const Storage& storage = *Access::storage(target);
        return !storage.is_pending() && !storage.is_read() && (call.writes_strided || target.is_contiguous());
    };
    if (!call.may_fail_late && std::ranges::all_of(targets, is_free)) {
        for (const AnyView& target : targets) begin_write(target, call.name);
        call.run(operands, targets);
        std::ranges::for_each(targets, finish_fill);
        return;
    }
    if (updates) pass_old_items(*this, targets[0]);
    const std::string_view name = call.name;
    std::vector<AnyExpr> results = call_results(std::move(call), std::exchange(operands, {}));
    evaluate_into(targets, std::move(results), name);
}

void Invocation::run_into(const AnyView& target) && {
    require_output(call.name, target, operands[0].device(), call.results[0].dtype, call.results[0].shape);
    std::move(*this).run_into({&target, 1});
}

}  // namespace clave::detail
