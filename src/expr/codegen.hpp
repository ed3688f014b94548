#pragma once

#include "expr/plan.hpp"

#include <string>

namespace clave::detail {

/// The source of a plan's kernel, `elementwise`. Its parameters are the count; each extent but the first; for
/// each stream its buffer if it has one, its offset and `stride_count` strides; and each constant.
std::string generate_source(const Plan& plan);

}  // namespace clave::detail
