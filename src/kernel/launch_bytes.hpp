#pragma once

#include <clave/arg.hpp>
#include <clave/range.hpp>

#include <cstdint>
#include <span>

namespace clave::detail {

/// An estimate of what a user's kernel reads and writes: each array once. It is 0 where there are so few
/// work-items that they may touch only a part, and with an image.
std::uint64_t launch_bytes(const RangeData& range, std::span<const Arg> args);

}  // namespace clave::detail
