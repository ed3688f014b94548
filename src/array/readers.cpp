#include "array/readers.hpp"

#include <algorithm>
#include <span>

namespace clave::detail {

std::shared_ptr<const std::atomic<bool>> Readers::add(ByteRange range) {
    const std::scoped_lock lock(mutex_);
    // Sharing a recent flag spares a loop its allocation, and lets a kernel read a repeated input once.
    for (const Reader& reader : std::span(readers_).last(std::min<std::size_t>(readers_.size(), 8))) {
        if (reader.range == range) return reader.stale;
    }
    if (readers_.size() == readers_.capacity()) {
        std::erase_if(readers_, [](const Reader& reader) { return reader.stale.use_count() == 1; });
        readers_.reserve(2 * readers_.size() + 8);
    }
    readers_.push_back({range, std::make_shared<std::atomic<bool>>(false)});
    has_readers_.store(true, std::memory_order_release);
    return readers_.back().stale;
}

void Readers::invalidate(ByteRange written) {
    if (!has_readers_.load(std::memory_order_acquire)) return;
    const std::scoped_lock lock(mutex_);
    std::erase_if(readers_, [&](const Reader& reader) {
        if (reader.range.overlaps(written)) *reader.stale = true;
        return *reader.stale || reader.stale.use_count() == 1;
    });
    has_readers_.store(!readers_.empty(), std::memory_order_release);
}

}  // namespace clave::detail
