// An array's ownership and growth.

#include <clave/any_array.hpp>

#include "array/storage.hpp"
#include "core/fail.hpp"
#include "core/math.hpp"
#include "types/types.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace clave {

using detail::dense_layout;
using detail::Storage;
using detail::storage_of;

AnyArray::AnyArray(DType dtype) { whole_.dtype_ = dtype; }

AnyArray::AnyArray(const Device& device, DType dtype) : AnyArray(uninitialized(device, dtype, 0)) {}

AnyArray AnyArray::uninitialized(const Device& device, DType dtype, const Shape& shape) {
    detail::Context& context = detail::context_of(device, "creating an array");
    const std::uint64_t bytes = context.pool().checked_size(shape.size(), dtype.size());
    detail::release_orphans();
    AnyArray array(dtype);
    array.whole_.storage_ = Storage::create(device, bytes);
    if (context.checks()) {
        // The pool's sizes are multiples of 8.
        context.queue().fill(array.whole_.storage_->buffer("creating an array", detail::Use::write),
                             {0, detail::round_up(bytes, 8)}, detail::poison_word(dtype, 0));
    }
    array.whole_.layout_ = dense_layout(shape);
    return array;
}

AnyArray::AnyArray(AnyArray&& other) noexcept { *this = std::move(other); }

AnyArray& AnyArray::operator=(AnyArray&& other) noexcept {
    AnyView empty;
    empty.dtype_ = other.dtype();
    other.settled();
    append_limit_ = 0;
    for (const AnyArray* each : {this, &other}) {
        const auto& storage = each->whole_.storage_;
        if (storage && !(detail::Recording::open() != nullptr && detail::StandIn::is_behind(storage)))
            storage->note_rebinding();
    }
    whole_ = std::exchange(other.whole_, std::move(empty));
    return *this;
}

AnyArray::~AnyArray() = default;

std::uint64_t AnyArray::capacity() const noexcept {
    return whole_.storage_ ? whole_.storage_->capacity() / dtype().size() : 0;
}

void AnyArray::reserve(Index count) {
    if (count.value() < 0) detail::fail("reserve: the count {} is negative", count.value());
    const auto wanted = static_cast<std::uint64_t>(count.value());
    if (wanted <= capacity()) return;
    Storage& storage = storage_of(settled(), "reserve");
    storage.require_unmapped("reserve");
    storage.begin_write("reserve");
    storage.reallocate(storage.context().pool().checked_size(wanted, dtype().size()),
                       size() * dtype().size());
}

void AnyArray::shrink_to_fit() {
    if (capacity() == size()) return;
    Storage& storage = storage_of(settled(), "shrink_to_fit");
    storage.require_unmapped("shrink_to_fit");
    storage.begin_write("shrink_to_fit");
    storage.reallocate(size() * dtype().size(), size() * dtype().size());
}

void AnyArray::resize(const Shape& shape) {
    if (settled().storage_) whole_.storage_->note_rebinding();
    if (shape.size() != size()) {
        const std::uint64_t kept = std::min(size(), shape.size());
        const auto viewed = whole_.storage_.use_count() > 1 ? whole_.storage_ : nullptr;
        prepare_size_change("resize", kept, shape.size());
        Storage& storage = *whole_.storage_;
        try {
            if (shape.size() > kept) {
                storage.context().queue().zero(storage.buffer("resize", detail::Use::write),
                                               {kept * dtype().size(), shape.size() * dtype().size()});
            }
        } catch (...) {
            if (viewed) whole_.storage_ = viewed;  // so that the views still show the array
            throw;
        }
    }
    whole_.layout_ = dense_layout(shape);
}

void AnyArray::clear() { resize(0); }

/// Leaves the array as the only holder of storage for `needed` items, with its first `kept` in place.
void AnyArray::prepare_size_change(const char* operation, std::uint64_t kept, std::uint64_t needed) {
    Storage& storage = storage_of(settled(), operation);
    storage.require_unmapped(operation);
    storage.note_rebinding();
    detail::Context& context = storage.context();
    const std::uint64_t bytes = context.pool().checked_size(needed, dtype().size());
    const std::uint64_t kept_bytes = kept * dtype().size();

    if (whole_.storage_.use_count() > 1) {
        auto own = Storage::create(storage.device(), bytes);
        context.queue().copy(storage.buffer(operation, detail::Use::read), {0, kept_bytes},
                             own->buffer(operation, detail::Use::write), 0);
        whole_.storage_ = std::move(own);
    } else {
        storage.begin_write(operation);
        needed > kept ? storage.grow(bytes, kept_bytes) : storage.truncate(kept_bytes);
    }
}

void AnyArray::begin_appending() {
    if (shape().rank() != 1) {
        detail::fail("push_back: the array has shape {}, and only one of rank 1 can grow by an item",
                     shape());
    }
    const std::size_t item_size = dtype().size();
    prepare_size_change("push_back", size(), size());
    const std::span<std::byte> room = whole_.storage_->begin_appending(size() * item_size, item_size);
    appended_ = room.data();
    first_appended_ = size();
    append_limit_ = size() + room.size() / item_size;
}

const AnyView& AnyArray::settled() const {
    if (append_limit_ != 0) {
        whole_.storage_->end_appending(size() * dtype().size());
        append_limit_ = 0;
    }
    return whole_;
}

void AnyArray::push_back(const void* item) { std::memcpy(append(dtype().size()), item, dtype().size()); }

}  // namespace clave
