// Passes over files within a budget of memory.

#include <clave/eval_files.hpp>

#include "array/storage.hpp"
#include "core/fail.hpp"
#include "core/math.hpp"
#include "core/message.hpp"
#include "core/meter.hpp"
#include "evaluate/evaluate.hpp"
#include "split/chunks.hpp"
#include "split/split_executor.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <thread>

namespace clave {
namespace detail {
namespace {

/// Larger chunks are no faster, and fall out of a CPU's cache.
constexpr std::uint64_t best_chunk_bytes = 4 << 20;

/// Saturates, since a shape may have nearly 2^63 items.
std::uint64_t bytes_of(const Shape& shape, DType dtype) {
    return std::min<std::uint64_t>(shape.size(), (std::uint64_t{1} << 56) / dtype.size()) * dtype.size();
}

std::uint64_t row_bytes_of(const Node& node) { return bytes_of(with_extent(node.shape(), 0, 1), node.dtype); }

const NpyFile& file_of(const Node& leaf) {
    return *static_cast<const NpyFile*>(deferred_of(leaf)->store.get());
}

/// What a pass reads, and the bytes that each row of it takes.
struct Needs {
    explicit Needs(const Pass& pass) {
        for (const AnyExpr& value : pass.values) add_stage(*node_of(value, "eval"));
    }

    std::map<const NpyFile*, Shape> files;
    std::uint64_t read = 0;
    std::uint64_t computed = 0;  ///< if every operand of an operation is stored
    std::uint64_t widest = 0;

private:
    void add_stage(const Node& root) {
        std::set<const Node*> seen;
        add(root, seen);
        computed += row_bytes_of(root);
        widest = std::max(widest, row_bytes_of(root));
    }
    void add(const Node& node, std::set<const Node*>& seen) {
        if (!node.has_deferred || !seen.insert(&node).second) return;
        for (const Node::Link& link : node.operands) add(*link.node, seen);
        if (!deferred_of(node)) return;
        widest = std::max(widest, row_bytes_of(node));
        if (deferred_of(node)->operand) {
            computed += row_bytes_of(node);
            add_stage(*deferred_of(node)->operand);
        } else if (files.emplace(&file_of(node), node.shape()).second) {
            read += row_bytes_of(node);
        }
    }
};

class StreamExecutor final : public SplitExecutor {
public:
    explicit StreamExecutor(const FileEvalOptions& options)
        : SplitExecutor(choose_device(options.bindings, options.sparse, options.eval)),
          memory_(options.memory != 0 ? options.memory : device().info().global_memory / 2),
          observer_(options.observer) {}

    /// An expression of sources takes no memory until it is stored, so a large one is split too.
    bool splits(const AnyExpr& value) const override {
        if (value.shape().rank() == 0 || value.shape().size() == 0) return false;
        return is_deferred(value) || (node_of(value, "eval")->kind != NodeKind::input &&
                                      bytes_of(value.shape(), value.dtype()) > memory_ / 4);
    }

private:
    using Visit = std::function<void(std::span<const AnyExpr>, RowRange)>;

    AnyExpr open(std::shared_ptr<const NpyFile> file) override {
        const NpyHeader& header = file->header();
        const bool is_flat = file->is_row_major();
        return stored_rows(device(), header.dtype, header.shape, std::move(file), is_flat);
    }

    AnyView fold(const Pass& pass, const Partials& partials, const Partials::Cells& blank,
                 const CellsOf& cells_of) override {
        // As in counting in binary, two results of equally many chunks are joined, so few are ever held.
        std::vector<Partials::Cells> held;
        const auto join_last = [&] {
            held[held.size() - 2] = partials.join(held[held.size() - 2], held.back());
            held.pop_back();
        };
        std::uint64_t cell_bytes = 0;
        for (const AnyView& cell : blank) cell_bytes += bytes_of(cell.shape(), cell.dtype());
        std::uint64_t chunks = 0;
        each_chunk(pass, cell_bytes, 0, [&](std::span<const AnyExpr> pieces, RowRange rows) {
            held.push_back(cells_of(pieces, rows));
            for (int carries = std::countr_zero(++chunks); carries > 0; --carries) join_last();
        });
        while (held.size() > 1) join_last();
        return partials.finish(held[0]);
    }

    AnyArray collect(const Pass& pass, const Shape& shape) override {
        const AnyExpr& value = pass.values[0];
        const std::uint64_t bytes = bytes_of(shape, value.dtype());
        if (bytes + whole_bytes() > memory_ / 4) {
            fail<OutOfMemory>(
                "an array of {} of shape {} is needed whole, but takes {}, and such arrays may take only a "
                "quarter of the memory budget of {}. Only element-wise functions, reductions, histograms and "
                "products run in chunks, and only a .npy file takes a result in chunks",
                value.dtype(), shape, size_text(bytes), size_text(memory_));
        }
        AnyArray result = AnyArray::uninitialized(device(), value.dtype(), shape);
        wholes_.push_back(storage_of(result, "eval").weak_from_this());
        const AnyView target = result.view().reshape(value.shape());
        each_chunk(pass, 0, 0, [&](std::span<const AnyExpr> pieces, RowRange rows) {
            target.slice(rows.first, rows.last).assign(pieces[0]);
        });
        return result;
    }

    void save_rows(const Pass& pass, const Shape& shape, const std::string& path) override {
        const Node& root = *node_of(pass.values[0], "eval");
        const std::string header = make_npy_header(root.dtype, shape);
        OutputFile file(path);
        file.require_room(header.size() + bytes_of(shape, root.dtype));
        file.reserve(header.size() + bytes_of(shape, root.dtype));
        file.write(header);
        ChunkWriter writer(file);
        each_chunk(pass, 0, ChunkWriter::buffers * row_bytes_of(root),
                   [&](std::span<const AnyExpr> pieces, RowRange /*rows*/) {
                       writer.write(view_of(pieces[0], "eval"));
                   });
        writer.finish();
        file.commit();
    }

    std::uint64_t whole_bytes() const {
        std::uint64_t bytes = 0;
        for (const auto& watched : wholes_) {
            if (const auto storage = watched.lock()) bytes += storage->capacity();
        }
        return bytes;
    }

    /// Rows a chunk and chunks read ahead. A power of two of rows makes a sum's tree that of the whole array.
    std::pair<std::uint64_t, std::uint64_t> chunk_size(const Pass& pass, const Needs& needs,
                                                       std::uint64_t cell_bytes,
                                                       std::uint64_t extra_row_bytes) const {
        // A column of a file in Fortran order is read a chunk's length at a time, so that length should be
        // great.
        const bool has_columns = std::any_of(needs.files.begin(), needs.files.end(),
                                             [](const auto& file) { return !file.first->is_row_major(); });
        const std::uint64_t best =
            std::min(best_chunk_bytes * (has_columns ? 16 : 1), device().info().max_allocation);
        const std::uint64_t most_rows = std::min(
            std::bit_floor(std::max<std::uint64_t>(best / std::max<std::uint64_t>(needs.widest, 1), 1)),
            std::bit_ceil(pass.rows()));
        const auto bytes = [&](std::uint64_t rows, std::uint64_t slots) {
            // The pool keeps the buffers of a whole chunk beside those of the short last one.
            const std::uint64_t row = needs.read * ChunkReader::buffers(device(), slots) + 2 * needs.computed;
            const std::uint64_t cells = std::bit_width(pass.rows() / rows) + 3;
            return whole_bytes() + rows * (row + extra_row_bytes) + cells * cell_bytes;
        };
        // Fewer rows mean more partial results, so the smallest chunk need not take the least.
        std::uint64_t least = UINT64_MAX;
        for (std::uint64_t slots = std::clamp(std::thread::hardware_concurrency() + 1, 3U, 8U); slots > 0;
             --slots) {
            for (std::uint64_t rows = most_rows; rows > 0; rows /= 2) {
                if (bytes(rows, slots) <= memory_) return {rows, slots};
                least = std::min(least, bytes(rows, slots));
            }
        }
        fail<OutOfMemory>(
            "working in chunks takes at least {}, but the memory budget is {}: the widest row has {}{}",
            size_text(least), size_text(memory_), size_text(needs.widest),
            cell_bytes == 0 ? "" : ", and each partial result " + size_text(cell_bytes));
    }

    void each_chunk(const Pass& pass, std::uint64_t cell_bytes, std::uint64_t extra_row_bytes,
                    const Visit& visit) {
        const Needs needs(pass);
        const auto [step, slots] = chunk_size(pass, needs, cell_bytes, extra_row_bytes);
        // What an earlier pass left in the pool has other sizes.
        if (passes_++ > 0) device().trim_memory();
        Meter meter{observer_, needs.files.empty() ? "computing" : "reading",
                    pass.rows() * std::max<std::uint64_t>(needs.read, 1)};
        std::map<const NpyFile*, ChunkReader> readers;
        for (const auto& [file, shape] : needs.files) {
            readers.try_emplace(file, device(), *file, shape, step, slots);
            meter.task += " " + file->path();
        }
        for (std::uint64_t first = 0; first < pass.rows(); first += step) {
            const RowRange rows{first, std::min(first + step, pass.rows())};
            std::map<const NpyFile*, AnyView> chunks;
            for (auto& [file, reader] : readers) chunks.emplace(file, reader.next());
            visit(pass.pieces(rows, [&](const Node& leaf) { return AnyExpr(chunks.at(&file_of(leaf))); }),
                  rows);
            meter.report(meter.total / pass.rows() * rows.last);
        }
    }

    std::uint64_t memory_;
    Observer* observer_;
    std::vector<std::weak_ptr<Storage>> wholes_;
    int passes_ = 0;
};

}  // namespace
}  // namespace detail

AnyArray eval_files(std::string_view text, const std::vector<FileBinding>& files,
                    const FileEvalOptions& options) {
    return detail::StreamExecutor(options).run(text, files, options, nullptr);
}

void eval_files_to(const std::string& output, std::string_view text, const std::vector<FileBinding>& files,
                   const FileEvalOptions& options) {
    detail::StreamExecutor(options).run(text, files, options, &output);
}

}  // namespace clave
