// Reading and writing a view's items from the host.

#include <clave/any_expr.hpp>

#include "array/storage.hpp"
#include "core/access.hpp"
#include "core/fail.hpp"
#include "runtime/transfer.hpp"

namespace clave {
namespace {

using detail::ByteRange;
using detail::fail;
using detail::Storage;
using detail::Use;

ByteRange item_range(const AnyView& view, Index index, std::string_view operation) {
    const std::int64_t position = detail::checked_position(view.shape(), index, operation);
    const auto place = static_cast<std::uint64_t>(detail::locate(detail::Access::layout(view), position));
    return {place * view.dtype().size(), (place + 1) * view.dtype().size()};
}

void require_host_size(const AnyView& view, std::size_t bytes, std::string_view operation) {
    const std::size_t item_size = view.dtype().size();
    if (bytes == view.size() * item_size) return;
    fail("{}: shape {} has {} items of {}, but the host memory has {}", operation, view.shape(), view.size(),
         view.dtype(),
         bytes % item_size == 0 ? std::to_string(bytes / item_size) : fmt::format("{} bytes", bytes));
}

void read(const AnyView& view, ByteRange range, void* host, std::string_view operation) {
    Storage& storage = detail::storage_of(view, operation);
    storage.context().queue().catch_up("before download");
    download(storage.context(), storage.buffer(operation, Use::read), range, host);
}

void write(const AnyView& view, ByteRange range, const void* host, std::string_view operation) {
    Storage& storage = detail::writable_storage_of(view, operation);
    storage.begin_write(operation, range);
    storage.context().queue().catch_up("before upload");
    upload(storage.context(), storage.buffer_to_fill(operation, range), range, host);
    storage.drop_load(range);
}

/// Only a HostArray's memory is certain to outlast a copy that nobody waits for.
void require_pinned(Storage& storage, const void* host, std::size_t bytes, std::string_view operation) {
    detail::require_compiler();  // at exit nothing may be left in the queue
    if (storage.context().pinned().contains(host, bytes)) return;
    fail(
        "{}: the host memory does not lie within a HostArray of this device, so the copy could outlive it; "
        "use one, or the call without _async",
        operation);
}

/// Starts a copy of pinned memory. The caller waits on a marker, which need not show that the copy failed.
void start_watched(detail::Context& context, const void* host, auto start) {
    detail::EventHandle done;
    try {
        start(context.queue(), &done);
    } catch (...) {
        context.pinned().note_copy(host);  // it may have been queued
        throw;
    }
    context.pinned().note_copy(host);
    context.queue().watchlist().add_copy(done.get());
}

}  // namespace

std::int64_t detail::checked_position(const Shape& shape, Index index, std::string_view operation) {
    if (static_cast<std::uint64_t>(index.value()) >= shape.size())
        fail("{}: index {} is out of range for {} items", operation, index.value(), shape.size());
    return index.value();
}

void detail::require_one_item(const Shape& shape) {
    if (shape.size() != 1) fail("item: shape {} has {} items, not one; use at(index)", shape, shape.size());
}

void AnyView::get(Index index, void* item) const {
    if (is_pending() && (size() > 1 || storage_->is_larger_than(*this)))
        return AnyExpr(*this).get(index, item);
    read(*this, item_range(*this, index, "at"), item, "at");
}

void AnyView::set(Index index, const void* item) const {
    write(*this, item_range(*this, index, "set"), item, "set");
}

void AnyView::item(void* item) const {
    detail::require_one_item(shape());
    get(0, item);
}

void AnyView::copy_to(std::span<std::byte> host) const {
    require_host_size(*this, host.size(), "copy_to");
    if (host.empty()) return;
    const bool is_part = is_pending() && storage_->is_larger_than(*this);
    const AnyView dense = is_contiguous() && !is_part ? *this : clone().view();
    read(dense, detail::byte_range(dense), host.data(), "copy_to");
}

void AnyView::copy_from(std::span<const std::byte> host) const {
    require_host_size(*this, host.size(), "copy_from");
    if (host.empty()) return;
    const AnyView dense = is_contiguous() ? *this : AnyArray::uninitialized(device(), dtype_, shape()).view();
    write(dense, detail::byte_range(dense), host.data(), "copy_from");
    if (!is_contiguous()) assign(dense);
}

Event AnyView::copy_to_async(std::span<std::byte> host) const {
    constexpr std::string_view operation = "copy_to_async";
    require_host_size(*this, host.size(), operation);
    if (host.empty()) return storage_ ? device().mark() : Event();
    require_pinned(detail::storage_of(*this, operation), host.data(), host.size(), operation);
    const AnyView dense = is_contiguous() ? *this : clone().view();
    start_watched(storage_->context(), host.data(), [&](detail::Queue& queue, detail::EventHandle* done) {
        queue.start_read(dense.storage_->buffer(operation, Use::read), detail::byte_range(dense), host.data(),
                         done);
    });
    return device().mark();
}

Event AnyView::copy_from_async(std::span<const std::byte> host) const {
    constexpr std::string_view operation = "copy_from_async";
    require_host_size(*this, host.size(), operation);
    if (host.empty()) return storage_ ? device().mark() : Event();
    require_pinned(detail::begin_write(*this, operation), host.data(), host.size(), operation);
    storage_->require_unmapped(operation);
    const AnyView dense = is_contiguous() ? *this : AnyArray::uninitialized(device(), dtype_, shape()).view();
    start_watched(storage_->context(), host.data(), [&](detail::Queue& queue, detail::EventHandle* done) {
        queue.start_write(detail::buffer_to_fill(dense, operation), detail::byte_range(dense), host.data(),
                          done);
    });
    is_contiguous() ? detail::finish_fill(*this) : assign(dense);
    return device().mark();
}

AnyMapping AnyView::map_read() const { return map(false); }

AnyMapping AnyView::map_write() const { return map(true); }

AnyMapping AnyView::map(bool write) const {
    const std::string_view operation = write ? "map_write" : "map_read";
    if (!is_contiguous()) {
        fail("{}: the view of shape {} is not contiguous; use copy_to and copy_from, or clone() it",
             operation, shape());
    }
    AnyMapping mapping;
    if (size() == 0) return mapping;
    // While any of it is mapped for writing, none of it can be read for an older expression.
    if (write) detail::writable_storage_of(*this, operation).begin_write(operation);
    Storage& storage = detail::storage_of(*this, operation);
    storage.context().queue().catch_up("before map");
    mapping.memory_ = storage.map(operation, detail::byte_range(*this), write ? Use::write : Use::read);
    mapping.size_ = size() * dtype_.size();
    return mapping;
}

}  // namespace clave
