#pragma once

// The first half of lowering: which parts of each node are wanted.

#include "schedule/terms.hpp"
#include "schedule/window.hpp"

#include <utility>

namespace clave::detail {

/// A node of the graph.
struct Vertex {
    const Node* node;
    /// The node's, but a `concat` may count as a reindex of its choice, or else has its parts alone.
    NodeKind kind;
    std::span<const Node::Link> operands;
    std::int64_t references = 0;  ///< from within the graph
    std::uint32_t views = 0;      ///< the reindexes and lookups among those
    bool is_held = false;
    bool is_kept = false;    ///< it is stored whole, for use after this schedule
    bool is_viewed = false;  ///< its windows are all views
    /// Of what is fused into it: all the work, the work that has run before, and the largest input.
    std::uint32_t work = 0;
    std::uint32_t repeated_work = 0;
    std::uint64_t input_items = 0;
    bool has_inner_loop = false;
    int whole = -1;                ///< the demand for all of it
    int windows = -1;              ///< the latest of the others
    std::optional<TermId> base{};  ///< of its views
};

/// All of a vertex, or one window of it.
struct Demand {
    int window = -1;          ///< none for the whole
    std::int64_t offset = 0;  ///< that it was asked for, which tells most windows apart
    int next = -1;
    int domain = -1;
    bool is_view = false;
    std::array<int, most_operands> operands{};  ///< -1 for an empty one
    TermId term = 0;
};

inline bool is_leaf(const Node& node) { return node.operands.empty(); }

/// Whether its items are a window of its first operand.
inline bool is_alias(const Vertex& vertex) {
    return (vertex.kind == NodeKind::reindex || vertex.kind == NodeKind::lookup) && !vertex.operands.empty();
}

struct Demands {
    std::vector<Vertex> vertices;  ///< in the order of building. Each node's mark has its place
    std::vector<Demand> all;
    std::vector<Window> windows;
    std::vector<Terms::Domain> domains;
    /// For each root its demand, or -1 if it has no items, and the place that it must fill.
    std::vector<std::pair<int, BufferView>> roots;
    std::uint64_t walk = Mark::new_walk();  ///< that marks the nodes and the storages
};

/// Also gives the schedule its nodes, its results, and the roots that it keeps.
Demands find_demands(std::span<const Root> roots, const ScheduleOptions& options, Schedule& schedule);

}  // namespace clave::detail
