#pragma once

#include <clave/pipeline.hpp>

#include "array/storage.hpp"

#include <span>
#include <string_view>
#include <vector>

namespace clave::detail {

/// What is known of a pipeline's work.
enum class PipedWork : std::uint8_t {
    any,
    /// It only launches kernels, on its chunks and on arrays sent before the call, and they fill every
    /// output.
    plain_kernels
};

/// `pipeline`, under another operation's name.
void run_pipeline(std::string_view operation, const Device& device, std::span<const HostRange> ranges,
                  PipedWork kind, ChunkWork work, void* state);

/// The same with any callable that takes the chunks and their first row.
template <class Work>
void run_pipeline(std::string_view operation, const Device& device, std::span<const HostRange> ranges,
                  PipedWork kind, Work work) {
    const ChunkWork call = [](void* state, std::span<const AnyView> chunks, std::uint64_t first) {
        (*static_cast<Work*>(state))(chunks, first);
    };
    run_pipeline(operation, device, ranges, kind, call, &work);
}

/// A checked pipeline, as the two ways of running one see it.
struct Pipeline {
    /// Host memory that no other lane's writes touch. An output that is exactly an input shares its lane.
    struct Lane {
        std::byte* data = nullptr;
        std::uint64_t item_size = 0;
        std::uint64_t row_bytes = 0;
        bool is_read = false;  ///< as an input; the work may also read the old items of a mere output
        bool is_written = false;
    };
    /// Where a lane's chunk lies on the device.
    struct Place {
        std::shared_ptr<Storage> storage;
        std::uint64_t offset = 0;  ///< in bytes
    };

    std::string_view operation;
    Device device;
    std::uint64_t rows = 0;
    std::uint64_t row_bytes = 0;  ///< of all lanes
    std::vector<Lane> lanes{};
    std::vector<std::size_t> lane_of{};  ///< for each range
    std::span<const HostRange> ranges{};
    PipedWork kind = PipedWork::any;
    ChunkWork work = nullptr;
    void* state = nullptr;

    /// Calls the work on `count` rows from `first`, given a place for each lane.
    void call(std::span<const Place> places, std::uint64_t first, std::uint64_t count) const;
};

/// For a device with its own memory: chunks travel up, through the work and down, all at once.
void run_staged(const Pipeline& pipeline);

/// For a device that works in the host's memory: it works on the ranges where they are.
void run_in_place(const Pipeline& pipeline);

}  // namespace clave::detail
