#pragma once

#include "core/fail.hpp"

#include <cstddef>
#include <cstdint>
#include <utility>

namespace clave::detail {

/// A count for the host or the driver, which in a 32-bit program take no more than 32 bits. An array's sizes
/// need no such check, since its device's `max_allocation` bounds them.
inline std::size_t to_size(std::uint64_t count) {
    if (!std::in_range<std::size_t>(count)) fail("a count of {} is too large for a 32-bit program", count);
    return static_cast<std::size_t>(count);
}

}  // namespace clave::detail
