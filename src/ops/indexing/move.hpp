#pragma once

// Moves rows by index.

#include <clave/any_expr.hpp>

#include <cstdint>
#include <string_view>

namespace clave::detail {

enum class Motion : std::uint8_t { gather, scatter, add };

/// Nothing here is empty, and the operands do not read the target.
struct Move {
    std::string_view operation;
    Motion motion = Motion::gather;
    AnyView target;  ///< contiguous for a gather
    AnyExpr indices;
    AnyExpr values;            ///< of the target's type; for a scatter they broadcast to a row an index
    bool keeps_target = true;  ///< whether a bad index must leave the target as it was
    /// False, for a scatter whose indices raise their own errors, passes over those that are past the last
    /// row. A GPU may then write nothing at all.
    bool waits = true;
};

/// Refuses a bad index, if it waits.
void run(Move move);

}  // namespace clave::detail
