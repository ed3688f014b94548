#pragma once

// The matrices of the sparse job, and its peers.

#include "harness.hpp"

#include <cstdint>
#include <memory>

namespace bench {

/// A square matrix in CSR, with each row's columns ascending and different.
struct SparsePattern {
    std::vector<std::int32_t> offsets;
    std::unique_ptr<std::int32_t[]> storage{};  ///< not a vector, so that many threads touch it first

    std::size_t rows() const { return offsets.size() - 1; }
    std::size_t nonzeros() const { return static_cast<std::size_t>(offsets.back()); }
    std::span<const std::int32_t> columns() const { return {storage.get(), nonzeros()}; }
};

/// The seven-point stencil on the smallest cube that gives so many non-zeros.
SparsePattern laplacian_pattern(std::size_t nonzeros);
/// A graph of mean degree 16, whose degrees in and out follow a power law of exponent 7/3, in shuffled order.
SparsePattern power_law_pattern(std::size_t nonzeros);

// The peers exist for `float` and `double`.
namespace native {
template <class T>
Contender sparse_matvec(const SparsePattern& pattern, std::span<const T> values, std::span<const T> x);
}
namespace cuda {
/// One for each of its CSR algorithms, or none without CUDA.
template <class T>
std::vector<Contender> cusparse_matvec(const SparsePattern& pattern, std::span<const T> values,
                                       std::span<const T> x);
}  // namespace cuda

}  // namespace bench
