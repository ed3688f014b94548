// A pipeline on a device that shares the host's memory: each chunk is a buffer around the caller's own bytes.

#include "array/pipeline.hpp"

#include "runtime/settings.hpp"
#include "runtime/transfer.hpp"

#include <algorithm>
#include <exception>

namespace clave::detail {
namespace {

using Lane = Pipeline::Lane;

constexpr std::uintptr_t page_size = 4096;

/// Kernels count on an aligned buffer and on whole items from its start, so one begins this many bytes before
/// a row, within memory that is certain to exist.
std::optional<std::uint64_t> lead_before(const Context& context, const Lane& lane, std::uint64_t row) {
    const auto start = reinterpret_cast<std::uintptr_t>(lane.data);
    const std::uintptr_t address = start + row * lane.row_bytes;
    // Any other driver may keep a copy of the buffer, and write back bytes that are not ours.
    if (context.info().kind != DeviceKind::cpu)
        return address % page_size == 0 ? std::optional(0) : std::nullopt;
    const std::uint64_t room = address - (start - start % page_size);
    for (std::uint64_t items = 0; items < context.alignment() && items * lane.item_size <= room; ++items) {
        if ((address - items * lane.item_size) % context.alignment() == 0) return items * lane.item_size;
    }
    return std::nullopt;
}

/// A few first rows that go by themselves, where that leaves the rest better aligned. A user's kernel can
/// take a chunk with no copy only from the very start of a buffer.
std::uint64_t head_rows(const Context& context, const Pipeline& pipeline) {
    if (pipeline.rows * pipeline.row_bytes < 1 << 20) return 0;
    const auto all = [&](auto holds) {
        return std::all_of(pipeline.lanes.begin(), pipeline.lanes.end(), holds);
    };
    for (std::uint64_t row = 0; row < context.alignment(); ++row) {
        const auto is_aligned = [&](const Lane& lane) {
            return reinterpret_cast<std::uintptr_t>(lane.data + row * lane.row_bytes) % context.alignment() ==
                   0;
        };
        if (row < pipeline.rows && all(is_aligned)) return row;
    }
    const auto fits = [&](const Lane& lane) { return lead_before(context, lane, 0).has_value(); };
    return all(fits) ? 0 : context.alignment();
}

class Chunk {
public:
    Chunk(const Pipeline& pipeline, std::uint64_t first, std::uint64_t count)
        : pipeline_(pipeline),
          context_(context_of(pipeline.device, pipeline.operation)),
          first_(first),
          count_(count),
          is_borrowed_(pipeline.lanes.size()) {}

    void run() {
        try {
            for (const Lane& lane : pipeline_.lanes) add(lane);
            pipeline_.call(places_, first_, count_);
            for (std::size_t i = 0; i < places_.size(); ++i) collect(i);
            // Small results that are still pending need not take a copy of the chunk with them.
            for (const Pipeline::Place& place : places_) place.storage->begin_write(pipeline_.operation);
        } catch (...) {
            let_go();
            throw;
        }
        let_go();
    }

private:
    std::byte* host_of(const Lane& lane) const { return lane.data + first_ * lane.row_bytes; }
    ByteRange range_of(std::size_t i) const {
        return {places_[i].offset, places_[i].offset + count_ * pipeline_.lanes[i].row_bytes};
    }

    void add(const Lane& lane) {
        const std::uint64_t bytes = count_ * lane.row_bytes;
        const std::optional<std::uint64_t> lead = lead_before(context_, lane, first_);
        if (lead && bytes != 0 && *lead + bytes <= context_.info().max_allocation) {
            Buffer buffer = Buffer::around(context_, host_of(lane) - *lead, *lead + bytes, lane.is_written);
            places_.push_back({Storage::create(pipeline_.device, std::move(buffer), *lead + bytes), *lead});
            is_borrowed_[places_.size() - 1] = true;
            return;
        }
        places_.push_back({Storage::create(pipeline_.device, bytes)});
        Storage& copy = *places_.back().storage;
        const auto load = [this, bytes, host = host_of(lane)](cl_mem to) {
            upload(context_, to, {0, bytes}, host);
        };
        if (lane.is_read) {
            load(copy.buffer(pipeline_.operation, Use::write));
        } else if (pipeline_.kind == PipedWork::any) {
            copy.defer_load(bytes, load);
        }
    }

    void collect(std::size_t i) {
        const Lane& lane = pipeline_.lanes[i];
        if (!lane.is_written) return;
        cl_mem buffer = places_[i].storage->buffer(pipeline_.operation, Use::read);
        is_borrowed_[i] ? context_.queue().publish(buffer, range_of(i))
                        : download(context_, buffer, range_of(i), host_of(lane));
    }

    /// Ends every use of the caller's memory, even if it throws. A view or an expression that the work kept
    /// gets its own.
    void leave_host_memory() {
        std::exception_ptr failure;
        for (std::size_t i = 0; i < places_.size(); ++i) {
            places_[i].storage->drop_load(every_byte);
            if (!is_borrowed_[i]) continue;
            const std::weak_ptr<Storage> watch = std::exchange(places_[i].storage, {})->weak_from_this();
            try {
                if (const auto kept = watch.lock()) kept->leave_host_memory(range_of(i));
            } catch (...) {
                failure = std::current_exception();
            }
        }
        if (failure) std::rethrow_exception(failure);
    }

    void let_go() {
        try {
            leave_host_memory();
        } catch (...) {
            context_.queue().drain();
            throw;
        }
        context_.queue().finish();
    }

    const Pipeline& pipeline_;
    Context& context_;
    std::uint64_t first_;
    std::uint64_t count_;
    std::vector<Pipeline::Place> places_;
    std::vector<bool> is_borrowed_;
};

}  // namespace

void run_in_place(const Pipeline& pipeline) {
    const Context& context = context_of(pipeline.device, pipeline.operation);
    // Chunks only bound the work's own arrays. Whole pages of rows keep the alignment that the first one has.
    std::uint64_t step =
        std::max<std::uint64_t>(context.tuning()[settings::pipeline_chunks.most] / pipeline.row_bytes, 1);
    if (step > page_size) step -= step % page_size;
    const std::uint64_t head = std::min(head_rows(context, pipeline), step);
    for (std::uint64_t first = 0; first < pipeline.rows;) {
        const std::uint64_t count = std::min(first < head ? head : step, pipeline.rows - first);
        Chunk(pipeline, first, count).run();
        first += count;
    }
}

}  // namespace clave::detail
