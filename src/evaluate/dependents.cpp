// The one rule of laziness: an expression has the values that its inputs had when it was built. Before a
// write, whatever depends on the old items either runs or keeps them, whichever takes less memory.

#include "evaluate/dependents.hpp"

#include "evaluate/companions.hpp"
#include "evaluate/evaluate.hpp"
#include "evaluate/run.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

double bytes_of(const NodePtr& node) {
    return static_cast<double>(node->shape().size()) * static_cast<double>(node->dtype.size());
}

ByteRange range_of(const NodePtr& leaf) { return byte_range(leaf->layout, leaf->dtype.size()); }

/// The lowest nodes above some leaves that something holds. Once these are stored, nothing needs the leaves.
struct Holders {
    /// The caller holds the lock, and the only reference that it has to a leaf or a root does not count.
    Holders(std::vector<NodePtr> seen, std::span<const NodePtr> roots, std::size_t most_nodes) {
        const std::uint64_t walk = Mark::new_walk();
        for (const NodePtr& leaf : seen) leaf->mark.walk = walk;
        // NOLINTNEXTLINE(modernize-loop-convert): it grows meanwhile
        for (std::size_t i = 0; i < seen.size() && is_complete; ++i) {
            const Node& node = *seen[i];
            is_complete = i < most_nodes && !node.has_deferred;
            if (node.kind != NodeKind::call && node.is_held(1 + std::ranges::count(roots, seen[i]))) {
                nodes.push_back(seen[i]);
                bytes += bytes_of(seen[i]);
                continue;
            }
            for (NodePtr& user : node.users.nodes()) {
                if (std::exchange(user->mark.walk, walk) != walk) seen.push_back(std::move(user));
            }
        }
    }

    bool empty() const { return nodes.empty() && is_complete; }

    std::vector<NodePtr> nodes;
    double bytes = 0;
    bool is_complete = true;  ///< they are all here, and all can run
};

std::vector<NodePtr> readers_of(const Storage& storage, ByteRange range, std::uint64_t built_before) {
    std::vector<NodePtr> leaves = storage.readers.nodes();
    std::erase_if(leaves, [=](const NodePtr& leaf) {
        return leaf->serial >= built_before || !range_of(leaf).overlaps(range);
    });
    return leaves;
}

/// Gives the leaves that read a range a copy of their items. Those that touch each other share one. False if
/// there are none.
bool keep_copies(Storage& storage, ByteRange written, std::uint64_t built_before,
                 std::string_view operation) {
    struct Reader {
        NodePtr leaf;
        ByteRange range;
    };
    std::vector<Reader> readers;
    {
        const auto lock = lock_graph();
        for (const NodePtr& leaf : readers_of(storage, written, built_before))
            readers.push_back({leaf, range_of(leaf)});
    }
    std::ranges::sort(
        readers, {}, [](const Reader& each) { return std::pair(each.leaf->dtype.size(), each.range.begin); });

    const PrivateWrite private_write;
    for (auto first = readers.begin(), end = first; first != readers.end(); first = end) {
        const std::size_t item_size = first->leaf->dtype.size();
        ByteRange range = first->range;
        for (; end != readers.end() && end->leaf->dtype.size() == item_size && end->range.begin <= range.end;
             ++end)
            range.end = std::max(range.end, end->range.end);
        const auto copy = Storage::create(storage.device(), range.size());
        storage.context().queue().copy(storage.buffer(operation, Use::read), range,
                                       copy->buffer(operation, Use::write), 0);
        const auto lock = lock_graph();
        for (const Reader& reader : std::span(first, end)) {
            if (reader.leaf->storage.get() != &storage) continue;  // another thread was first
            Layout layout = reader.leaf->layout;
            layout.offset -= static_cast<std::int64_t>(range.begin / item_size);
            reader.leaf->store_at(copy->shared_from_this(), layout);
        }
    }
    return !readers.empty();
}

/// Storages that only expressions still hold. The list is guarded by the graph's lock.
struct Orphans {
    static Orphans& all() {
        static Orphans* const orphans = std::make_unique<Orphans>().release();
        return *orphans;
    }

    std::vector<std::weak_ptr<Storage>> storages;
    std::atomic<std::uint64_t> bytes{0};
    std::atomic<std::uint64_t> least_bytes{0};  ///< since they were last looked at
};

/// `prepare_write`, for the leaves whose serials are below a bound.
bool release_readers(Storage& storage, ByteRange range, std::span<const NodePtr> roots, bool replaces_all,
                     std::uint64_t built_before, std::string_view operation) {
    if (replaces_all && storage.is_pending()) return false;
    storage.store_pending(operation);
    // A call's kernels write only what its schedule has prepared.
    if (!storage.is_read() || Run::is_launching()) return true;

    // Each write looks at every reader, so a crowd of them moves out at once.
    const bool is_crowded = storage.readers.count() > 256;
    if (is_crowded) range = every_byte;
    double read_bytes = 0;
    const auto find_holders = [&] {
        const auto lock = lock_graph();
        std::vector<NodePtr> leaves = readers_of(storage, range, built_before);
        for (const NodePtr& leaf : leaves)
            read_bytes = std::max(read_bytes, static_cast<double>(range_of(leaf).size()));
        const std::size_t most_nodes = 1024 + 16 * leaves.size();
        return Holders(std::move(leaves), roots, most_nodes);
    };
    const bool may_exchange = replaces_all && storage.may_exchange_buffer();
    Holders holders = find_holders();
    // An exchange costs no copy, so running must then save much.
    if (!holders.empty() && holders.is_complete && !is_crowded &&
        holders.bytes * (may_exchange ? 2 : 1) <= read_bytes) {
        try_to_store(std::move(holders.nodes), operation);
        holders = find_holders();
    }
    if (!holders.empty() && may_exchange) return false;
    // Meanwhile another thread may slice an expression, which makes a new leaf.
    while (!holders.empty() && keep_copies(storage, range, built_before, operation)) {
    }
    auto lock = lock_graph();
    Run::await_readers(lock, storage, range);
    return true;
}

}  // namespace

bool prepare_write(Storage& storage, ByteRange range, std::span<const NodePtr> roots, bool replaces_all,
                   std::string_view operation) {
    storage.count_write();
    // Expressions from outside a trace are no part of it. Each replay sees to those that there are then.
    if (Recording* recording = Recording::current();
        recording != nullptr && !storage.was_made_in(*recording)) {
        const Recording::Pause pause(*recording);
        release_readers(storage, every_byte, {}, false, recording->first_node, operation);
    }
    return release_readers(storage, range, roots, replaces_all, UINT64_MAX, operation);
}

void Storage::begin_write(std::string_view operation, ByteRange range) {
    prepare_write(*this, range, {}, false, operation);
}

void Storage::store_now(std::string_view operation) {
    std::vector<NodePtr> nodes{(lock_graph(), pending)};
    if (nodes[0]) store_with_companions(std::move(nodes), operation);
}

void Storage::note_last_view_gone() {
    if (readers.count() == 0 || capacity() < 4096 || orphan_bytes_ != 0) return;
    const auto lock = lock_graph();
    Orphans& orphans = Orphans::all();
    if (orphans.storages.size() == orphans.storages.capacity()) {
        std::erase_if(orphans.storages, [](const auto& storage) { return storage.expired(); });
        orphans.storages.reserve(2 * orphans.storages.size() + 16);
    }
    orphans.storages.push_back(weak_from_this());
    orphans.bytes += orphan_bytes_ = capacity();
}

void Storage::note_viewed_again() {
    if (orphan_bytes_ == 0) return;
    Orphans& orphans = Orphans::all();
    orphans.bytes -= std::exchange(orphan_bytes_, 0);
    const auto own = std::find_if(orphans.storages.rbegin(), orphans.storages.rend(),
                                  [this](const auto& storage) { return storage.lock().get() == this; });
    own->swap(orphans.storages.back());
    orphans.storages.pop_back();
}

Storage::~Storage() {
    if (orphan_bytes_ != 0) Orphans::all().bytes -= orphan_bytes_;
}

// A destructor cannot run a kernel, so this waits until more memory is taken. Looking only when the orphans
// have grown by half keeps the time linear.
void release_orphans() {
    constexpr std::uint64_t negligible_bytes = 1 << 20;
    Orphans& orphans = Orphans::all();
    const std::uint64_t bytes = orphans.bytes;
    if (bytes < orphans.least_bytes) orphans.least_bytes = bytes;
    if (bytes <= negligible_bytes || bytes < orphans.least_bytes / 2 * 3 || Run::is_open()) return;
    // A trace must run its own expressions, and no others.
    const Recording* recording = Recording::current();
    if (recording == nullptr && Recording::is_any_open()) return;
    orphans.least_bytes = bytes;

    std::vector<NodePtr> worthy;
    {
        const auto lock = lock_graph();
        std::vector<NodePtr> leaves;
        double spare_bytes = 0;
        for (const auto& watched : orphans.storages) {
            const auto storage = watched.lock();
            if (!storage || (recording != nullptr && !storage->was_made_in(*recording))) continue;
            std::vector<NodePtr> readers = storage->readers.nodes();
            const auto capacity = static_cast<double>(storage->capacity());
            // It may be the very result that an expression was asked to keep.
            if (std::ranges::any_of(readers, [&](const NodePtr& leaf) {
                    return leaf->is_held(1) && 2 * bytes_of(leaf) > capacity;
                }))
                continue;
            spare_bytes += capacity;
            std::ranges::move(readers, std::back_inserter(leaves));
        }
        Holders holders(std::move(leaves), {}, SIZE_MAX);
        std::ranges::stable_sort(holders.nodes, {}, bytes_of);
        for (NodePtr& node : holders.nodes) {
            spare_bytes -= 2 * bytes_of(node);
            if (spare_bytes > 0 && !node->has_deferred) worthy.push_back(std::move(node));
        }
    }
    try_to_store(std::move(worthy), "freeing memory");
}

}  // namespace clave::detail
