#pragma once

#include "mpi/movement.hpp"
#include "split/backend.hpp"

namespace clave::detail {

/// Each rank takes one piece of a pass. Its calls go within `together`.
class RankBackend final : public SplitBackend {
public:
    /// Arrays of the partition's length are split as it says, and others evenly.
    explicit RankBackend(mpi::Partition partition)
        : SplitBackend(partition.group().device()), partition_(std::move(partition)) {}

    /// For this rank's rows of an array.
    static Deferred stored(const AnyExpr& local) { return {std::make_shared<const AnyExpr>(local)}; }

private:
    bool is_large(std::uint64_t /*bytes*/) const override { return true; }
    Deferred open(std::shared_ptr<const NpyFile> file) override;
    AnyView fold(const Pass& pass, const Partials& partials) override;
    AnyArray collect(const Pass& pass, const Shape& shape) override;
    void save_rows(const Pass& pass, const Shape& shape, const std::string& path) override;
    std::optional<Deferred> run_collective(const Call& call, std::size_t result,
                                           std::span<const AnyExpr> operands, const PassOf& pass_of) override;
    void once(const std::function<void()>& action) override;

    const mpi::Group& group() const { return partition_.group(); }
    mpi::Partition partition_of(std::uint64_t rows) const;
    /// Who has the rows that a pass wants, and this rank's pieces if it has any.
    std::pair<mpi::Partition, std::vector<AnyExpr>> own_pieces(const Pass& pass) const;
    Shard shard_of(const Pass& pass) const;

    mpi::Partition partition_;
};

}  // namespace clave::detail
