#pragma once

#include "graph/attributes.hpp"

#include <span>
#include <utility>
#include <vector>

namespace clave::detail {

/// A checked call with its operands. It is used up by one of its members, so that an operand that nothing
/// else holds can be overwritten with no copy.
struct Invocation {
    /// The last result, for which nothing is launched yet.
    AnyExpr lazy() &&;
    /// Queues the only result into a new array.
    AnyArray run() &&;
    /// Queues the results into checked targets of their types and shapes.
    void run_into(std::span<const AnyView> targets) &&;
    /// Refuses a target that cannot take the only result.
    void run_into(const AnyView& target) &&;

    Call call;
    std::vector<AnyExpr> operands;
    bool updates = false;  ///< the call reads the old items of its target there, as `gemv` does
};

}  // namespace clave::detail
