#pragma once

#include <clave/dtype.hpp>
#include <clave/shape.hpp>

#include "core/file.hpp"

#include <string>

namespace clave::detail {

struct NpyHeader {
    DType dtype;
    Shape shape;
    bool fortran_order = false;
    bool swapped = false;  ///< the bytes are not in the host's order
};

/// Reads up to the data, and checks that the rest of the file is exactly as long as the header says.
NpyHeader read_npy_header(InputFile& file);

/// A version 1.0 header for row-major numbers in the host's byte order.
std::string make_npy_header(DType dtype, const Shape& shape);

}  // namespace clave::detail
