// Expression text with every array split evenly by rows, so that arrays of one length are split alike.

#include <clave/mpi/linalg.hpp>
#include <clave/mpi/operations.hpp>

#include "core/layout.hpp"
#include "mpi/files.hpp"
#include "mpi/movement.hpp"
#include "split/split_executor.hpp"

namespace clave {
namespace detail {
namespace {

class RankExecutor final : public SplitExecutor {
public:
    explicit RankExecutor(const mpi::Group& group) : SplitExecutor(group.device()), group_(group) {}

    bool splits(const AnyExpr& value) const override {
        return value.shape().rank() > 0 && value.shape().size() > 0;
    }

    AnyExpr scan(const AnyExpr& values, const ScanOptions& options, bool is_exclusive) override {
        const Shape& shape = values.shape();
        if (!splits(values) || (options.heads && broadcast_shapes(shape, options.heads->shape()) != shape))
            return Executor::scan(values, options, is_exclusive);
        ScanOptions local = options;
        if (options.heads)
            local.heads =
                shard_of(AnyExpr::call("logical_or", {*options.heads, zeros<bool>(device(), shape)})).local;
        return stored(scan_shards(shard_of(values), local, is_exclusive));
    }

    AnyExpr sort(std::span<const AnyExpr> operands, Order order) override {
        if (!splits(operands[0]) || !splits(operands.back())) return Executor::sort(operands, order);
        std::vector<Shard> shards;
        for (const AnyExpr& operand : operands) shards.push_back(shard_of(operand));
        return stored(std::move(sort_shards(shards, order).back()));
    }

    AnyExpr sparse_product(const AnySparseMatrix& matrix, const AnyExpr& vector) override {
        if (matrix.shape().size() == 0) return Executor::sparse_product(matrix, vector);
        const Shard items = shard_of(vector);
        return stored(multiply_shards(*make_sparse_shard(group_, matrix, true), items));
    }

private:
    AnyExpr open(std::shared_ptr<const NpyFile> file) override { return stored(read_shard(group_, *file)); }

    AnyView fold(const Pass& pass, const Partials& partials, const Partials::Cells& blank,
                 const CellsOf& cells_of) override {
        const mpi::Partition partition(group_, pass.rows());
        const RowRange own{partition.first(), partition.last()};
        const Partials::Cells cells = own.size() != 0 ? cells_of(pieces_of(pass), own) : blank;
        // A count of bins may differ between ranks only by a mistake, which must not reach a transfer.
        return Channel::of(group_).together(
            fmt::format("joining {} of shape {}", cells[0].dtype(), cells[0].shape()),
            [&] { return join_cells(partition, partials, cells); });
    }

    AnyArray collect(const Pass& pass, const Shape& shape) override {
        AnyArray all = gather_shards(shard_of(pass));
        all.resize(shape);
        return all;
    }

    void save_rows(const Pass& pass, const Shape& shape, const std::string& path) override {
        write_shards(path, shard_of(pass), shape);
    }

    void once(const std::function<void()>& action) override {
        Channel::of(group_).agree();  // nothing is written if another rank has failed
        if (group_.rank() == 0) action();
    }

    std::vector<AnyExpr> pieces_of(const Pass& pass) const {
        const mpi::Partition partition(group_, pass.rows());
        return pass.pieces({partition.first(), partition.last()}, [](const Node& leaf) {
            return AnyExpr(*static_cast<const AnyView*>(deferred_of(leaf)->store.get()));
        });
    }
    Shard shard_of(const Pass& pass) const { return {{group_, pass.rows()}, pieces_of(pass)[0]}; }
    Shard shard_of(const AnyExpr& value) { return shard_of(plan({&value, 1}, false)); }

    AnyExpr stored(OwnedShard shard) const {
        const Shape shape = global_shape(shard.partition, shard.local.shape());
        const mpi::Partition even(group_, shape[0]);
        if (shard.partition != even) shard = move_shards({shard.partition, shard.local}, even);
        return stored_rows(device(), shard.local.dtype(), shape, std::make_shared<const AnyView>(shard.local),
                           false);
    }

    mpi::Group group_;
};

AnyArray run_on_ranks(const mpi::Group& group, std::string_view text, const std::vector<FileBinding>& files,
                      const FileEvalOptions& options, const std::string* output) {
    Channel& channel = Channel::of(group);
    std::string task = fmt::format("eval of {}", text);
    if (output != nullptr) task += fmt::format(" to '{}'", *output);
    for (const auto& [name, path] : files) task += fmt::format(", {} from '{}'", name, path);
    for (const auto& [name, value] : options.bindings)
        task += fmt::format(", {} of shape {}", name, value.shape());
    return channel.together(task, [&] {
        if (options.memory != 0)
            fail("eval_files: ranks hold their rows whole, and take no budget of memory");
        try {
            return RankExecutor(group).run(text, files, options, output);
        } catch (...) {
            // The interpreter adds the place in the text, which would make a shared error look like a new
            // one.
            channel.rethrow_shared_error();
            throw;
        }
    });
}

}  // namespace
}  // namespace detail

AnyArray mpi::eval_files(const Group& group, std::string_view text, const std::vector<FileBinding>& files,
                         const FileEvalOptions& options) {
    return detail::run_on_ranks(group, text, files, options, nullptr);
}

void mpi::eval_files_to(const Group& group, const std::string& output, std::string_view text,
                        const std::vector<FileBinding>& files, const FileEvalOptions& options) {
    detail::run_on_ranks(group, text, files, options, &output);
}

}  // namespace clave
