#include "evaluate/rows.hpp"

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "evaluate/evaluate.hpp"

#include <map>

namespace clave::detail {
namespace {

using Rewrite = std::function<NodePtr(const NodePtr&)>;

/// Applies `change(node, again)` once to each node that it reaches through `again`.
NodePtr rewrite_graph(const NodePtr& root,
                      const std::function<NodePtr(const NodePtr&, const Rewrite&)>& change) {
    std::map<const Node*, NodePtr> done;
    const Rewrite again = [&](const NodePtr& node) {
        if (!done.contains(node.get())) done.emplace(node.get(), change(node, again));
        return done.at(node.get());
    };
    return again(root);
}

/// A map with rewritten operands; null if one of them is.
NodePtr with_operands(const Node& node, const Rewrite& again) {
    std::vector<NodePtr> operands;
    for (const Node::Link& link : node.operands) operands.push_back(again(link.node));
    if (std::ranges::count(operands, nullptr) != 0) return nullptr;
    return is_map(node.kind) ? remapped(node, operands) : with_strength(operands[0], node.strength);
}

bool shares_rows(const Node& node, const Node& root) {
    return node.shape().rank() == root.shape().rank() && node.shape()[0] == root.shape()[0];
}

NodePtr deferred_leaf(const Device& device, DType dtype, const Shape& shape, Deferred deferred) {
    auto node = std::make_shared<Node>(NodeKind::deferred, dtype, Layout{shape}, device);
    node->attributes = std::make_shared<Deferred>(std::move(deferred));
    node->has_deferred = true;
    return node;
}

}  // namespace

AnyExpr stored_rows(const Device& device, DType dtype, const Shape& shape, std::shared_ptr<const void> store,
                    bool is_flat) {
    return make_expr(deferred_leaf(device, dtype, shape, {std::move(store), is_flat}));
}

NodePtr deferred_node(const NodePtr& operand, DType dtype, const Shape& shape,
                      std::function<AnyExpr(const AnyExpr&)> work) {
    constexpr int deepest = 100;  // taking rows recurses through them all
    int depth = 0;
    rewrite_graph(operand, [&depth](const NodePtr& node, const Rewrite& again) {
        if (deferred_of(*node)) depth = std::max(depth, deferred_of(*node)->depth + 1);
        if (node->has_deferred) with_operands(*node, again);
        return node;
    });
    if (depth > deepest) fail("on arrays split by rows, at most {} kernels can follow each other", deepest);
    return deferred_leaf(operand->device, dtype, shape, {{}, false, operand, std::move(work), depth});
}

AnyExpr rows_of(const AnyExpr& value, RowRange rows, const StoredPiece& stored) {
    const NodePtr& root = node_of(value, "taking rows");
    return make_expr(rewrite_graph(root, [&](const NodePtr& node, const Rewrite& again) -> NodePtr {
        if (!shares_rows(*node, *root)) return node;
        if (!node->has_deferred) return node_of(make_expr(node).slice(rows.first, rows.last), "taking rows");
        if (const Deferred* deferred = deferred_of(*node)) {
            return node_of(deferred->operand
                               ? deferred->work(rows_of(make_expr(deferred->operand), rows, stored))
                               : stored(*node),
                           "taking rows");
        }
        return with_operands(*node, again);
    }));
}

NodePtr with_aligned_leaves(const NodePtr& root, const std::function<AnyExpr(const AnyExpr&)>& whole) {
    return rewrite_graph(root, [&](const NodePtr& node, const Rewrite& again) -> NodePtr {
        if (!node->has_deferred) return node;
        if (!shares_rows(*node, *root) || (deferred_of(*node) && deferred_of(*node)->transposes()))
            return node_of(whole(make_expr(node)), "eval");
        if (!deferred_of(*node)) return with_operands(*node, again);
        if (!deferred_of(*node)->operand) return node;
        Deferred aligned = *deferred_of(*node);
        aligned.operand = with_aligned_leaves(aligned.operand, whole);
        return deferred_leaf(node->device, node->dtype, node->shape(), std::move(aligned));
    });
}

NodePtr flattened(const NodePtr& root) {
    return rewrite_graph(root, [&](const NodePtr& node, const Rewrite& again) -> NodePtr {
        const bool is_whole = node->shape() == root->shape();
        if (!is_whole && node->shape().size() != 1) return nullptr;
        const Shape flat = is_whole ? Shape(root->shape().size()) : Shape();
        if (!node->has_deferred) return node_of(make_expr(node).reshape(flat), "flattening");
        const Deferred* deferred = deferred_of(*node);
        if (deferred == nullptr) return with_operands(*node, again);
        return deferred->is_flat && is_whole ? deferred_leaf(node->device, node->dtype, flat, *deferred)
                                             : nullptr;
    });
}

AnyExpr as_vector(const AnyExpr& value) { return value.reshape(-1); }

}  // namespace clave::detail
