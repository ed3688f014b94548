#pragma once

// The scheduler's working copy of a graph, in which every reindex has been pushed down to a leaf, or to a
// value that is stored.

#include "schedule/rules.hpp"

namespace clave::detail {

using TermId = std::uint32_t;

/// A node, or the part of it that some reindex picks. Shapes have no leading axes of one item.
struct Term {
    /// As of a node. A `reindex` is a view of its operand, which is stored for it. A `cast` may change
    /// nothing.
    NodeKind kind = NodeKind::input;
    DType dtype;
    const Node* node = nullptr;
    Layout layout;  ///< the shape; the strides of a position, a view, or what is stored
    std::uint8_t arity = 0;
    std::array<TermId, most_operands> operands{};
    int buffer = -1;       ///< once it is stored
    int destination = -1;  ///< where a root must go
    int domain = -1;       ///< of a reduction
    /// A short reduction of work that is larger than its inputs. Each kernel that needs it computes it in an
    /// inner loop, from these cells over its own shape.
    bool is_inner = false;
    std::shared_ptr<const Body> cells{};
    bool must_store = false;
    bool is_held = false;   ///< its node outlives the schedule
    IndexedAxes indexed{};  ///< of a lookup's table
    int place = -1;         ///< among the destinations, where the parts of a `concat` go

    const Shape& shape() const { return layout.shape; }
    /// Of a table, those that indices may pick.
    std::uint64_t items() const {
        std::uint64_t count = shape().size();
        for (const IndexedAxis& axis : indexed.span()) count = std::max(count, count * axis.extent);
        return count;
    }
    std::span<const TermId> inputs() const { return {operands.data(), arity}; }
    bool is_stored() const { return buffer >= 0; }
    /// Whether a kernel that needs it has to compute it from its operands.
    bool is_work() const { return is_itemwise(kind) && !is_stored(); }
    bool is_loop() const { return is_inner && !is_stored(); }
    /// Counts it for a kernel that does not compute it from its operands.
    void count_as_leaf(KernelSize& size, bool has_new_buffer) const {
        if (is_loop()) return size.add(KernelSize::of(*cells));
        if (kind == NodeKind::constant && !is_stored()) return size.add({.constants = 1});
        size.add({.work = 1, .constants = static_cast<std::uint32_t>(indexed.size)});
        size.add_stream(moving_axis_count(), has_new_buffer);
    }
    std::uint32_t moving_axis_count() const { return shape().size() == 1 ? 0 : rank_for(shape()); }
};

struct Terms {
    struct Domain {
        Shape shape;
        AxisList reduced;
    };
    /// A node whose items are all those of a term.
    struct Whole {
        const Node* node;
        TermId term;
        bool is_held;
        bool is_heavy;
    };

    /// Each after its operands, in the order that the program built them. A call's results follow it at once.
    std::vector<Term> all;
    std::vector<Domain> domains;
    std::vector<BufferView> destinations;
    std::vector<Whole> wholes;
    std::vector<TermId> operands;  ///< the roots, for an `OperandKernel`
};

/// Also gives the schedule its inputs, its results, and the roots that it keeps.
Terms lower(std::span<const Root> roots, const ScheduleOptions& options, Schedule& schedule);

/// Gives each `concat` a place, and each of its parts a slice of that as its destination.
void place_parts(Terms& terms, Schedule& schedule);

/// Lays a reduction's cells over the shape of its results, with the reduced axis as an inner loop. False,
/// with no change, if they do not suit one.
bool make_inner(Body& cells, const AxisList& reduced, const Shape& shape);
/// Adds the steps of a term that `is_loop`, and gives the last.
StepId add_inner_loop(Body& body, const Term& term);

/// Cuts work that is too large for one kernel into stretches of the program, and gives the terms to store at
/// the end of each. `work` has two or more terms; those that are `needed_after` it count as used at its very
/// end. Each cut falls where least is live, so a loop is cut at the same place each time, and its kernels
/// repeat.
std::vector<std::vector<TermId>> cut_work(const std::vector<Term>& terms, std::vector<TermId> work,
                                          std::span<const TermId> needed_after, const KernelRoom& room);

}  // namespace clave::detail
