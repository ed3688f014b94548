#include "array/storage.hpp"

#include "core/access.hpp"
#include "core/fail.hpp"
#include "runtime/transfer.hpp"

#include <algorithm>
#include <new>
#include <numeric>
#include <utility>

namespace clave::detail {
namespace {

[[noreturn]] void fail_mapped(std::string_view operation, Use mapped_for) {
    fail("{}: the array is mapped for {}; let the mapping go out of scope first", operation,
         mapped_for == Use::write ? "writing" : "reading");
}

/// Across a bus a mapping is a copy anyway. The driver's is the faster when repeated on this many bytes, but
/// NVIDIA keeps host memory for each new offset into a buffer. So it maps only whole buffers, padding and
/// all.
constexpr std::uint64_t least_bus_mapping = 256 << 10;

/// Only the driver's mapping brings the owner's memory up to date.
bool mirrors_host_memory(cl_mem buffer) {
    return (query<cl_mem_flags>(clGetMemObjectInfo, buffer, CL_MEM_FLAGS) & CL_MEM_USE_HOST_PTR) != 0;
}

/// Host memory that is aligned for the widest item.
std::shared_ptr<void> allocate_items(std::string_view operation, std::uint64_t bytes) {
    constexpr std::align_val_t alignment{sizeof(cl_double16)};
    void* memory = ::operator new(bytes, alignment, std::nothrow);
    if (memory == nullptr) fail<OutOfMemory>("{}: the host cannot hold {} bytes", operation, bytes);
    return {memory, [](void* same) { ::operator delete(same, alignment); }};
}

}  // namespace

std::shared_ptr<Storage> Storage::create(const Device& device, std::uint64_t bytes) {
    return create(device, context_of(device, "creating an array").pool().allocate(bytes), bytes);
}

std::shared_ptr<Storage> Storage::create(const Device& device, Buffer buffer, std::uint64_t bytes) {
    auto storage =
        for_views(std::allocate_shared<Storage>(Recycler<Storage>(), device, std::move(buffer), bytes));
    if (Recording* recording = Recording::current()) {
        storage->maker_ = recording->id;
        recording->made(storage);
    }
    return storage;
}

std::shared_ptr<Storage> Storage::for_views(std::shared_ptr<Storage> owner) {
    Storage* storage = owner.get();
    return {storage,
            [owner = std::move(owner)](Storage* /*same*/) mutable {
                owner->note_rebinding();
                owner->note_last_view_gone();
                owner.reset();
            },
            Recycler<Storage>()};
}

std::shared_ptr<Storage> Storage::create(const NodePtr& node) {
    // It may be larger than any buffer, and only ever be fused.
    const std::uint64_t item_size = node->dtype.size();
    auto storage =
        create(node->device, Buffer(), std::min(node->shape().size(), UINT64_MAX / item_size) * item_size);
    storage->pending = node;
    if (node->order.is_crossed) storage->origin = {node->shape(), node->order};
    storage->is_pending_ = true;
    node->home = storage->weak_from_this();
    return storage;
}

std::shared_ptr<Storage> Storage::create_late(const NodePtr& node) {
    // To a function that is being traced, the array is as old as its node.
    std::optional<Recording::Pause> pause;
    if (Recording* recording = Recording::current()) pause.emplace(*recording);
    const bool is_stored = std::exchange(node->owns_storage, false);
    auto storage = is_stored ? for_views(std::static_pointer_cast<Storage>(node->storage)) : create(node);
    if (node->order.is_crossed) storage->origin = {node->shape(), node->order};
    storage->rebound_at_ = 0;
    storage->note_viewed_again();
    return storage;
}

bool Storage::may_exchange_buffer() const {
    // A replay leaves every array from outside on its buffer.
    const Recording* recording = Recording::open();
    return plain_ && !is_pinned_ && loans == 0 && buffer_.is_pooled() &&
           (recording == nullptr || (recording == Recording::current() && was_made_in(*recording)));
}

void Storage::exchange_buffers(Storage& other) {
    std::swap(buffer_, other.buffer_);
    if (!pending) return;
    other.capacity_ = 0;
    std::exchange(pending, nullptr)->home.reset();
    is_pending_ = false;
}

Storage::Storage(const Device& device, Buffer buffer, std::uint64_t bytes)
    : device_(device),
      context_(context_of(device, "creating an array")),
      buffer_(std::move(buffer)),
      capacity_(bytes) {}

cl_mem Storage::buffer(std::string_view operation, Use use) {
    store_pending(operation);
    if (!plain_) {
        const std::scoped_lock lock(mutex_);
        require_items(operation);
        require_no_mapping(operation, use);
        bring_up_to_date();
    }
    if (Recording* recording = Recording::current()) recording->use(*this, buffer_.get(), use == Use::write);
    return buffer_.get();
}

cl_mem Storage::buffer_to_fill(std::string_view operation, ByteRange range) {
    {
        const std::scoped_lock lock(mutex_);
        if (load_.run && load_.lies_within(range)) return buffer_.get();
    }
    return buffer(operation, Use::write);
}

void Storage::defer_load(std::uint64_t bytes, std::function<void(cl_mem)> load) {
    const std::scoped_lock lock(mutex_);
    load_ = {std::move(load), bytes};
    update_plain();
}

void Storage::drop_load(ByteRange replaced) {
    const std::scoped_lock lock(mutex_);
    if (load_.lies_within(replaced)) load_ = {};
    update_plain();
}

void Storage::require_unmapped(std::string_view operation, Use use) {
    if (plain_) return;
    const std::scoped_lock lock(mutex_);
    require_no_mapping(operation, use);
}

void Storage::require_no_mapping(std::string_view operation, Use use) const {
    for (const Mapped& mapped : mapped_) {
        if (use == Use::write || mapped.use == Use::write) fail_mapped(operation, mapped.use);
    }
}

cl_mem Storage::share(std::string_view operation, Use use) {
    Recording::forbid("sharing an array with other code");
    cl_mem memory = buffer(operation, use);
    const std::scoped_lock lock(mutex_);
    buffer_.share();
    if (use == Use::write) is_shared_for_good = true;
    return memory;
}

bool Storage::holds(cl_mem memory) {
    const std::scoped_lock lock(mutex_);
    return buffer_.get() == memory;
}

void Storage::reallocate(std::uint64_t bytes, std::uint64_t kept, std::uint64_t least) {
    const std::scoped_lock lock(mutex_);
    move_to(bytes, tail_.bytes ? std::min(kept, tail_.offset) : kept, least);
}

void Storage::move_to(std::uint64_t bytes, std::uint64_t kept, std::uint64_t least) {
    if (const Recording* recording = Recording::current(); recording != nullptr && !was_made_in(*recording))
        Recording::forbid("changing the capacity of an array from outside");
    Buffer moved;
    try {
        moved = context_.pool().allocate(bytes);
    } catch (const OutOfMemory&) {
        if (least >= bytes) throw;
        bytes = least;
        moved = context_.pool().allocate(bytes);
    }
    context_.queue().copy(buffer_.get(), {0, kept}, moved.get(), 0);
    buffer_ = std::move(moved);
    capacity_ = bytes;
}

void Storage::grow(std::uint64_t bytes, std::uint64_t kept) {
    if (bytes > buffer_.size()) {
        reallocate(std::max({bytes, 2 * kept, capacity()}), kept, bytes);
    } else {
        capacity_ = std::max(bytes, capacity());
    }
}

void Storage::leave_host_memory(ByteRange used) {
    const std::scoped_lock lock(mutex_);
    if (!mapped_.empty()) return;  // the caller has been told, and the mapping needs its buffer
    const Buffer borrowed = std::move(buffer_);
    try {
        buffer_ = context_.pool().allocate(used.end);
        context_.queue().copy(borrowed.get(), used, buffer_.get(), used.begin);
    } catch (...) {
        lost_ = true;
        update_plain();
        throw;
    }
}

void Storage::require_items(std::string_view operation) const {
    if (lost_) fail("{}: the view is a chunk of a pipeline that failed, and its items are gone", operation);
}

void Storage::truncate(std::uint64_t kept) {
    const std::scoped_lock lock(mutex_);
    if (kept > tail_.offset) {
        tail_.size = std::min<std::size_t>(tail_.size, kept - tail_.offset);
    } else if (tail_.bytes) {
        tail_.offset = kept;
        tail_.size = 0;
    }
}

std::span<std::byte> Storage::begin_appending(std::uint64_t used, std::size_t item_size) {
    const std::scoped_lock lock(mutex_);
    const std::uint64_t needed = context_.pool().checked_size(used / item_size + 1, item_size);
    std::uint64_t capacity = capacity_;
    if (needed > capacity) capacity = std::clamp(2 * capacity, needed, context_.info().max_allocation);

    const std::uint64_t offset = used - tail_.size;
    const std::size_t room = std::min<std::uint64_t>(2 * tail_.size + 64 * item_size, capacity - offset);
    // realloc can grow a large block without copying it.
    void* grown = std::realloc(tail_.bytes.get(), room);
    if (grown == nullptr) fail<OutOfMemory>("push_back: the host cannot hold {} bytes", room);
    static_cast<void>(tail_.bytes.release());
    tail_.bytes.reset(static_cast<std::byte*>(grown));
    tail_.offset = offset;
    capacity_ = capacity;
    update_plain();
    return std::span(tail_.bytes.get(), room).subspan(tail_.size);
}

void Storage::end_appending(std::uint64_t used) {
    const std::scoped_lock lock(mutex_);
    if (tail_.bytes) tail_.size = used - tail_.offset;
}

void Storage::bring_up_to_date() {
    if (load_.run) {
        load_.run(buffer_.get());
        load_ = {};
        update_plain();
    }
    if (!tail_.bytes) return;
    const ByteRange range{tail_.offset, tail_.offset + tail_.size};
    if (buffer_.size() < capacity_) move_to(capacity_, tail_.offset, range.end);
    upload(context_, buffer_.get(), range, tail_.bytes.get());
    tail_ = {};
    update_plain();
}

std::shared_ptr<void> Storage::map(std::string_view operation, ByteRange range, Use use) {
    if (range.size() == 0) return nullptr;
    const Mapped wanted{range, use};
    std::unique_lock lock(mutex_);
    require_items(operation);
    for (const Mapped& mapped : mapped_) {
        if ((use == Use::write || mapped.use == Use::write) && mapped.range.overlaps(range)) {
            fail_mapped(operation, mapped.use);
        }
    }
    bring_up_to_date();
    const bool has_bus = !context_.info().unified_memory;
    std::shared_ptr<void> copy;
    void* host = nullptr;
    if (!has_bus || mirrors_host_memory(buffer_.get())) {
        host = context_.queue().map(buffer_.get(), range, use == Use::write, has_bus ? range.size() : 0);
    } else if (range.size() == capacity_ && range.size() >= least_bus_mapping && mapped_.empty()) {
        host = context_.queue().map(buffer_.get(), {0, buffer_.size()}, use == Use::write, range.size());
    } else {
        copy = allocate_items(operation, range.size());
        host = copy.get();
        download(context_, buffer_.get(), range, host);
    }
    mapped_.push_back(wanted);
    update_plain();
    lock.unlock();
    return {host,
            [self = shared_from_this(), wanted, copy](void* memory) { self->unmap(wanted, memory, copy); }};
}

void Storage::unmap(const Mapped& mapped, void* host, const std::shared_ptr<void>& copy) noexcept {
    const std::scoped_lock lock(mutex_);
    const bool written = mapped.use == Use::write;
    if (!copy) {
        const bool moves = written && !context_.info().unified_memory;
        context_.queue().unmap(buffer_.get(), host, moves ? mapped.range.size() : 0);
    } else if (written) {
        context_.queue().write_back(buffer_.get(), mapped.range, copy);
    }
    mapped_.erase(std::find(mapped_.begin(), mapped_.end(), mapped));
    update_plain();
}

Storage& storage_of(const AnyView& view, std::string_view operation) {
    if (!Access::storage(view)) context_of(Device(), operation);
    note_view(view);
    Access::storage(view)->store_pending(operation);
    return *Access::storage(view);
}

Storage& writable_storage_of(const AnyView& view, std::string_view operation) {
    if (!view.is_writable())
        fail("{}: the view is read-only and cannot be written; it is a broadcast, or of a const array",
             operation);
    if (!Access::storage(view)) context_of(Device(), operation);
    note_view(view);
    return *Access::storage(view);
}

Storage& begin_write(const AnyView& view, std::string_view operation) {
    Storage& storage = writable_storage_of(view, operation);
    storage.is_pending() || storage.is_read() ? storage.begin_write(operation, byte_range(view))
                                              : storage.count_write();
    return storage;
}

std::uint64_t write_count(const AnyView& view) {
    return Access::storage(view) ? Access::storage(view)->writes.load() : 0;
}

const Layout& layout_of(const AnyView& view) { return Access::layout(view); }

bool shares_storage(const AnyView& a, const AnyView& b) { return Access::storage(a) == Access::storage(b); }

AnyView restrided(const AnyView& view, const Layout& layout) {
    const ByteRange own = byte_range(view);
    const ByteRange wanted = byte_range(layout, view.dtype().size());
    if (layout.shape.size() != 0 &&
        (wanted.begin < own.begin || wanted.end > own.end || wanted.begin > wanted.end))
        fail("a view of shape {} would reach outside its array, of shape {}", layout.shape, view.shape());
    return with_layout(view, layout);
}

ByteRange byte_range(const AnyView& view) { return byte_range(Access::layout(view), view.dtype().size()); }

cl_mem buffer_to_fill(const AnyView& view, std::string_view operation) {
    Storage& storage = storage_of(view, operation);
    return storage.is_plain() || !view.is_contiguous() ? storage.buffer(operation, Use::write)
                                                       : storage.buffer_to_fill(operation, byte_range(view));
}

void finish_fill(const AnyView& view) {
    Storage& storage = *Access::storage(view);
    if (!storage.is_plain() && view.is_contiguous()) storage.drop_load(byte_range(view));
}

bool may_overlap(const AnyView& a, const AnyView& b) {
    return Access::storage(a).get() == Access::storage(b).get() && byte_range(a).overlaps(byte_range(b));
}

bool share_items(const AnyView& a, const AnyView& b) {
    const auto stride = [](const AnyView& view) {
        return view.size() < 2 ? 0
                               : static_cast<std::uint64_t>(std::abs(Access::layout(view).strides[0])) *
                                     view.dtype().size();
    };
    const std::uint64_t period = std::gcd(stride(a), stride(b));
    if (!may_overlap(a, b) || period == 0) return may_overlap(a, b);
    const std::uint64_t gap = (byte_range(b).begin % period + period - byte_range(a).begin % period) % period;
    return gap < a.dtype().size() || period - gap < b.dtype().size();
}

AnyView with_layout(AnyView view, const Layout& layout) {
    Access::layout(view) = layout;
    return view;
}

AnyView make_view(std::shared_ptr<Storage> storage, DType dtype, const Layout& layout) {
    AnyView view;
    Access::storage(view) = std::move(storage);
    Access::dtype(view) = dtype;
    Access::layout(view) = layout;
    return view;
}

}  // namespace clave::detail
