#pragma once

// Taking pieces of a graph without running it.

#include "formats/npy_file.hpp"
#include "graph/build.hpp"

#include <optional>
#include <unordered_map>

namespace clave::detail {

/// What a deferred leaf stands for: the rows of a file, or those of each rank.
struct Deferred {
    std::shared_ptr<const void> store;  ///< of a type that its backend knows
    bool is_flat = false;               ///< it can give any run of items, and not just whole rows
};

CLAVE_API AnyExpr deferred_leaf(const Device& device, DType dtype, const Shape& shape, Deferred rows);

/// The node whose operands a node's items come from: itself, or for a result its call. Once ranks have run
/// that call between them, a deferred leaf takes its place.
const Node& source_of(const Node& node);

/// How a node is computed in pieces.
struct Cut {
    static constexpr int none = -1;      ///< it is at hand
    static constexpr int any_axis = -2;  ///< it is at hand, but large enough to be better cut

    /// Along which its pieces follow each other. Only a node with such an axis has deferred leaves.
    int axis = none;
    std::array<int, most_operands> operands{none, none, none, none, none, none, none, none};
};

/// By the nodes' serial numbers.
using Cuts = std::unordered_map<std::uint64_t, Cut>;

int cut_axis(const Cuts& cuts, const Node& node);

/// An operand's axis that goes with one of a shape that it broadcasts to; none if it repeats along that.
int axis_before_broadcast(const Shape& operand, const Shape& shape, int axis);

/// Where a reindex puts an axis of its operand, if it leaves that whole and in order.
std::optional<int> axis_after_reindex(const Layout& rule, const Shape& operand, int axis);

/// One walk along some values. Its rows are the steps along their cut axes.
class Pass {
public:
    /// `axes` has one for each value. If only the order of their items matters, they may become vectors, so
    /// that no row is too long. `user` is `reduce` or `call` if such a node adds their pieces up.
    Pass(const Cuts& cuts, std::span<const NodePtr> values, std::span<const int> axes, bool may_flatten,
         std::optional<RowRange> part = {}, NodeKind user = NodeKind::result);

    struct Array {
        DType dtype;
        Shape shape;
        const void* store = nullptr;  ///< of a deferred leaf
    };

    /// Each value's items in some rows. `stored` has the same rows of each of `leaves`.
    CLAVE_API std::vector<AnyExpr> pieces(RowRange range, std::span<const AnyExpr> stored) const;

    /// In the shapes in which the pass sees them.
    std::vector<Array> leaves;
    Array first;
    std::uint64_t extent = 0;
    RowRange rows;  ///< that are wanted
    /// Bytes of a row: of all that may be stored on the way, and of the widest array.
    std::uint64_t computed_bytes = 0;
    std::uint64_t widest_bytes = 0;

private:
    static constexpr int flat = -3;

    /// A node's piece, which is sliced from it unless it has operands or is a leaf.
    struct Step {
        NodePtr node;
        int axis;
        std::vector<std::size_t> operands{};
        std::optional<std::size_t> leaf{};
        std::shared_ptr<const void> attributes{};  ///< of its source
        Layout rule{};
    };

    bool plan(const Cuts& cuts, std::span<const NodePtr> values, std::span<const int> axes, bool is_flat);
    void measure(NodeKind user);
    NodePtr piece_of(const Step& step, std::span<const NodePtr> operands, std::uint64_t count) const;

    std::vector<Step> steps_;
    std::vector<std::size_t> order_;  ///< each after its operands
    std::vector<std::size_t> values_;
};

/// Saturates, since a shape may have nearly 2^63 items.
std::uint64_t bytes_in_array(const Shape& shape, DType dtype);

}  // namespace clave::detail
