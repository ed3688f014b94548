#include "runtime/ring.hpp"

#include "runtime/context.hpp"
#include "runtime/trace/span.hpp"

#include <algorithm>
#include <bit>

namespace clave::detail {

Ring::~Ring() {
    if (!driver_is_alive() || is_exiting()) return;
    for (const Slot& slot : slots_) {
        cl_event upload = slot.busy.get();
        if (upload != nullptr) clWaitForEvents(1, &upload);  // the watchlist reports a failure
    }
}

Queue& Ring::upward() { return side_queue(upward_, "uploads"); }

Queue& Ring::downward() { return side_queue(downward_, "downloads"); }

Queue& Ring::side_queue(std::optional<Queue>& queue, std::string_view role) {
    if (queue) return *queue;
    return queue.emplace(context_.pool(), context_.handle(), context_.device(),
                         tracing() ? CL_QUEUE_PROFILING_ENABLE : 0, role);
}

void Ring::follow_tracing() {
    const bool wanted = tracing();
    for (std::optional<Queue>* queue : {&upward_, &downward_}) {
        if (*queue && (*queue)->keeps_times() != wanted) queue->reset();
    }
}

cl_mem Ring::flags() {
    if (flags_) return flags_.get();
    std::array<cl_ulong, flag_words> zeros{};
    flags_ = context_.pool().create("allocate", sizeof zeros, [&](cl_int& status) {
        return clCreateBuffer(context_.handle(), CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof zeros,
                              zeros.data(), &status);
    });
    return flags_.get();
}

std::byte* Ring::flags_copy() {
    if (!flags_copy_) flags_copy_.emplace(context_, flag_words * sizeof(cl_ulong));
    return flags_copy_->data();
}

Ring::Slot& Ring::settle(Slot& slot) {
    if (const EventHandle busy = std::move(slot.busy)) context_.queue().wait(busy.get(), "chunk");
    return slot;
}

Ring::Slot& Ring::reclaim(Slot& slot, std::uint64_t bytes) {
    slot.copies.wait();
    if (const EventHandle upload = std::move(slot.busy))
        context_.queue().wait_for_watched(upload.get(), "chunk");
    // Pinning is slow, so a program that only moves a little pins only a little.
    if (bytes > (slot.pinned_ ? slot.pinned_->size() : 0)) {
        const std::uint64_t roomy = std::max<std::uint64_t>(std::bit_ceil(bytes), 64 << 10);
        slot.pinned_.emplace(context_, std::max(bytes, std::min(roomy, context_.info().max_allocation)));
    }
    return slot;
}

void Ring::abandon() noexcept {
    if (!driver_is_alive()) return;
    if (upward_) upward_->drain();
    context_.queue().drain();
    if (downward_) downward_->drain();
    for (Slot& slot : slots_) {
        slot.copies.wait();
        slot.busy.reset();
    }
}

void Rings::GiveBack::operator()(Ring* ring) const noexcept {
    std::unique_ptr<Ring> owner(ring);
    const std::scoped_lock lock(rings->mutex_);
    const auto place = std::find(rings->idle_.begin(), rings->idle_.end(), nullptr);
    if (place != rings->idle_.end()) *place = std::move(owner);
}

Rings::Lease Rings::lease() {
    require_driver();
    const std::scoped_lock lock(mutex_);
    for (std::unique_ptr<Ring>& ring : idle_) {
        if (!ring) continue;
        ring->follow_tracing();
        return {ring.release(), {this}};
    }
    return {std::make_unique<Ring>(context_).release(), {this}};
}

void Rings::trim() {
    decltype(idle_) freed;  // which may wait, and so outlasts the lock
    const std::scoped_lock lock(mutex_);
    freed.swap(idle_);
}

}  // namespace clave::detail
