#include "split/chunks.hpp"

#include "core/math.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

/// A copy must not outlive its host memory, also when an error ends the work.
void await_quietly(const Event& copy) noexcept {
    try {
        copy.wait();
    } catch (const std::exception&) {
        return;  // a device that has failed copies nothing more
    }
}

}  // namespace

ChunkReader::ChunkReader(const Device& device, const NpyFile& file, const Shape& shape, RowRange rows,
                         std::uint64_t step, std::uint64_t slots)
    : file_(file),
      shape_(shape),
      rows_(rows),
      step_(step),
      chunks_(divide_up(rows.size(), step)),
      slots_(std::min(slots, chunks_)) {
    const DType dtype = file.header().dtype;
    const std::uint64_t items = rows_in(0).size() * (shape.size() / shape[0]);
    const bool in_place = device.info().unified_memory;
    for (std::size_t i = 0; i < slots_.size(); ++i) {
        // The queue is in order, so behind a bus one array serves every slot.
        slots_[i].items =
            in_place || i == 0 ? AnyArray::uninitialized(device, dtype, items) : slots_[0].items;
        if (!in_place) slots_[i].pinned = HostArray<std::byte>(device, items * dtype.size());
        start(i);
    }
}

ChunkReader::~ChunkReader() { await_quietly(sent_); }

RowRange ChunkReader::rows_in(std::uint64_t chunk) const {
    return {rows_.first + chunk * step_, std::min(rows_.first + (chunk + 1) * step_, rows_.last)};
}

AnyView ChunkReader::items_of(std::uint64_t chunk) const {
    return slots_[chunk % slots_.size()].items.slice(0, rows_in(chunk).size() * (shape_.size() / shape_[0]));
}

void ChunkReader::start(std::uint64_t chunk) {
    if (chunk >= chunks_) return;
    Slot& slot = slots_[chunk % slots_.size()];
    const AnyView items = items_of(chunk);
    slot.pinned.empty() ? void(slot.mapping = items.map_write()) : sent_.wait();
    void* const host = slot.pinned.empty() ? slot.mapping.data() : slot.pinned.data();
    const std::span bytes(static_cast<char*>(host), items.size() * items.dtype().size());
    slot.reading.start([&file = file_, shape = shape_, rows = rows_in(chunk), bytes] {
        file.read_rows(shape, rows, bytes);
    });
}

AnyView ChunkReader::next() {
    if (taken_ > 0) start(taken_ - 1 + slots_.size());
    const std::uint64_t chunk = taken_++;
    Slot& slot = slots_[chunk % slots_.size()];
    slot.reading.wait();
    slot.mapping = {};
    const AnyView items = items_of(chunk);
    if (!slot.pinned.empty())
        sent_ = items.copy_from_async({slot.pinned.data(), items.size() * items.dtype().size()});
    return file_.arrange(items, shape_, rows_in(chunk));
}

void ChunkWriter::write(const AnyView& chunk) {
    const std::size_t size = chunk.size() * chunk.dtype().size();
    HostArray<std::byte>& pinned = pinned_[count_++ % buffers];
    if (pinned.empty()) pinned = HostArray<std::byte>(chunk.device(), size);
    const Event arrived = chunk.copy_to_async({pinned.data(), size});
    try {
        writing_.start([this, arrived, data = pinned.data(), size] {
            arrived.wait();
            file_.write({reinterpret_cast<const char*>(data), size});
        });
    } catch (...) {
        await_quietly(arrived);
        throw;
    }
}

}  // namespace clave::detail
