#pragma once

#include "codegen/map_plan.hpp"

#include <string>

namespace clave::detail {

/// The source of a plan's kernel, `clave_elementwise`, whose parameters are those of its body.
std::string generate_source(const Plan& plan);

}  // namespace clave::detail
