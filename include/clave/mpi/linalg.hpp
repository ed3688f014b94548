#pragma once

// Products of matrices that are split by rows. Each call is collective, and its result is split as the rows
// are.

#include <clave/geometry.hpp>
#include <clave/mpi/sharded.hpp>
#include <clave/sparse.hpp>

#include <memory>

namespace clave::detail {

struct SparseShard;

CLAVE_API OwnedShard multiply_shards(const Shard& matrix, const AnyExpr& vector);
CLAVE_API OwnedShard transform_shards(const Mat4d& matrix, const Shard& vertices);
/// Of this rank's rows, or else of a whole matrix.
CLAVE_API std::shared_ptr<const SparseShard> make_sparse_shard(const mpi::Group& group,
                                                               const AnySparseMatrix& matrix, bool is_whole);
CLAVE_API const mpi::Partition& partition_of(const SparseShard& matrix);
CLAVE_API const Shape& shape_of(const SparseShard& matrix);
CLAVE_API OwnedShard multiply_shards(const SparseShard& matrix, const Shard& vector);

template <class T>
Shard sharded_factor(Shard operand) {
    operand.local = factor<T>(operand.local);
    return operand;
}

}  // namespace clave::detail

namespace clave::mpi {

/// A cheap handle on a sparse matrix that is split by rows. It knows which items of a vector each rank needs.
template <detail::SparseValue T>
class ShardedSparse {
public:
    using value_type = T;

    /// Each rank gives its own rows, with all the columns.
    ShardedSparse(const Group& group, const SparseMatrix<T>& own_rows)
        : shard_(detail::make_sparse_shard(group, own_rows, false)) {}
    explicit ShardedSparse(std::shared_ptr<const detail::SparseShard> shard) : shard_(std::move(shard)) {}

    operator const detail::SparseShard&() const { return *shard_; }

    const Partition& partition() const { return detail::partition_of(*shard_); }
    const Shape& shape() const { return detail::shape_of(*shard_); }

private:
    std::shared_ptr<const detail::SparseShard> shard_;
};

/// Splits evenly a matrix that every rank has.
template <class T>
ShardedSparse<T> shard(const Group& group, const SparseMatrix<T>& whole) {
    return ShardedSparse<T>(detail::make_sparse_shard(group, whole, true));
}

/// A sparse matrix times a vector. The vector is moved first, unless it is split as a square matrix's rows
/// are, or evenly for any other matrix.
template <class M, ShardedOperand V, class T = detail::Product<ShardedSparse<M>, V>>
Sharded<T> matvec(const ShardedSparse<M>& matrix, const V& vector) {
    return Sharded<T>(detail::multiply_shards(static_cast<const detail::SparseShard&>(matrix),
                                              detail::sharded_factor<T>(vector)));
}

/// A dense (m, n) matrix times a vector that every rank has, or that is split in any way.
template <ShardedOperand M, Operand V, detail::Summable T = detail::Product<M, V>>
detail::StoredShards<T> matvec(const M& matrix, const V& vector) {
    return detail::StoredShards<T>(
        detail::multiply_shards(detail::sharded_factor<T>(matrix), detail::factor<T>(vector)));
}
template <ShardedOperand M, ShardedOperand V>
auto matvec(const M& matrix, const V& vector) {
    return matvec(matrix, whole(vector));
}

/// `clave::transform_vertices` of each rank's vertices.
template <ShardedOperand X>
auto transform_vertices(const Mat4d& matrix, const X& vertices) {
    using T = typename decltype(clave::transform_vertices(matrix, vertices.local()))::value_type;
    return Sharded<T>(detail::transform_shards(matrix, vertices));
}

}  // namespace clave::mpi
