#pragma once

#include <clave/sparse.hpp>

#include <string>
#include <string_view>

namespace clave::detail {

struct Tuned;

/// Compressed sparse rows, cut into tiles of equal work. A tile is `step` places of the merge path: the list
/// of all entries in order, with one more place for the end of each row.
struct Csr {
    /// The GPU kernel loads so many entries at once, from a multiple of it.
    static constexpr std::uint64_t piece = 4;

    /// Copies arrays that are known to be valid. Its tiles leave room for sums of so many bytes at least.
    Csr(const Shape& extents, const AnyExpr& row_offsets, const AnyExpr& entry_columns,
        const AnyExpr& entry_values, std::uint64_t least_sum_bytes = sizeof(double));

    std::uint64_t tiles() const { return tile_rows.size() - 1; }
    /// The columns without their marks.
    AnyExpr plain_columns() const;
    /// What the kernels need to know of the layout. It also serves as their key.
    std::string definitions() const;

    Shape shape;
    std::uint64_t nonzeros;
    Tuned* tuned = nullptr;  ///< the tiles follow it, so products must too
    std::uint64_t step = 0;
    std::uint64_t items = 0;                    ///< entries a work-item, in the GPU shape
    std::uint64_t most_sum_bytes = UINT64_MAX;  ///< of a sum, of which local memory must hold one an entry
    AnyView offsets;
    AnyView columns;    ///< the top bit marks a row's first entry; padded with zeros to a whole piece
    AnyView values;     ///< padded likewise
    AnyView tile_rows;  ///< the row in which each tile starts, and then the number of rows
};

/// The arrays behind a handle; refuses a handle that has none.
const Csr& csr_of(const AnySparseMatrix& matrix, std::string_view operation);

/// Some rows of a matrix, as `from_csr` takes them.
struct SparseRows {
    AnyExpr offsets;
    AnyExpr columns;
    AnyExpr values;
};
CLAVE_API SparseRows sparse_rows(const AnySparseMatrix& matrix, std::uint64_t first, std::uint64_t last);

/// Refuses a type that no sparse matrix on this device can have.
void require_sparse_type(std::string_view call, const Device& device, DType dtype);

/// What a matrix's arrays must satisfy. Both name the first item at fault, and wait for the device.
void check_triplets(const Shape& shape, const AnyExpr& rows, const AnyExpr& columns, const AnyExpr& values);
void check_csr(const Shape& shape, const AnyExpr& offsets, const AnyExpr& columns, const AnyExpr& values);

}  // namespace clave::detail
