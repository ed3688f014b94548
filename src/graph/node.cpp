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

Node::Node(NodeKind of_kind, DType type, const Layout& items, Device on)
    : kind(of_kind), dtype(type), device(std::move(on)), layout(items) {
    static std::atomic<std::uint64_t> built = 0;
    serial = built.fetch_add(1, std::memory_order_relaxed);
}

Node::~Node() {
    if (operands.empty() && !storage) return;
    auto lock = lock_graph();
    std::vector<Link> released = detach();
    // A long chain would overflow the stack, so the outermost destructor releases it in a loop.
    static thread_local std::vector<std::vector<Link>>* waiting = nullptr;
    if (depth < 64) return;
    lock.unlock();
    if (waiting != nullptr) {
        waiting->push_back(std::move(released));
        return;
    }
    std::vector<std::vector<Link>> all;
    waiting = &all;
    for (released.clear(); !all.empty(); released.clear()) {
        released = std::move(all.back());
        all.pop_back();
    }
    waiting = nullptr;
}

void Node::attach(std::span<const NodePtr> nodes) {
    operands.reserve(nodes.size());
    for (const NodePtr& operand : nodes) {
        has_deferred = has_deferred || operand->has_deferred;
        reads_shared = reads_shared || operand->reads_shared;
        depth = std::max(depth, operand->depth + 1);
        operands.push_back({operand});
    }
    const auto lock = lock_graph();
    for (Link& link : operands) link.node->users.add(link.entry, *this);
}

std::vector<Node::Link> Node::detach() const {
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
    const std::vector<Link> released = detach();
    storage.swap(items);
    storage->readers.add(storage_entry_, *this);
    std::copy_n(place.strides, Shape::max_rank, layout.strides);
    layout.offset = place.offset;
}

}  // namespace clave::detail
