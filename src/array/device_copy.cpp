// Copying a view's items to another device.

#include <clave/any_array.hpp>

#include "array/storage.hpp"
#include "runtime/settings.hpp"
#include "runtime/transfer.hpp"

#include <algorithm>
#include <memory>

namespace clave {
namespace detail {
namespace {

constexpr std::string_view copy_operation = "to";

/// The host holds one piece at a time. A piece is several of a ring's chunks, which then overlap.
void copy_in_pieces(Context& from, cl_mem source, ByteRange range, Context& to, cl_mem target) {
    const std::uint64_t most =
        std::min(4 * settings::transfer_chunks.size_for(from.tuning(), range.size()), range.size());
    const auto piece = std::make_unique_for_overwrite<std::byte[]>(most);
    for (std::uint64_t done = 0; done < range.size(); done += most) {
        const std::uint64_t end = std::min(done + most, range.size());
        from.queue().catch_up("before download");
        download(from, source, {range.begin + done, range.begin + end}, piece.get());
        to.queue().catch_up("before upload");
        upload(to, target, {done, end}, piece.get());
    }
}

/// Both are contiguous and have items, and the target is a whole new array.
void copy_between_devices(const AnyView& source, const AnyView& target) {
    Storage& from = storage_of(source, copy_operation);
    Storage& to = storage_of(target, copy_operation);
    cl_mem source_buffer = from.buffer(copy_operation, Use::read);
    cl_mem target_buffer = to.buffer(copy_operation, Use::write);
    if (from.context().handle() == to.context().handle()) {
        // The first wait reports what failed in the source's making. The second frees its queue to change it.
        source.device().finish();
        to.context().queue().copy(source_buffer, byte_range(source), target_buffer, 0);
        target.device().finish();
    } else if (from.context().info().unified_memory) {
        const AnyMapping items = source.map_read();
        target.copy_from({static_cast<const std::byte*>(items.data()), items.size_bytes()});
    } else if (to.context().info().unified_memory) {
        const AnyMapping items = target.map_write();
        source.copy_to({static_cast<std::byte*>(items.data()), items.size_bytes()});
    } else {
        copy_in_pieces(from.context(), source_buffer, byte_range(source), to.context(), target_buffer);
    }
}

}  // namespace
}  // namespace detail

AnyArray AnyView::to(const Device& target) const {
    detail::context_of(target, detail::copy_operation);
    if (target == device()) return clone();
    if (size() == 0) return AnyArray::uninitialized(target, dtype_, shape());
    detail::Recording::forbid("copying an array to another device");
    const bool is_part = is_pending() && storage_->is_larger_than(*this);
    const AnyView dense = is_contiguous() && !is_part ? *this : clone().view();
    AnyArray copy = AnyArray::uninitialized(target, dtype_, shape());
    detail::copy_between_devices(dense, copy);
    return copy;
}

}  // namespace clave
