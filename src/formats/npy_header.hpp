#pragma once

#include <clave/dtype.hpp>
#include <clave/shape.hpp>

#include "core/file.hpp"
#include "core/layout.hpp"
#include "formats/stream/source.hpp"

#include <span>
#include <string>
#include <vector>

namespace clave::detail {

struct NpyHeader {
    DType dtype;
    Shape shape;
    bool fortran_order = false;
    std::vector<ByteRange> swapped;  ///< the numbers in an item whose bytes are not in the host's order

    /// Makes whole items, as the file has them, the host's.
    void to_host(std::span<char> bytes) const;
};

/// Reads up to the data, and checks that the rest of the file is exactly as long as the header says.
NpyHeader read_npy_header(InputFile& file);
/// The same where only the most that can follow is known.
NpyHeader read_npy_header(ByteSource& source);

/// A header for row-major numbers, or structs with known fields, in the host's byte order.
CLAVE_API std::string make_npy_header(DType dtype, const Shape& shape);

}  // namespace clave::detail
