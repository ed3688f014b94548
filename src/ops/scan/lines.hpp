#pragma once

#include "ops/scan/single_pass.hpp"

namespace clave::detail {

/// Scans each line along an axis, into a contiguous target of the values' shape that is not empty. The scan
/// is exclusive if it has an initial value. The target overlaps no input other than item for item.
void scan_lines(std::string_view operation, const AnyExpr& values, int axis, const Marks& marks,
                const Combination& combination, const std::optional<AnyExpr>& initial, const AnyView& target);

}  // namespace clave::detail
