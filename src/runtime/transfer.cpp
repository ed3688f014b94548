#include "runtime/transfer.hpp"

#include "core/math.hpp"
#include "runtime/context.hpp"
#include "runtime/recording.hpp"
#include "runtime/settings.hpp"
#include "runtime/trace/span.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

/// A range cut into chunks.
struct Chunks {
    Chunks(const Context& context, ByteRange range)
        : whole(range),
          size(std::min(settings::transfer_chunks.size_for(context.tuning(), range.size()), range.size())) {}

    std::uint64_t count() const { return divide_up(whole.size(), size); }
    ByteRange operator[](std::uint64_t chunk) const {
        return {whole.begin + chunk * size, std::min(whole.begin + (chunk + 1) * size, whole.end)};
    }

    ByteRange whole;
    std::uint64_t size;
};

/// In shared memory there is no bus to feed, but a driver would copy on one core.
void copy_mapped(Context& context, cl_mem buffer, ByteRange range, void* to, const void* from) {
    const std::string_view name = to == nullptr ? "upload" : "download";
    context.queue().trace_wait(name);
    const Span span(WorkKind::transfer, name, range.size());
    span.moves_bytes();
    const auto unmap = [&](void* mapped) { context.queue().unmap(buffer, mapped); };
    const std::unique_ptr<void, decltype(unmap)> mapped(context.queue().map(buffer, range, to == nullptr),
                                                        unmap);
    const Tuning& tuning = context.tuning();
    HostCopies().start(to != nullptr ? to : mapped.get(), to != nullptr ? mapped.get() : from, range.size(),
                       tuning[settings::copy_threads], range.size() >= tuning[settings::bypass_from_bytes]);
}

void upload_staged(Context& context, cl_mem buffer, ByteRange range, const void* host) {
    const Span span(WorkKind::transfer, "upload", range.size());
    const Chunks chunks(context, range);
    const auto fill = [&](std::uint64_t chunk, Ring::Slot& slot) {
        slot.copies.start(slot.memory(), static_cast<const std::byte*>(host) + chunk * chunks.size,
                          chunks[chunk].size(), context.tuning()[settings::copy_threads], false);
    };
    const auto send = [&](std::uint64_t chunk, Ring::Slot& slot) {
        context.queue().start_write(buffer, chunks[chunk], slot.memory(), &slot.busy);
        context.queue().watchlist().add_copy(slot.busy.get());
    };
    context.rings().lease()->run(chunks.count(), chunks.size, fill, send, nullptr);
}

void download_staged(Context& context, cl_mem buffer, ByteRange range, void* host) {
    const Tuning& tuning = context.tuning();
    const Chunks chunks(context, range);
    const Rings::Lease ring = context.rings().lease();
    context.queue().finish();
    const Span span(WorkKind::transfer, "download", range.size());
    const auto send = [&](std::uint64_t chunk, Ring::Slot& slot) {
        if (chunks.count() == 1)
            return ring->downward().read(buffer, range, slot.memory());  // spares the event
        ring->downward().start_read(buffer, chunks[chunk], slot.memory(), &slot.busy);
    };
    const auto drain = [&](std::uint64_t chunk, Ring::Slot& slot) {
        slot.copies.start(static_cast<std::byte*>(host) + chunk * chunks.size, slot.memory(),
                          chunks[chunk].size(), tuning[settings::copy_threads],
                          range.size() >= tuning[settings::bypass_from_bytes]);
    };
    ring->run(
        chunks.count(), chunks.size, [](std::uint64_t, Ring::Slot&) {}, send, drain);
}

}  // namespace

void upload(Context& context, cl_mem buffer, ByteRange range, const void* host) {
    const Tuning& tuning = context.tuning();
    Queue& queue = context.queue();
    if (range.size() == 0) return;
    if (Recording* recording = Recording::current()) {
        {
            const Recording::Pause pause(*recording);
            upload(context, buffer, range, host);
        }
        return recording->uploaded(buffer, range);
    }
    // At exit nothing may be left in the queue.
    if (range.size() < tuning[settings::upload_from_bytes] || is_exiting())
        return queue.write(buffer, range, host);
    if (context.info().unified_memory) return copy_mapped(context, buffer, range, nullptr, host);
    if (context.pinned().contains(host, range.size())) return queue.write(buffer, range, host);

    const StepwiseWrite stepwise;
    try {
        upload_staged(context, buffer, range, host);
    } catch (const OutOfMemory&) {
        queue.write(buffer, range, host);  // pinned chunks only make it faster
    }
}

void download(Context& context, cl_mem buffer, ByteRange range, void* host) {
    const Tuning& tuning = context.tuning();
    Queue& queue = context.queue();
    if (range.size() == 0) return;
    Recording::forbid("reading an array's items on the host");
    if (range.size() < tuning[settings::download_from_bytes] || is_exiting())
        return queue.read(buffer, range, host);
    if (context.info().unified_memory) return copy_mapped(context, buffer, range, host, nullptr);
    if (context.pinned().contains(host, range.size())) return queue.read(buffer, range, host);
    try {
        download_staged(context, buffer, range, host);
    } catch (const OutOfMemory&) {
        queue.read(buffer, range, host);
    }
}

}  // namespace clave::detail
