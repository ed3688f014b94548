#pragma once

// Moving chunks of rows between files and the device, on other threads, while the device works on others.

#include <clave/any_array.hpp>
#include <clave/host_array.hpp>

#include "core/thread_pool.hpp"
#include "formats/npy_file.hpp"

#include <vector>

namespace clave::detail {

/// Reads ahead through one file, with a thread for each slot. Where the device shares the host's memory, it
/// reads straight into the device's arrays.
class ChunkReader {
public:
    /// The file is seen in `shape`, and `rows` are read `step` at a time.
    ChunkReader(const Device& device, const NpyFile& file, const Shape& shape, RowRange rows,
                std::uint64_t step, std::uint64_t slots);
    ChunkReader(const ChunkReader&) = delete;
    ChunkReader& operator=(const ChunkReader&) = delete;
    ~ChunkReader();

    /// How many chunks' worth of memory it takes.
    static std::uint64_t buffers(const Device& device, std::uint64_t slots) {
        return slots + (device.info().unified_memory ? 0 : 1);
    }

    /// The next chunk. All work on the one before must have been queued.
    AnyView next();

private:
    struct Slot {
        AnyView items;
        AnyMapping mapping;
        HostArray<std::byte> pinned;
        Task reading;  ///< last, so that it is waited for before its memory goes
    };

    RowRange rows_in(std::uint64_t chunk) const;
    AnyView items_of(std::uint64_t chunk) const;
    void start(std::uint64_t chunk);

    const NpyFile& file_;
    Shape shape_;
    RowRange rows_;
    std::uint64_t step_;
    std::uint64_t chunks_;
    std::uint64_t taken_ = 0;
    Event sent_;
    std::vector<Slot> slots_;
};

/// Appends chunks to a file, writing one while the next is computed.
class ChunkWriter {
public:
    static constexpr std::uint64_t buffers = 2;

    explicit ChunkWriter(OutputFile& file) : file_(file) {}
    ChunkWriter(const ChunkWriter&) = delete;
    ChunkWriter& operator=(const ChunkWriter&) = delete;

    /// No chunk may be larger than the first.
    void write(const AnyView& chunk);
    void finish() { writing_.wait(); }

private:
    OutputFile& file_;
    HostArray<std::byte> pinned_[buffers];
    std::uint64_t count_ = 0;
    Task writing_;
};

}  // namespace clave::detail
