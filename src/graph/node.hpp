#pragma once

// The graph behind expressions. A node's meaning never changes, so graphs share nodes. But once its items lie
// in a storage, a node forgets its operands and is a leaf.

#include <clave/any_view.hpp>
#include <clave/number.hpp>

#include "core/recycler.hpp"
#include "graph/functions.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace clave::detail {

inline constexpr std::size_t most_operands = 8;

enum class NodeKind : std::uint8_t {
    // Leaves.
    input,     ///< items in a storage
    position,  ///< each item's own place in its layout: the source of `iota`
    constant,
    deferred,  ///< rows that are at hand only a piece at a time
    // Maps.
    cast,
    map,       ///< a row of the table of functions
    function,  ///< a user's
    // The rest.
    reindex,  ///< its layout picks among the operand's row-major positions
    lookup,   ///< the same, where the items of its other operands move each position further
    concat,   ///< parts that are each written to their place in one buffer; see `concat_node`
    reduce,
    call,    ///< an operation with kernels of its own. It has no items; its results do
    result,  ///< one of a call's
};

constexpr bool is_map(NodeKind kind) {
    return kind == NodeKind::cast || kind == NodeKind::map || kind == NodeKind::function;
}

/// Whether a kernel's body can have it as a step over its operands.
constexpr bool is_itemwise(NodeKind kind) { return is_map(kind) || kind == NodeKind::lookup; }

struct Node;
using NodePtr = std::shared_ptr<const Node>;

/// Guards all that is `mutable` in nodes, and the lists of users. It is never held while the device works.
std::unique_lock<std::recursive_mutex> lock_graph();

/// The nodes that use a node or a storage, so that a write can find what depends on it.
class Users {
public:
    struct Entry {
        const Node* user = nullptr;
        Entry* next = nullptr;
        Entry** back = nullptr;
    };

    void add(Entry& entry, const Node& user);
    void remove(Entry& entry);
    /// This alone needs no lock.
    std::uint32_t count() const { return count_.load(std::memory_order_acquire); }
    /// Leaves out those that are being destroyed.
    std::vector<NodePtr> nodes() const;

private:
    Entry* first_ = nullptr;
    std::atomic<std::uint32_t> count_{0};
};

/// Lets one walk keep a number for each thing that it meets, with no table. It needs the lock.
struct Mark {
    static std::uint64_t new_walk();

    std::uint64_t walk = 0;
    std::uint32_t index = 0;
};

/// How the largest input below a node lies in memory. A reduction takes its order from this when it is built,
/// so that its bits do not depend on what is fused later.
struct MemoryOrder {
    static MemoryOrder of(const Layout& layout, DType dtype);
    /// Between neighbours along an axis, counted from the last as 0; 0 where it does not move.
    std::array<float, Shape::max_rank> distance{};
    float bytes = 0;
    bool is_crossed = false;  ///< it may be read the other way round too
};

/// What the graph knows of a storage.
struct GraphStorage {
    Users readers;
    /// What it will hold, while it has no buffer yet.
    NodePtr pending;
    /// Of the node that it waits for. Until a write its leaves have this order, so that storing it changes no
    /// sum's bits.
    std::optional<std::pair<Shape, MemoryOrder>> origin;
    std::atomic<std::uint64_t> writes{0};
    std::atomic<bool> is_shared_for_good{false};
    std::atomic<int> loans{0};
    Mark mark;

    /// Whether other code may write it unannounced.
    bool is_shared() const { return is_shared_for_good || loans != 0; }
};

struct Node : std::enable_shared_from_this<Node> {
    Node(NodeKind of_kind, DType type, const Layout& items, const Device& on);
    static std::shared_ptr<Node> make(NodeKind kind, DType dtype, const Layout& layout, const Device& device);
    Node(const Node&) = delete;
    Node& operator=(const Node&) = delete;
    ~Node();

    struct Link {
        NodePtr node;
        Users::Entry entry{};
    };

    const Shape& shape() const { return layout.shape; }
    bool is_single_constant() const { return kind == NodeKind::constant && shape().rank() == 0; }
    /// The `UserFunction`, `Lookup`, `Reducer`, `Call` or `Deferred` that goes with its kind.
    template <class T>
    const T& about() const {
        return *static_cast<const T*>(attributes.get());
    }

    /// Gives it its operands, once, as the last step of building it.
    void attach(std::span<const NodePtr> nodes);
    /// From now on its items are these. `place` has its shape. This needs the lock, as do the next two.
    void store_at(std::shared_ptr<GraphStorage> items, const Layout& place) const;
    /// Takes another node for an operand's items.
    void replace_operand(std::size_t index, NodePtr node) const;
    /// Whether anything but other nodes refers to it, besides so many references of the caller's.
    bool is_held(std::int64_t own_references) const {
        return weak_from_this().use_count() > users.count() + own_references;
    }

    NodeKind kind;
    Strength strength = Strength::strong;
    bool is_plain_number = false;  ///< it has no device
    bool is_variable = false;      ///< a constant whose value changes between replays of a compiled function
    bool has_deferred = false;     ///< it or a node below it was deferred when it was built
    bool reads_shared = false;     ///< likewise, a storage that other code may write
    bool may_fault = false;        ///< likewise, work that may raise an error at the next wait
    std::uint8_t result_index = 0;
    std::uint32_t depth = 0;
    std::uint64_t serial;  ///< in the order of building, so above those of its operands
    DType dtype;
    Device device;
    Number value;
    const MapFunction* map = nullptr;
    std::shared_ptr<const void> attributes;
    MemoryOrder order;

    /// The shape of any node, which never changes; the strides of a stored one, a position, a reindex or a
    /// lookup.
    mutable Layout layout;
    mutable RecycledVector<Link> operands;
    mutable std::shared_ptr<GraphStorage> storage;
    mutable Users users;
    /// The pending storage that waits for its items.
    mutable std::weak_ptr<GraphStorage> home;
    mutable bool has_run = false;  ///< in some kernel
    /// Its storage was made for its items alone, and has had no view. So an array that it stands for may take
    /// it.
    mutable bool owns_storage = false;
    mutable Mark mark;

private:
    RecycledVector<Link> detach() const;

    mutable Users::Entry storage_entry_;
};

}  // namespace clave::detail
