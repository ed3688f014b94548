#pragma once

#include <clave/any_expr.hpp>

#include "ops/histogram/binning.hpp"
#include "runtime/status_flags.hpp"

#include <string_view>

namespace clave::detail {

/// What only some counts have.
struct CountOptions {
    AnyView edges{};                       ///< where the binning's are given
    const StatusFlags* outside = nullptr;  ///< raised by an item that no bin holds
};

/// Fills `counts`, a contiguous vector of the binning's length that no operand reads.
void count_into(std::string_view operation, const AnyView& counts, const AnyExpr& values,
                const Binning& binning, const CountOptions& options = {});

}  // namespace clave::detail
