#pragma once

#include "schedule/body.hpp"

namespace clave::detail {

/// Where a short kept axis, such as a vector's x, y and z, would repeat costly work that does not depend on
/// it, gives each component steps and streams of its own. That axis then has one item.
Body unroll_components(Body body, const AxisList& reduced);

}  // namespace clave::detail
