#include "mesh/block_stream.hpp"

#include "core/thread_pool.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <utility>

namespace clave::detail {
namespace {

/// Each thread takes a block all the way, so that its bytes stay in one core's cache.
class BlockStream {
public:
    BlockStream(const MeshTransform& transform, const InputFile& input, OutputFile& output,
                RoundingCheck& rounding, const BlockReader& read)
        : transform_(transform), input_(input), output_(output), rounding_(rounding), read_(read) {}

    void work() {
        Block block;
        VertexBatch batch;
        for (bool more = true; more;) {
            std::unique_lock reading(read_mutex_);
            if (read_to_ == input_.size()) return;
            const std::uint64_t turn = blocks_read_++;
            std::exception_ptr error = attempt([&] { read_next(block); });
            reading.unlock();

            if (!error)
                error = attempt([&] { transform_block(transform_, block, batch, rounding_, input_.path()); });

            // An error waits for its turn too, so that the first in the file is the one reported.
            std::unique_lock writing(write_mutex_);
            written_.wait(writing, [&] { return blocks_written_ == turn; });
            if (!error_) error_ = error;
            if (!error_) error_ = attempt([&] { write(block); });
            more = !error_;
            ++blocks_written_;
            written_.notify_all();
        }
    }

    void rethrow() const {
        if (error_) std::rethrow_exception(error_);
    }

private:
    static std::exception_ptr attempt(auto step) {
        try {
            step();
            return nullptr;
        } catch (...) {
            return std::current_exception();
        }
    }

    void write(const Block& block) {
        output_.write({block.bytes.data(), block.bytes.size()});
        transform_.meter().report(block.offset);
    }

    void read_next(Block& block) {
        block.offset = std::exchange(read_to_, input_.size());  // a reader that throws is not called again
        block.points.clear();
        block.normals.clear();
        read_to_ = read_(block);
    }

    const MeshTransform& transform_;
    const InputFile& input_;
    OutputFile& output_;
    RoundingCheck& rounding_;
    const BlockReader& read_;

    std::mutex read_mutex_;
    std::uint64_t read_to_ = 0;
    std::uint64_t blocks_read_ = 0;

    std::mutex write_mutex_;
    std::condition_variable written_;
    std::uint64_t blocks_written_ = 0;
    std::exception_ptr error_;
};

}  // namespace

void stream_blocks(const MeshTransform& transform, const InputFile& input, const std::string& output,
                   std::uint64_t points, const BlockReader& read) {
    OutputFile file(output);
    file.reserve(input.size());
    RoundingCheck rounding(transform, points);
    BlockStream stream(transform, input, file, rounding, read);
    // Reads take turns, as do writes, so only a few threads find work.
    run_in_parallel(std::min<std::uint64_t>(1 + input.size() / block_bytes, 4), [&](bool) { stream.work(); });
    stream.rethrow();
    rounding.finish(input.path());
    file.commit();
}

void fill_block(const InputFile& input, Block& block, std::uint64_t size) {
    block.bytes.resize(std::min(size, input.size() - block.offset));
    input.read_at(block.offset, block.bytes);
}

}  // namespace clave::detail
