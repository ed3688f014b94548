#include <clave/indexing.hpp>
#include <clave/mpi/linalg.hpp>
#include <clave/select.hpp>

#include "mpi/movement.hpp"
#include "ops/sparse/csr.hpp"

namespace clave::detail {

/// A rank's rows, with only the columns that they use, and the way to fetch those items of a vector.
struct SparseShard {
    Shape shape;
    mpi::Partition rows;
    mpi::Partition columns;
    AnySparseMatrix compact;
    AnyArray asked;  ///< which of this rank's items each rank needs, in the order of the ranks
    Routes routes;
};

OwnedShard multiply_shards(const Shard& matrix, const AnyExpr& vector) {
    return {matrix.partition, on_shards("matvec", matrix, [&] {
                if (matrix.shape().rank() != 2 || vector.shape() != Shape(matrix.shape()[1])) {
                    fail("matvec: it takes an (m, n) matrix and an (n,) vector, not shapes {} and {}",
                         matrix.shape(), vector.shape());
                }
                return matvec(matrix.local, vector);
            })};
}

OwnedShard transform_shards(const Mat4d& matrix, const Shard& vertices) {
    return {vertices.partition, on_shards("transform_vertices", vertices, [&] {
                if (vertices.local.dtype().is_number() && vertices.shape().rank() != 2)
                    fail("transform_vertices: sharded vertices have a row each, not shape {}",
                         vertices.shape());
                return transform_vertices(matrix, vertices.local);
            })};
}

std::shared_ptr<const SparseShard> make_sparse_shard(const mpi::Group& group, const AnySparseMatrix& matrix,
                                                     bool is_whole) {
    Channel& channel = Channel::of(group);
    const std::string task =
        !matrix ? "ShardedSparse"
                : fmt::format("ShardedSparse of {} of shape ({}, {})", matrix.dtype(),
                              is_whole ? std::to_string(matrix.shape()[0]) : "n", matrix.shape()[1]);
    return channel.together(task, [&] {
        if (matrix.device() != group.device()) fail("ShardedSparse: the matrix is not on its group's device");
        const std::uint64_t width = matrix.shape()[1];
        const mpi::Partition rows = is_whole
                                        ? mpi::Partition(group, matrix.shape()[0])
                                        : Channel::partition(group, channel.all_gather(matrix.shape()[0]));
        const mpi::Partition columns = rows.rows() == width ? rows : mpi::Partition(group, width);
        const std::uint64_t first = is_whole ? rows.first() : 0;
        const std::uint64_t count = rows.last() - rows.first();
        const SparseRows own = sparse_rows(matrix, first, first + count);
        const AnyArray used = unique(own.columns);
        const auto compact = AnySparseMatrix::from_csr({count, used.size()}, own.offsets,
                                                       searchsorted(used, own.columns), own.values);

        std::vector<std::uint64_t> starts;
        for (int rank = 0; rank <= channel.size(); ++rank) starts.push_back(columns.first(rank));
        const AnyArray wanted(AnyExpr(used).cast(ScalarType::uint64));
        const auto cuts = searchsorted(wanted, upload(group.device(), starts)).to_vector();
        const Routes asking(channel, std::vector<std::uint64_t>(cuts.begin(), cuts.end()));
        const AnyExpr asked =
            AnyExpr::call("subtract", {deal_rows(channel, wanted, asking), columns.first()});
        const bool is_narrow = columns.last() - columns.first() <= UINT32_MAX;
        return std::make_shared<const SparseShard>(
            SparseShard{{rows.rows(), width},
                        rows,
                        columns,
                        compact,
                        AnyArray(is_narrow ? asked.cast(ScalarType::uint32) : asked),
                        asking.reversed()});
    });
}

const mpi::Partition& partition_of(const SparseShard& matrix) { return matrix.rows; }

const Shape& shape_of(const SparseShard& matrix) { return matrix.shape; }

OwnedShard multiply_shards(const SparseShard& matrix, const Shard& vector) {
    return {matrix.rows,
            on_shards(fmt::format("matvec by a sparse matrix of shape {}", matrix.shape), vector, [&] {
                if (vector.partition.group() != matrix.rows.group())
                    fail("matvec: the matrix and the vector are sharded over different groups");
                if (vector.shape() != Shape(matrix.shape[1]))
                    fail("matvec: cannot multiply shape {} by shape {}", matrix.shape, vector.shape());
                const AnyExpr own = vector.partition == matrix.columns
                                        ? vector.local
                                        : AnyExpr(fetch_rows(vector, matrix.columns));
                const AnyArray used =
                    deal_rows(channel_of(matrix.rows), gather(own, AnyExpr(matrix.asked)), matrix.routes);
                return matvec(matrix.compact, used);
            })};
}

}  // namespace clave::detail
