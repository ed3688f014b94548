#pragma once

#include <clave/image.hpp>
#include <clave/range.hpp>

#include "runtime/cl.hpp"

namespace clave::detail {

struct ImageData {
    Device device;
    DType dtype;
    Shape shape;
    Extents extents;  ///< x first
    std::uint64_t channels = 1;
    std::uint64_t stored_channels = 1;         ///< 4 where the device has no format with fewer
    ScalarType seen_as = ScalarType::float32;  ///< by a kernel: float32, int32 or uint32
    MemoryHandle memory;
};

}  // namespace clave::detail
