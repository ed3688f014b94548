#pragma once

#include <clave/arg.hpp>

#include "kernel/user_kernel.hpp"

#include <span>

namespace clave::detail {

/// Whether a launch may write an argument's items.
inline bool may_write(const Parameter& parameter, const ArgData& arg) {
    return arg.kind == ArgData::Kind::array && !parameter.is_const && !arg.only_read && arg.array.size() != 0;
}

/// Runs a launch whose arguments passed their checks on copies of its arrays, between guard zones, and waits.
/// Throws `CheckError` if a guard or a read-only array changed, and else copies the results back.
void run_guarded(const UserKernel& kernel, Launch& launch, const RangeData& range, std::span<const Arg> args,
                 double* seconds);

}  // namespace clave::detail
