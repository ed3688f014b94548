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

/// A copy with rewritten operands; null if one of them is.
std::shared_ptr<Node> with_operands(const Node& node, const Rewrite& again) {
    auto copy = std::make_shared<Node>(node);
    copy->has_deferred = node.kind == NodeKind::deferred;
    for (NodePtr& operand : copy->operands) {
        if (!operand) break;
        operand = again(operand);
        if (!operand) return nullptr;
        copy->has_deferred = copy->has_deferred || operand->has_deferred;
    }
    return copy;
}

bool shares_rows(const Node& node, const Node& root) {
    return node.shape().rank() == root.shape().rank() && node.shape()[0] == root.shape()[0];
}

NodePtr deferred_leaf(const Device& device, DType dtype, const Shape& shape, Deferred deferred) {
    auto node = std::make_shared<Node>();
    node->kind = NodeKind::deferred;
    node->dtype = dtype;
    node->layout.shape = shape;
    node->device = device;
    node->deferred = std::make_shared<Deferred>(std::move(deferred));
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
        if (node->deferred) depth = std::max(depth, node->deferred->depth + 1);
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
        if (const auto& deferred = node->deferred) {
            return node_of(deferred->operand
                               ? deferred->work(rows_of(make_expr(deferred->operand), rows, stored))
                               : stored(*node),
                           "taking rows");
        }
        const auto copy = with_operands(*node, again);
        copy->layout.shape = with_extent(node->shape(), 0, rows.size());
        if (rows.size() != 0)
            copy->layout.offset += static_cast<std::int64_t>(rows.first) * node->layout.strides[0];
        return copy;
    }));
}

NodePtr with_aligned_leaves(const NodePtr& root, const std::function<AnyExpr(const AnyExpr&)>& whole) {
    return rewrite_graph(root, [&](const NodePtr& node, const Rewrite& again) -> NodePtr {
        if (!node->has_deferred) return node;
        if (!shares_rows(*node, *root) || (node->deferred && node->deferred->transposes()))
            return node_of(whole(make_expr(node)), "eval");
        if (!node->deferred) return with_operands(*node, again);
        if (!node->deferred->operand) return node;
        Deferred aligned = *node->deferred;
        aligned.operand = with_aligned_leaves(aligned.operand, whole);
        return deferred_leaf(node->device, node->dtype, node->shape(), std::move(aligned));
    });
}

NodePtr flattened(const NodePtr& root) {
    return rewrite_graph(root, [&](const NodePtr& node, const Rewrite& again) -> NodePtr {
        const bool is_whole = node->shape() == root->shape();
        const bool is_stream = node->kind == NodeKind::input || node->kind == NodeKind::position;
        if ((!is_whole && node->shape().size() != 1) || (is_stream && !is_dense(node->layout)) ||
            (node->deferred && !(node->deferred->is_flat && is_whole)))
            return nullptr;
        const auto copy = with_operands(*node, again);
        if (copy)
            copy->layout =
                dense_layout(is_whole ? Shape(root->shape().size()) : Shape(), node->layout.offset);
        return copy;
    });
}

AnyExpr as_vector(const AnyExpr& value) {
    const NodePtr flat = flattened(node_of(value, "flattening"));
    return flat ? make_expr(flat) : AnyArray(value).view().reshape(value.shape().size());
}

}  // namespace clave::detail
