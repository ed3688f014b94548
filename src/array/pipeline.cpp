// Checks a pipeline's ranges, and sorts out their overlaps.

#include "array/pipeline.hpp"

#include "core/fail.hpp"

#include <algorithm>

namespace clave {
namespace detail {
namespace {

ByteRange addresses(const HostRange& range) {
    const auto begin = reinterpret_cast<std::uintptr_t>(range.data);
    return {begin, begin + range.shape.size() * range.dtype.size()};
}

bool are_same(const HostRange& a, const HostRange& b) {
    return a.data == b.data && a.dtype.size() == b.dtype.size() && a.shape.size() == b.shape.size();
}

void check_ranges(std::string_view operation, std::span<const HostRange> ranges) {
    if (ranges.empty()) fail("{}: there is no host range to work on", operation);
    for (std::size_t i = 0; i < ranges.size(); ++i) {
        const HostRange& range = ranges[i];
        if (range.shape.rank() == 0) fail("{}: range {} has rank 0, and so no rows", operation, i + 1);
        if (range.shape[0] != ranges[0].shape[0]) {
            fail("{}: range {} has length {}, but range 1 has {}; all must have one length", operation, i + 1,
                 range.shape[0], ranges[0].shape[0]);
        }
        if (range.data == nullptr && range.shape.size() != 0) fail("{}: range {} is null", operation, i + 1);
        for (std::size_t j = 0; j < i; ++j) {
            if (range.is_output && ranges[j].is_output && addresses(range).overlaps(addresses(ranges[j])))
                fail("{}: the outputs in ranges {} and {} overlap", operation, j + 1, i + 1);
        }
    }
}

}  // namespace

void Pipeline::call(std::span<const Place> places, std::uint64_t first, std::uint64_t count) const {
    std::vector<AnyView> chunks;
    chunks.reserve(ranges.size());
    for (const HostRange& range : ranges) {
        const Place& place = places[lane_of[chunks.size()]];
        const auto offset = static_cast<std::int64_t>(place.offset / range.dtype.size());
        AnyView chunk =
            make_view(place.storage, range.dtype, dense_layout(with_extent(range.shape, 0, count), offset));
        chunks.push_back(range.is_output ? std::move(chunk) : chunk.as_const());
    }
    work(state, chunks, first);
    for (const Place& place : places) place.storage->require_unmapped(operation);
}

void run_pipeline(std::string_view operation, const Device& device, std::span<const HostRange> ranges,
                  PipedWork kind, ChunkWork work, void* state) {
    Context& context = context_of(device, operation);
    require_compiler();
    context.pinned().await_copies(context.queue());
    check_ranges(operation, ranges);
    Pipeline pipeline{operation, device, ranges[0].shape[0], 0, {}, {}, ranges, kind, work, state};
    if (pipeline.rows == 0) return;

    std::vector<std::vector<std::byte>> saved;
    pipeline.lanes.reserve(ranges.size());
    pipeline.lane_of.reserve(ranges.size());
    for (const HostRange& range : ranges) {
        const std::uint64_t row_bytes =
            context.pool().checked_size(range.shape.size() / pipeline.rows, range.dtype.size());
        const auto earlier = ranges.first(pipeline.lane_of.size());
        const auto twin = std::find_if(earlier.begin(), earlier.end(),
                                       [&](const HostRange& other) { return are_same(range, other); });
        pipeline.lane_of.push_back(twin == earlier.end() ? pipeline.lanes.size()
                                                         : pipeline.lane_of[twin - earlier.begin()]);
        if (twin == earlier.end()) {
            auto* data = static_cast<std::byte*>(const_cast<void*>(range.data));
            // An earlier chunk's results must not land on a later chunk's input.
            const auto spoils = [&](const HostRange& other) {
                return other.is_output && !are_same(range, other) &&
                       addresses(range).overlaps(addresses(other));
            };
            if (!range.is_output && std::any_of(ranges.begin(), ranges.end(), spoils))
                data = saved.emplace_back(data, data + addresses(range).size()).data();
            pipeline.lanes.push_back({data, range.dtype.size(), row_bytes});
            pipeline.row_bytes += row_bytes;
        }
        Pipeline::Lane& lane = pipeline.lanes[pipeline.lane_of.back()];
        (range.is_output ? lane.is_written : lane.is_read) = true;
    }
    if (pipeline.row_bytes == 0) return;
    context.info().unified_memory ? run_in_place(pipeline) : run_staged(pipeline);
}

}  // namespace detail

void pipeline(const Device& device, std::span<const HostRange> ranges, ChunkWork work, void* state) {
    if (work == nullptr) detail::fail("pipeline: the work is null");
    detail::run_pipeline("pipeline", device, ranges, detail::PipedWork::any, work, state);
}

}  // namespace clave
