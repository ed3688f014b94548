#pragma once

// Taking rows from a graph without running it. A graph may have deferred leaves, whose rows are in a file or
// on other machines; taking rows replaces those with pieces that are at hand.

#include <clave/any_expr.hpp>

#include "graph/build.hpp"

#include <functional>

namespace clave::detail {

/// From row `first` to before `last`.
struct RowRange {
    std::uint64_t first = 0;
    std::uint64_t last = 0;

    std::uint64_t size() const { return last - first; }
};

/// What a deferred leaf stands for: stored rows, work on each piece of an operand, or else its transpose.
struct Deferred {
    std::shared_ptr<const void> store{};  ///< of a type that its executor knows
    bool is_flat = false;                 ///< the store can give any run of items, and not just whole rows
    NodePtr operand{};
    std::function<AnyExpr(const AnyExpr&)> work{};
    int depth = 0;  ///< of deferred leaves within each other

    bool transposes() const { return operand && !work; }
};

inline const Deferred* deferred_of(const Node& node) {
    return node.kind == NodeKind::deferred ? &node.about<Deferred>() : nullptr;
}

CLAVE_API AnyExpr stored_rows(const Device& device, DType dtype, const Shape& shape,
                              std::shared_ptr<const void> store, bool is_flat);
NodePtr deferred_node(const NodePtr& operand, DType dtype, const Shape& shape,
                      std::function<AnyExpr(const AnyExpr&)> work);

/// Gives the wanted rows of a stored leaf.
using StoredPiece = std::function<AnyExpr(const Node&)>;

/// Every deferred leaf must have the value's rows, as after `with_aligned_leaves`.
CLAVE_API AnyExpr rows_of(const AnyExpr& value, RowRange rows, const StoredPiece& stored = {});

/// Replaces each deferred part that is broadcast along the rows, or is a transpose, with `whole` of it.
NodePtr with_aligned_leaves(const NodePtr& root, const std::function<AnyExpr(const AnyExpr&)>& whole);

/// The same items as a vector, or null where that would need running the graph.
NodePtr flattened(const NodePtr& root);

/// The value as a vector, which is a copy only if it must be.
CLAVE_API AnyExpr as_vector(const AnyExpr& value);

}  // namespace clave::detail
