#pragma once

#include <clave/any_view.hpp>

#include "formats/npy_header.hpp"

namespace clave::detail {

/// From row `first` to before `last`.
struct RowRange {
    std::uint64_t first = 0;
    std::uint64_t last = 0;

    std::uint64_t size() const { return last - first; }
};

/// A .npy file, of which any thread may read any part. Items come in the host's byte order.
class CLAVE_API NpyFile {
public:
    explicit NpyFile(const std::string& path);

    const std::string& path() const { return file_.path(); }
    const NpyHeader& header() const { return header_; }
    std::uint64_t data_bytes() const { return file_.remaining(); }
    /// Whether the items lie in row-major order, as they may in Fortran order too.
    bool is_row_major() const;

    /// Items as they lie, from a byte offset in the data.
    void read(std::uint64_t offset, std::span<char> bytes) const;
    /// Rows of the array, which is seen in a shape of its size if it is row-major. The bytes are in the
    /// file's order, and `arrange` makes rows of them once they are on the device.
    void read_rows(const Shape& shape, RowRange rows, std::span<char> bytes) const;
    AnyView arrange(const AnyView& items, const Shape& shape, RowRange rows) const;

private:
    InputFile file_;
    NpyHeader header_;
};

}  // namespace clave::detail
