// Which values come along with a pending array. Work is counted as in the scheduler, in simple instructions.

#include "evaluate/companions.hpp"

#include "evaluate/evaluate.hpp"
#include "runtime/recording.hpp"
#include "schedule/costs.hpp"

#include <algorithm>
#include <utility>

namespace clave::detail {
namespace {

constexpr double read_work = memory_work(sizeof(float));
/// A result that is never read has wasted its write, and its memory.
constexpr double write_work = 1.5 * read_work;
/// A named step on the way is less likely to be read than a result, so it must stand for a longer chain.
constexpr double least_chain = 5 * read_work;
/// Reads are worth sharing from so many items on.
constexpr std::uint64_t least_shared_items = 1 << 16;
constexpr std::size_t most_companions = 7;
constexpr std::size_t most_walked_below = 1 << 14;
constexpr std::size_t most_walked_beside = 256;

double items_of(const Node& node) { return static_cast<double>(node.shape().size()); }
double size_in_bytes(const Node& node) { return items_of(node) * static_cast<double>(node.dtype.size()); }

/// Whether anything outside a graph holds one of its inner nodes, or reads one of its large inputs. This walk
/// is several times cheaper than the one that weighs them, and most graphs need no other.
bool reaches_outside(std::span<const NodePtr> roots) {
    const std::uint64_t walk = Mark::new_walk();
    std::vector<const Node*> nodes;
    nodes.reserve(64);
    for (const NodePtr& root : roots) {
        root->mark = {walk, 0};  // references to a root do not count
        nodes.push_back(root.get());
    }
    std::int64_t outside = 0;
    for (std::size_t i = 0; i < std::min(nodes.size(), most_walked_below); ++i) {
        const Node& node = *nodes[i];
        if (node.storage && node.shape().size() >= least_shared_items)
            outside +=
                (std::exchange(node.storage->mark.walk, walk) != walk ? node.storage->readers.count() : 0) -
                std::int64_t{1};
        for (const Node::Link& link : node.operands) {
            if (link.node->mark.walk != walk) {
                link.node->mark = {walk, 1};
                nodes.push_back(link.node.get());
                outside += link.node.use_count();
            }
            outside -= link.node->mark.index;
        }
    }
    return outside != 0;
}

/// The caller holds the graph's lock.
class Companions {
public:
    explicit Companions(std::span<const NodePtr> roots) {
        if (!reaches_outside(roots)) return;
        for (const NodePtr& root : roots) {
            if (root->device != roots[0]->device || root->has_deferred || !measure(*root)) return;
            vertices_[root->mark.index].is_root = true;
            largest_bytes_ = std::max(largest_bytes_, size_in_bytes(*root));
        }
        room_ = 4 * largest_bytes_;
        for (const Vertex& vertex : vertices_) look_beside(vertex);
        // NOLINTNEXTLINE(modernize-loop-convert): it grows meanwhile
        for (std::size_t i = 0; i < beside_.size(); ++i) add_beside(beside_[i]->users);
        for (const NodePtr& node : beside_) {
            if (node->users.count() == 0 && node->is_held(1) && shares_enough(*node)) choose(*node);
        }
        // The last of a loop's values are those that it goes on from.
        std::for_each(vertices_.rbegin(), vertices_.rend(), [this](const Vertex& vertex) {
            const Node& node = *vertex.node;
            if (vertex.chain >= least_chain && !vertex.is_root && is_map(node.kind) && node.is_held(0))
                choose(node);
        });
    }

    std::vector<NodePtr> chosen;

private:
    struct Vertex {
        const Node* node;
        /// The most work for an item on any way down to something that is stored, or will be if it is needed.
        float chain = 0;
        std::uint32_t uses = 0;
        bool is_root = false;
    };

    static bool is_recomputed(const Node& node) {
        return !node.storage && (is_itemwise(node.kind) || node.kind == NodeKind::reindex);
    }
    static double own_work(const Node& node) { return node.storage ? read_work : work_of(node.kind, &node); }
    bool is_below(const Node& node) const { return node.mark.walk == walk_; }

    /// Lists the nodes below a root, each after its operands. False if there are too many.
    bool measure(const Node& root) {
        RecycledVector<std::pair<const Node*, const Node::Link*>> path;
        if (!is_below(root)) path.emplace_back(&root, root.operands.data());
        while (!path.empty()) {
            auto& [node, next] = path.back();
            if (next != node->operands.data() + node->operands.size()) {
                const Node& operand = *next++->node;
                if (!is_below(operand)) path.emplace_back(&operand, operand.operands.data());
            } else {
                add_vertex(*node);
                path.pop_back();
            }
            if (vertices_.size() + path.size() > most_walked_below) return false;
        }
        return true;
    }

    void add_vertex(const Node& node) {
        float chain = 0;
        for (const Node::Link& link : node.operands) {
            Vertex& operand = vertices_[link.node->mark.index];
            ++operand.uses;
            chain = std::max(chain, operand.chain);
        }
        if (node.storage) {
            node.storage->mark.walk = walk_;
            largest_bytes_ = std::max(largest_bytes_,
                                      static_cast<double>(distinct_items(node.layout) * node.dtype.size()));
        }
        node.mark = {walk_, static_cast<std::uint32_t>(vertices_.size())};
        vertices_.push_back({&node, (is_recomputed(node) ? chain : 0) + static_cast<float>(own_work(node))});
    }

    void look_beside(const Vertex& vertex) {
        const Node& node = *vertex.node;
        if (vertex.is_root) return;
        if (node.users.count() > vertex.uses) add_beside(node.users);
        if (node.storage && node.shape().size() >= least_shared_items) add_beside(node.storage->readers);
    }

    void add_beside(const Users& users) {
        if (looked_at_ + users.count() > most_walked_beside) return;
        looked_at_ += users.count();
        for (NodePtr& user : users.nodes()) {
            if (!is_below(*user) && std::exchange(user->mark.walk, beside_walk_) != beside_walk_)
                beside_.push_back(std::move(user));
        }
    }

    /// Whether a value would repeat more work than it adds, and adds none that could fail.
    bool shares_enough(const Node& value) const {
        if (value.operands.empty() || value.has_deferred) return false;
        double balance = -write_work * items_of(value);
        std::vector<const Node*> seen{&value};
        // NOLINTNEXTLINE(modernize-loop-convert): it grows meanwhile
        for (std::size_t i = 0; i < seen.size(); ++i) {
            const Node& node = *seen[i];
            if (is_below(node) || node.storage) {
                const bool is_shared =
                    is_below(node) ? !vertices_[node.mark.index].is_root : node.storage->mark.walk == walk_;
                const double work =
                    is_below(node) && is_shared ? vertices_[node.mark.index].chain : read_work;
                balance += (is_shared ? work : -work) * items_of(node);
                continue;
            }
            if (seen.size() > most_walked_beside || node.kind == NodeKind::call ||
                node.kind == NodeKind::function || (node.map != nullptr && node.map->fault != nullptr) ||
                (node.kind == NodeKind::reduce && node.about<Reducer>().function))
                return false;
            balance -= own_work(node) * (node.kind == NodeKind::reduce
                                             ? static_cast<double>(node.about<Reducer>().shape.size())
                                             : items_of(node));
            for (const Node::Link& link : node.operands) {
                if (std::ranges::find(seen, link.node.get()) == seen.end()) seen.push_back(link.node.get());
            }
        }
        return balance > 0;
    }

    void choose(const Node& node) {
        const double bytes = size_in_bytes(node);
        if (chosen.size() == most_companions || bytes > std::min(largest_bytes_, room_)) return;
        room_ -= bytes;
        chosen.push_back(node.shared_from_this());
    }

    const std::uint64_t walk_ = Mark::new_walk();
    const std::uint64_t beside_walk_ = Mark::new_walk();
    RecycledVector<Vertex> vertices_;
    std::vector<NodePtr> beside_;  ///< the nodes outside the graph that use some of it
    std::size_t looked_at_ = 0;
    double largest_bytes_ = 0;  ///< among the inputs and the roots
    double room_ = 0;
};

}  // namespace

void store_with_companions(std::vector<NodePtr> nodes, std::string_view operation) {
    // A trace must record just the work of its own function.
    std::vector<NodePtr> all =
        Recording::is_any_open() ? std::vector<NodePtr>() : (lock_graph(), Companions(nodes).chosen);
    if (!all.empty()) {
        all.insert(all.begin(), nodes.begin(), nodes.end());
        if (try_to_store(std::move(all), operation)) return;
    }
    store_nodes(std::move(nodes), operation);
}

}  // namespace clave::detail
