#pragma once

#include <clave/any_view.hpp>

#include "core/layout.hpp"
#include "graph/node.hpp"
#include "runtime/context.hpp"
#include "runtime/recording.hpp"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

namespace clave::detail {

enum class Use : std::uint8_t { read, write };

/// The device memory behind an array and its views, with its appended items and its open mappings.
///
/// It has two reference counts. Arrays and views share the pointer that `create` returns, so its `use_count`
/// tells whether a view exists. Expressions and mappings only keep it alive, through `shared_from_this()`.
class Storage : public GraphStorage, public std::enable_shared_from_this<Storage> {
public:
    static std::shared_ptr<Storage> create(const Device& device, std::uint64_t bytes);
    static std::shared_ptr<Storage> create(const Device& device, Buffer buffer, std::uint64_t bytes);
    /// With no buffer until it is given the items of a node, which has no other home. This needs the graph's
    /// lock.
    static std::shared_ptr<Storage> create(const NodePtr& node);
    /// The same for a node that has stood for an array so far. If the node owns a storage, it gives that.
    static std::shared_ptr<Storage> create_late(const NodePtr& node);
    /// A new pointer for the views of a storage that has none.
    static std::shared_ptr<Storage> for_views(std::shared_ptr<Storage> owner);
    Storage(const Device& device, Buffer buffer, std::uint64_t bytes);
    Storage(const Storage&) = delete;
    Storage& operator=(const Storage&) = delete;
    ~Storage();

    const Device& device() const { return device_; }
    Context& context() const { return context_; }
    std::uint64_t capacity() const { return capacity_; }

    /// The buffer, with every appended item in it. Throws if a mapping conflicts with the use.
    cl_mem buffer(std::string_view operation, Use use);
    /// The same for a command that writes all of a range, and reads the storage only through `buffer`.
    cl_mem buffer_to_fill(std::string_view operation, ByteRange range);
    void require_unmapped(std::string_view operation, Use use = Use::write);
    /// The same buffer, for code outside Clave.
    cl_mem share(std::string_view operation, Use use);
    bool holds(cl_mem memory);

    bool is_pending() const { return is_pending_; }
    /// Queues the work for pending items.
    void store_pending(std::string_view operation) {
        if (is_pending_) store_now(operation);
    }
    /// Whether a view leaves out some of its items.
    bool is_larger_than(const AnyView& view) const {
        return view.size() <= (capacity_ - 1) / view.dtype().size();
    }

    /// Comes before every write, and sees to it that the write changes no expression that was built earlier.
    void begin_write(std::string_view operation, ByteRange range = every_byte);
    void count_write() { writes.store(writes + 1, std::memory_order_relaxed); }
    /// Whether an expression or a running schedule may read it.
    bool is_read() const { return readers.count() != 0 || running_reads_ != 0; }
    /// This needs the graph's lock.
    void count_running_reads(int change) {
        running_reads_.store(running_reads_ + change, std::memory_order_release);
    }

    /// Keeps it on its buffer, which other queues use.
    void pin_buffer() { is_pinned_ = true; }
    bool may_exchange_buffer() const;
    /// Takes the buffer of a new storage of the same capacity, and is no longer pending. This needs the
    /// graph's lock.
    void exchange_buffers(Storage& other);

    bool was_made_in(const Recording& recording) const { return maker_ == recording.id; }
    /// An array has taken it, left it, or changed its shape. A tape that captured it is then out of date.
    void note_rebinding() { rebound_at_.store(Recording::latest(), std::memory_order_relaxed); }
    bool was_rebound_since(std::uint64_t recording) const { return rebound_at_ >= recording; }

    /// Has `load` put the first `bytes` into the buffer before its next use, unless they are all replaced
    /// first.
    void defer_load(std::uint64_t bytes, std::function<void(cl_mem)> load);
    /// Forgets that load, if its bytes lie within the range.
    void drop_load(ByteRange replaced);
    /// Whether the buffer is all there is to it: no load, no appended item and no mapping.
    bool is_plain() const { return plain_; }

    /// Moves the first `kept` bytes to a buffer of `bytes`, or of `least` if memory is short.
    void reallocate(std::uint64_t bytes, std::uint64_t kept, std::uint64_t least = UINT64_MAX);
    /// Makes the buffer hold `bytes`. It doubles, so that a loop of small steps takes linear time.
    void grow(std::uint64_t bytes, std::uint64_t kept);
    /// Moves the one range that is in use from a buffer around host memory to a buffer of the pool. If that
    /// fails, the items are lost, and every later use is refused.
    void leave_host_memory(ByteRange used);
    /// Forgets appended items past the first `kept` bytes.
    void truncate(std::uint64_t kept);

    /// Host memory for one or more items after the `used` bytes.
    std::span<std::byte> begin_appending(std::uint64_t used, std::size_t item_size);
    /// Says how many bytes are used now. Saying it again changes nothing.
    void end_appending(std::uint64_t used);

    /// Host memory for a range; it is unmapped when the pointer dies.
    std::shared_ptr<void> map(std::string_view operation, ByteRange range, Use use);

private:
    struct Free {
        void operator()(std::byte* bytes) const { std::free(bytes); }
    };
    /// Appended items, bound for `offset` in the buffer.
    struct Tail {
        std::unique_ptr<std::byte, Free> bytes;
        std::uint64_t offset = 0;
        std::size_t size = 0;
    };
    struct Load {
        bool lies_within(ByteRange range) const { return range.begin == 0 && range.end >= bytes; }

        std::function<void(cl_mem)> run;
        std::uint64_t bytes = 0;
    };
    struct Mapped {
        ByteRange range;
        Use use;
        friend bool operator==(const Mapped&, const Mapped&) = default;
    };

    void store_now(std::string_view operation);
    void note_last_view_gone();
    void note_viewed_again();
    void move_to(std::uint64_t bytes, std::uint64_t kept, std::uint64_t least);
    void require_no_mapping(std::string_view operation, Use use) const;
    void require_items(std::string_view operation) const;
    /// Runs a deferred load, and sends the appended items.
    void bring_up_to_date();
    /// `copy` is null for a mapping of the driver's.
    void unmap(const Mapped& mapped, void* host, const std::shared_ptr<void>& copy) noexcept;
    void update_plain() { plain_ = !load_.run && !tail_.bytes && mapped_.empty() && !lost_; }

    Device device_;
    Context& context_;
    Buffer buffer_;
    std::atomic<std::uint64_t> capacity_;  ///< ahead of the buffer's size while appended items wait
    std::atomic<bool> is_pending_{false};
    std::atomic<int> running_reads_{0};
    std::uint64_t orphan_bytes_ = 0;  ///< what it counts for since its last view has gone
    std::uint64_t maker_ = 0;         ///< the id of a recording
    std::atomic<std::uint64_t> rebound_at_{Recording::latest()};
    bool is_pinned_ = false;
    std::atomic<bool> plain_{true};  ///< the buffer is usable without the lock
    std::mutex mutex_;
    Load load_;
    Tail tail_;
    std::vector<Mapped> mapped_;
    bool lost_ = false;
};

/// The deleter of a pointer that a traced function gets for an array of its caller's.
struct StandIn {
    static bool is_behind(const std::shared_ptr<Storage>& storage) {
        return std::get_deleter<StandIn>(storage) != nullptr;
    }
    static std::shared_ptr<Storage> of(Storage& storage) {
        return {&storage, StandIn{storage.shared_from_this()}};
    }
    void operator()(Storage* /*same*/) { owner.reset(); }

    std::shared_ptr<Storage> owner;
};

/// Comes before any use of a view.
inline void note_view(const AnyView& view) {
    if (Recording* recording = Recording::current()) recording->meet(view);
}

/// Runs small expressions that alone keep large arrays alive, as `total = total + fresh` would.
void release_orphans();

/// A view's storage, with pending items stored; refuses a view that has none.
Storage& storage_of(const AnyView& view, std::string_view operation);

/// A view's storage as it is; also refuses a read-only view.
Storage& writable_storage_of(const AnyView& view, std::string_view operation);

/// The same, ready for a write to the view. From here on no older expression reads its items, so an operation
/// calls this before it reads its operands, and then has no overlap to fear.
Storage& begin_write(const AnyView& view, std::string_view operation);

/// These refuse what `at` and `item` cannot give.
std::int64_t checked_position(const Shape& shape, Index index, std::string_view operation);
void require_one_item(const Shape& shape);

/// The smallest range of its storage that holds a view.
ByteRange byte_range(const AnyView& view);

/// The buffer for a command that writes every item of a view. Its old items are loaded only if they are also
/// read.
cl_mem buffer_to_fill(const AnyView& view, std::string_view operation);

/// Follows a command that took `buffer_to_fill` outside a schedule, and drops the load that it replaced.
void finish_fill(const AnyView& view);

/// Whether two views may share an item.
bool may_overlap(const AnyView& a, const AnyView& b);

/// The same for rank-1 views, but exact for interleaved ones, such as two columns of a table.
bool share_items(const AnyView& a, const AnyView& b);

AnyView with_layout(AnyView view, const Layout& layout);

/// A writable view of a storage.
AnyView make_view(std::shared_ptr<Storage> storage, DType dtype, const Layout& layout);

}  // namespace clave::detail
