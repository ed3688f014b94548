#pragma once

#include "runtime/cl.hpp"

#include <cstddef>

namespace clave::detail {

inline constexpr std::size_t huge_page_size = std::size_t{2} << 20;

/// A buffer for a CPU device in memory that the system may back with huge pages. A driver's own buffers use
/// small ones, which cost a fault and a TLB entry every 4 KiB.
cl_mem create_in_huge_pages(cl_context context, std::size_t size, cl_int& status);

}  // namespace clave::detail
