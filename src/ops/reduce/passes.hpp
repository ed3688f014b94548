#pragma once

#include <clave/any_view.hpp>

#include "ops/reduce/plan.hpp"

#include <optional>
#include <string_view>
#include <vector>

namespace clave::detail {

/// Reduces the parts over a non-empty shape, in as many passes as it takes, into a target of the result's
/// type and size.
void run_reduction(std::string_view operation, std::vector<NodePtr> parts, const Shape& shape,
                   std::optional<int> axis, const Reducer& reducer, const AnyView& target);

}  // namespace clave::detail
