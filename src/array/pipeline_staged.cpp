// A pipeline over a bus. Each direction has its own queue, and events tie them to the device's.

#include "array/pipeline.hpp"

#include "core/math.hpp"
#include "runtime/detour.hpp"
#include "runtime/settings.hpp"
#include "runtime/transfer.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

/// How a lane travels.
struct Route {
    std::optional<std::uint64_t> staged_at;  ///< in a slot; none for a lane that is pinned
    std::uint64_t first_uploaded = 0;        ///< of its chunks
};

enum class Direction : std::uint8_t { up, down };

class StagedRun {
public:
    explicit StagedRun(const Pipeline& pipeline)
        : pipeline_(pipeline),
          context_(context_of(pipeline.device, pipeline.operation)),
          ring_(context_.rings().lease()),
          total_bytes_(pipeline.rows * pipeline.row_bytes),
          chunk_rows_(std::clamp<std::uint64_t>(
              settings::pipeline_chunks.size_for(context_.tuning(), total_bytes_) / pipeline.row_bytes, 1,
              pipeline.rows)),
          count_(divide_up(pipeline.rows, chunk_rows_)) {
        for (const Pipeline::Lane& lane : pipeline.lanes) {
            Route& route = routes_.emplace_back(Route{std::nullopt, lane.is_read ? 0 : count_});
            if (context_.pinned().contains(lane.data, pipeline.rows * lane.row_bytes)) continue;
            route.staged_at = round_up(slot_bytes_, context_.alignment());
            slot_bytes_ = *route.staged_at + chunk_rows_ * lane.row_bytes;
        }
        for (std::uint64_t slot = 0; slot < std::min(count_, Ring::depth); ++slot) {
            for (const Pipeline::Lane& lane : pipeline.lanes)
                places_.push_back({Storage::create(pipeline.device, chunk_rows_ * lane.row_bytes)});
        }
        for (const Pipeline::Place& place : places_) place.storage->pin_buffer();
    }
    StagedRun(const StagedRun&) = delete;
    StagedRun& operator=(const StagedRun&) = delete;
    /// Work that threw may have kept a chunk, which must not reach for the caller's memory later.
    ~StagedRun() {
        for (const Pipeline::Place& place : places_) place.storage->drop_load(every_byte);
    }

    void run() {
        // Work on the device's own queue may still use these buffers, or fill the caller's pinned memory.
        if (count_ > 1) ring_->upward().follow(context_.queue().mark().get());
        ring_->run(
            count_, slot_bytes_,
            [this](std::uint64_t chunk, Ring::Slot& slot) {
                staged_ = chunk + 1;
                copy(chunk, slot, Direction::up);
            },
            [this](std::uint64_t chunk, Ring::Slot& slot) {
                count_ == 1 ? send_alone(slot) : send(chunk, slot);
            },
            [this](std::uint64_t chunk, Ring::Slot& slot) { copy(chunk, slot, Direction::down); });
    }

private:
    std::uint64_t rows_in(std::uint64_t chunk) const {
        return std::min(chunk_rows_, pipeline_.rows - chunk * chunk_rows_);
    }
    ByteRange range_of(std::size_t lane, std::uint64_t chunk) const {
        return {0, rows_in(chunk) * pipeline_.lanes[lane].row_bytes};
    }
    std::byte* host_of(std::size_t lane, std::uint64_t chunk) const {
        return pipeline_.lanes[lane].data + chunk * chunk_rows_ * pipeline_.lanes[lane].row_bytes;
    }
    std::span<const Pipeline::Place> places_of(std::uint64_t chunk) const {
        return std::span(places_).subspan(chunk % Ring::depth * routes_.size(), routes_.size());
    }
    bool travels(std::size_t lane, std::uint64_t chunk, Direction direction) const {
        return pipeline_.lanes[lane].row_bytes != 0 &&
               (direction == Direction::up ? chunk >= routes_[lane].first_uploaded
                                           : pipeline_.lanes[lane].is_written);
    }

    /// Starts the copies between the caller's memory and a slot.
    void copy(std::uint64_t chunk, Ring::Slot& slot, Direction direction) const {
        const Tuning& tuning = context_.tuning();
        const bool up = direction == Direction::up;
        for (std::size_t i = 0; i < routes_.size(); ++i) {
            const std::optional<std::uint64_t>& at = routes_[i].staged_at;
            if (!at || !travels(i, chunk, direction)) continue;
            std::byte* staged = slot.memory() + *at;
            slot.copies.start(up ? staged : host_of(i, chunk), up ? host_of(i, chunk) : staged,
                              range_of(i, chunk).size(), tuning[settings::copy_threads],
                              total_bytes_ >= tuning[settings::bypass_from_bytes]);
        }
    }

    /// Queues the copies between pinned memory and the device.
    void transfer(Queue& queue, std::uint64_t chunk, Ring::Slot& slot, Direction direction) const {
        for (std::size_t i = 0; i < routes_.size(); ++i) {
            if (!travels(i, chunk, direction)) continue;
            const std::optional<std::uint64_t>& at = routes_[i].staged_at;
            std::byte* host = at ? slot.memory() + *at : host_of(i, chunk);
            cl_mem buffer = places_of(chunk)[i].storage->buffer(pipeline_.operation, Use::write);
            direction == Direction::up ? queue.start_write(buffer, range_of(i, chunk), host)
                                       : queue.start_read(buffer, range_of(i, chunk), host);
        }
    }

    /// An output's old items are uploaded only when the work turns out to need them. From then on they travel
    /// ahead, like an input's.
    void work_on(std::uint64_t chunk) {
        const auto places = places_of(chunk);
        for (std::size_t i = 0; i < routes_.size(); ++i) {
            if (pipeline_.kind != PipedWork::any || chunk >= routes_[i].first_uploaded) continue;
            places[i].storage->defer_load(range_of(i, chunk).size(), [this, i, chunk](cl_mem buffer) {
                upload(context_, buffer, range_of(i, chunk), host_of(i, chunk));
                routes_[i].first_uploaded = std::min(routes_[i].first_uploaded, staged_);
            });
        }
        pipeline_.call(places, chunk * chunk_rows_, rows_in(chunk));
        // An output that the work left alone keeps its items too, and they must precede the event that ends
        // it.
        for (const Pipeline::Place& place : places) {
            place.storage->buffer(pipeline_.operation, Use::read);
            place.storage->begin_write(pipeline_.operation);  // of a later chunk
        }
    }

    void send(std::uint64_t chunk, Ring::Slot& slot) {
        Queue& own = context_.queue();
        transfer(ring_->upward(), chunk, slot, Direction::up);
        own.follow(ring_->upward().mark().get());
        work_on(chunk);
        ring_->downward().follow(own.mark().get());
        transfer(ring_->downward(), chunk, slot, Direction::down);
        slot.busy = ring_->downward().mark();
    }

    /// A single chunk has nothing to overlap with, and is fastest on one queue with no event.
    void send_alone(Ring::Slot& slot) {
        std::optional<Detour> detour;
        if (pipeline_.kind == PipedWork::plain_kernels) detour.emplace(context_, *ring_);
        Queue& queue = detour ? detour->queue() : context_.queue();
        transfer(queue, 0, slot, Direction::up);
        work_on(0);
        transfer(queue, 0, slot, Direction::down);
        detour ? detour->finish() : queue.finish();
    }

    const Pipeline& pipeline_;
    Context& context_;
    Rings::Lease ring_;
    std::uint64_t total_bytes_;
    std::uint64_t chunk_rows_;
    std::uint64_t count_;
    std::uint64_t slot_bytes_ = 0;
    std::uint64_t staged_ = 0;  ///< how many chunks have started on their way up
    std::vector<Route> routes_;
    std::vector<Pipeline::Place> places_;  ///< slot by slot
};

}  // namespace

void run_staged(const Pipeline& pipeline) { StagedRun(pipeline).run(); }

}  // namespace clave::detail
