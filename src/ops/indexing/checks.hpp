#pragma once

// The checks that indexing and histograms share.

#include <clave/any_expr.hpp>

#include "runtime/context.hpp"
#include "runtime/status_flags.hpp"

#include <cstdint>
#include <optional>
#include <string_view>

namespace clave::detail {

struct Offender {
    std::uint64_t position = 0;  ///< row-major
    Number value;
};

/// The first integer that is below `least`, which is at most 0, or not below `end`. Only errors need it.
std::optional<Offender> first_outside(const AnyExpr& integers, std::int64_t least, std::int64_t end);

/// Refuses the first index that does not pick one of `length` rows.
void require_inside(std::string_view operation, const AnyExpr& indices, std::uint64_t length);

/// The device of an operand; refuses a plain number. `role` is the operand's name.
Device device_of(std::string_view operation, const AnyExpr& operand, std::string_view role);

/// Refuses items that are vectors or structs.
void require_numbers(std::string_view operation, const AnyExpr& operand);

}  // namespace clave::detail
