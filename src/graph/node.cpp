#include "graph/node.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace clave::detail {

std::unique_lock<std::recursive_mutex> lock_graph() {
    // Never destroyed, since expressions may be globals.
    static std::recursive_mutex* const mutex = std::make_unique<std::recursive_mutex>().release();
    return std::unique_lock(*mutex);
}

void Users::add(Entry& entry, const Node& user) {
    entry = {&user, first_, &first_};
    if (first_ != nullptr) first_->back = &entry.next;
    first_ = &entry;
    count_.store(count() + 1, std::memory_order_release);
}

void Users::remove(Entry& entry) {
    *entry.back = entry.next;
    if (entry.next != nullptr) entry.next->back = entry.back;
    count_.store(count() - 1, std::memory_order_release);
}

std::vector<NodePtr> Users::nodes() const {
    std::vector<NodePtr> all;
    all.reserve(count());
    for (const Entry* entry = first_; entry != nullptr; entry = entry->next) {
        if (NodePtr user = entry->user->weak_from_this().lock()) all.push_back(std::move(user));
    }
    return all;
}

std::uint64_t Mark::new_walk() {
    static std::uint64_t walks = 0;
    return ++walks;
}

MemoryOrder MemoryOrder::of(const Layout& layout, DType dtype) {
    MemoryOrder order{.bytes = static_cast<float>(layout.shape.size()) * static_cast<float>(dtype.size())};
    const int rank = layout.shape.rank();
    for (int axis = 0; axis < rank; ++axis) {
        if (layout.shape.begin()[axis] > 1)
            order.distance[rank - 1 - axis] = std::abs(static_cast<float>(layout.strides[axis]));
    }
    return order;
}

// NOLINTNEXTLINE(modernize-pass-by-value): it would cost every node a move
Node::Node(NodeKind of_kind, DType type, const Layout& items, const Device& on)
    : kind(of_kind), dtype(type), device(on), layout(items) {
    static std::atomic<std::uint64_t> built = 0;
    serial = built.fetch_add(1, std::memory_order_relaxed);
}

std::shared_ptr<Node> Node::make(NodeKind kind, DType dtype, const Layout& layout, const Device& device) {
    return std::allocate_shared<Node>(Recycler<Node>(), kind, dtype, layout, device);
}

Node::~Node() {
    if (operands.empty() && !storage) return;
    // A long chain would overflow the stack, so past some depth the outermost destructor takes over.
    struct Release {
        int nesting = 0;
        std::vector<RecycledVector<Link>> waiting;
    };
    static thread_local Release* current = nullptr;
    if (Release* outer = current) {
        RecycledVector<Link> released = detach();
        ++outer->nesting == 64 ? outer->waiting.push_back(std::move(released)) : released.clear();
        --outer->nesting;
        return;
    }
    const auto lock = lock_graph();
    Release own;
    current = &own;
    RecycledVector<Link> released = detach();
    for (released.clear(); !own.waiting.empty(); released.clear()) {
        released = std::move(own.waiting.back());
        own.waiting.pop_back();
    }
    current = nullptr;
}

void Node::attach(std::span<const NodePtr> nodes) {
    operands = RecycledVector<Link>(nodes.size());
    const auto lock = lock_graph();
    may_fault = map != nullptr && map->fault != nullptr;
    Link* link = operands.data();
    for (const NodePtr& operand : nodes) {
        has_deferred = has_deferred || operand->has_deferred;
        reads_shared = reads_shared || operand->reads_shared;
        may_fault = may_fault || operand->may_fault;
        depth = std::max(depth, operand->storage ? 1 : operand->depth + 1);
        link->node = operand;
        operand->users.add(link++->entry, *this);
    }
}

RecycledVector<Node::Link> Node::detach() const {
    for (Link& link : operands) link.node->users.remove(link.entry);
    if (storage) storage->readers.remove(storage_entry_);
    return std::exchange(operands, {});
}

void Node::replace_operand(std::size_t index, NodePtr node) const {
    Link& link = operands.at(index);
    link.node->users.remove(link.entry);
    link.node.swap(node);
    link.node->users.add(link.entry, *this);
}

void Node::store_at(std::shared_ptr<GraphStorage> items, const Layout& place) const {
    const RecycledVector<Link> released = detach();
    storage.swap(items);
    owns_storage = false;
    storage->readers.add(storage_entry_, *this);
    std::copy_n(place.strides, Shape::max_rank, layout.strides);
    layout.offset = place.offset;
}

}  // namespace clave::detail
