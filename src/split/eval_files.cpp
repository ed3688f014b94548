// Passes over files within a budget of memory.

#include <clave/eval_files.hpp>

#include "array/storage.hpp"
#include "core/fail.hpp"
#include "core/message.hpp"
#include "core/meter.hpp"
#include "evaluate/evaluate.hpp"
#include "split/backend.hpp"
#include "split/chunks.hpp"
#include "text/eval.hpp"

#include <algorithm>
#include <bit>
#include <list>
#include <thread>

namespace clave {
namespace detail {
namespace {

/// Larger chunks are no faster, and fall out of a CPU's cache.
constexpr std::uint64_t best_chunk_bytes = 4 << 20;

std::uint64_t row_bytes_of(const Pass::Array& array) {
    return bytes_in_array(with_extent(array.shape, 0, 1), array.dtype);
}

const NpyFile& file_of(const Pass::Array& leaf) { return *static_cast<const NpyFile*>(leaf.store); }

/// For each row of a pass.
std::uint64_t bytes_read(const Pass& pass) {
    std::uint64_t bytes = 0;
    for (const Pass::Array& leaf : pass.leaves) bytes += row_bytes_of(leaf);
    return bytes;
}

class FileBackend final : public SplitBackend {
public:
    explicit FileBackend(const FileEvalOptions& options)
        : SplitBackend(choose_device(options.bindings, options.sparse, options.eval)),
          memory_(options.memory != 0 ? options.memory : device.info().global_memory / 2),
          observer_(options.observer) {}

private:
    using Visit = std::function<void(std::vector<AnyExpr>, RowRange)>;

    bool is_large(std::uint64_t bytes) const override { return bytes > memory_ / 4; }

    Deferred open(std::shared_ptr<const NpyFile> file) override { return {file, file->is_row_major()}; }

    AnyView fold(const Pass& pass, const Partials& partials) override {
        // As in counting in binary, two results of equally many chunks are joined, so few are ever held.
        std::vector<Partials::Cells> held;
        const auto join_last = [&] {
            held[held.size() - 2] = partials.join(held[held.size() - 2], held.back());
            held.pop_back();
        };
        std::uint64_t cell_bytes = 0;
        for (const auto& [dtype, shape] : partials.types) cell_bytes += bytes_in_array(shape, dtype);
        std::uint64_t chunks = 0;
        each_chunk(pass, cell_bytes, 0, [&](std::vector<AnyExpr> pieces, RowRange /*rows*/) {
            held.push_back(partials.of(std::move(pieces)));
            for (int carries = std::countr_zero(++chunks); carries > 0; --carries) join_last();
        });
        while (held.size() > 1) join_last();
        return partials.finish(held[0]);
    }

    AnyArray collect(const Pass& pass, const Shape& shape) override {
        const DType dtype = pass.first.dtype;
        const std::uint64_t bytes = bytes_in_array(shape, dtype);
        if (bytes + whole_bytes() > memory_ / 4) {
            fail<OutOfMemory>(
                "an array of {} of shape {} is needed whole, but takes {}, and such arrays may take only a "
                "quarter of the memory budget of {}. Only element-wise functions, reductions, histograms, "
                "products, and scans, sorts, transforms and convolutions along later axes run in chunks, and "
                "only a .npy file takes a result in chunks",
                dtype, shape, size_text(bytes), size_text(memory_));
        }
        AnyArray result = AnyArray::uninitialized(device, dtype, shape);
        wholes_.push_back(storage_of(result, "eval").weak_from_this());
        const AnyView target = result.view().reshape(with_extent(pass.first.shape, 0, pass.rows.size()));
        each_chunk(pass, 0, 0, [&](std::vector<AnyExpr> pieces, RowRange rows) {
            target.slice(rows.first - pass.rows.first, rows.last - pass.rows.first)
                .assign(std::move(pieces[0]));
        });
        return result;
    }

    void save_rows(const Pass& pass, const Shape& shape, const std::string& path) override {
        const Pass::Array& root = pass.first;
        const std::string header = make_npy_header(root.dtype, shape);
        OutputFile file(path);
        file.require_room(header.size() + bytes_in_array(shape, root.dtype));
        file.reserve(header.size() + bytes_in_array(shape, root.dtype));
        file.write(header);
        ChunkWriter writer(file);
        each_chunk(pass, 0, ChunkWriter::buffers * row_bytes_of(root),
                   [&](std::vector<AnyExpr> pieces, RowRange /*rows*/) {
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
    std::pair<std::uint64_t, std::uint64_t> chunk_size(const Pass& pass, std::uint64_t cell_bytes,
                                                       std::uint64_t extra_row_bytes) const {
        // A column of a file in Fortran order is read a chunk's length at a time, so that length should be
        // great.
        const bool has_columns = std::ranges::any_of(
            pass.leaves, [](const Pass::Array& leaf) { return !file_of(leaf).is_row_major(); });
        const std::uint64_t best =
            std::min(best_chunk_bytes * (has_columns ? 16 : 1), device.info().max_allocation);
        const std::uint64_t most_rows = std::min(
            std::bit_floor(std::max<std::uint64_t>(best / std::max<std::uint64_t>(pass.widest_bytes, 1), 1)),
            std::bit_ceil(pass.rows.size()));
        const auto bytes = [&](std::uint64_t rows, std::uint64_t slots) {
            // The pool keeps the buffers of a whole chunk beside those of the short last one.
            const std::uint64_t row =
                bytes_read(pass) * ChunkReader::buffers(device, slots) + 2 * pass.computed_bytes;
            const std::uint64_t cells = std::bit_width(pass.rows.size() / rows) + 3;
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
            size_text(least), size_text(memory_), size_text(pass.widest_bytes),
            cell_bytes == 0 ? "" : ", and each partial result " + size_text(cell_bytes));
    }

    void each_chunk(const Pass& pass, std::uint64_t cell_bytes, std::uint64_t extra_row_bytes,
                    const Visit& visit) {
        const auto [step, slots] = chunk_size(pass, cell_bytes, extra_row_bytes);
        // What an earlier pass left in the pool has other sizes.
        if (passes_++ > 0) device.trim_memory();
        Meter meter{observer_, pass.leaves.empty() ? "computing" : "reading",
                    pass.rows.size() * std::max<std::uint64_t>(bytes_read(pass), 1)};
        std::list<ChunkReader> readers;
        for (const Pass::Array& leaf : pass.leaves) {
            readers.emplace_back(device, file_of(leaf), leaf.shape, pass.rows, step, slots);
            meter.task += " " + file_of(leaf).path();
        }
        std::optional<ScheduleLog> unlisted;  // the first chunk's schedules stand for all
        for (std::uint64_t first = pass.rows.first; first < pass.rows.last; first += step) {
            const RowRange rows{first, std::min(first + step, pass.rows.last)};
            std::vector<AnyExpr> chunks;
            for (ChunkReader& reader : readers) chunks.emplace_back(reader.next());
            std::vector<AnyExpr> pieces = pass.pieces(rows, std::exchange(chunks, {}));
            visit(std::move(pieces), rows);
            meter.report(meter.total / pass.rows.size() * (rows.last - pass.rows.first));
            if (!unlisted) unlisted.emplace(nullptr);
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
    detail::FileBackend backend(options);
    return eval_in_pieces(backend, text, files, options, nullptr);
}

void eval_files_to(const std::string& output, std::string_view text, const std::vector<FileBinding>& files,
                   const FileEvalOptions& options) {
    detail::FileBackend backend(options);
    eval_in_pieces(backend, text, files, options, &output);
}

}  // namespace clave
