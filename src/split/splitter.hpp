#pragma once

#include "evaluate/evaluate.hpp"
#include "split/backend.hpp"

namespace clave::detail {

/// While it lives, it computes in pieces whatever this thread's graphs cannot compute at once. It leaves
/// alone the nodes that were built before it.
///
/// From the leaves up, each node gets a `Cut`. One that can follow its operands' pieces stays lazy; any other
/// reduction or call runs at once, and keeps its result. All of this follows from the graph's kinds and
/// shapes, so that ranks take the same steps.
class Splitter final : Preparer {
public:
    explicit Splitter(SplitBackend& backend);

    AnyArray compute(const AnyExpr& value);
    /// False, with nothing saved, unless the value's pieces follow each other in a .npy file.
    bool save(const AnyExpr& value, const std::string& path);

private:
    std::vector<Root> prepare(std::span<const Root> roots) override;

    /// Gives a cut to each node below the root, and returns the root's axis.
    int settle(const NodePtr& root);
    std::vector<NodePtr> operands_of(const Node& node) const;
    Cut settle_node(const NodePtr& node, std::vector<NodePtr> operands);
    Cut cut_of_map(const Node& node, std::span<const NodePtr> operands) const;
    Cut cut_of_reduction(const Node& node, std::span<const NodePtr> parts) const;
    Cut cut_of_call(const Node& result, std::span<const NodePtr> operands) const;
    bool read_picked_rows(const Node& reindex, const NodePtr& operand);
    bool run_collective(const Node& result, std::vector<NodePtr>& operands);

    /// A stored node with the items of one that is cut.
    NodePtr whole(const NodePtr& node);
    void make_whole(const Node& user, std::vector<NodePtr>& operands, std::size_t index);
    void store(const Node& node, const AnyView& items);
    /// Along a value's cut axis, which changes places with its first.
    Pass pass_along(const AnyExpr& value, int axis, bool may_flatten);
    int axis_of(const NodePtr& node) const { return cut_axis(cuts_, *node); }
    bool is_large(const Node& node) const;

    SplitBackend& backend_;
    std::uint64_t first_serial_;
    Cuts cuts_;
    /// A deferred leaf is not stored itself, since its name would keep it for good.
    std::unordered_map<std::uint64_t, std::weak_ptr<const Node>> whole_leaves_;
    bool is_busy_ = false;  ///< so that the graphs which run now are pieces
};

}  // namespace clave::detail
