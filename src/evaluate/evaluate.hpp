#pragma once

// Running graphs.

#include <clave/any_expr.hpp>

#include "graph/build.hpp"
#include "schedule/schedule.hpp"

#include <string_view>
#include <utility>

namespace clave::detail {

/// A function of the table, or a user's, over operands.
AnyExpr apply(const MapFunction& function, std::span<const AnyExpr> operands, Promotion promotion = {});
AnyExpr apply(const std::shared_ptr<const UserFunction>& function, std::span<const AnyExpr> operands);

/// Refuses a plain number.
void require_device(const Node& node, std::string_view operation);

/// Runs a graph into a new array.
AnyArray evaluate(NodePtr root, std::string_view operation);

/// Runs a graph into a view of its type and device, to whose shape it broadcasts. A root that is moved here,
/// and that nothing else holds, may be computed in place. With `drops_rest`, the storage's other items may be
/// lost.
void evaluate_into(const AnyView& target, NodePtr root, std::string_view operation, bool drops_rest = false);
/// The same for the results of one call, and targets that do not overlap each other.
void evaluate_into(std::span<const AnyView> targets, std::vector<AnyExpr> results,
                   std::string_view operation);

/// Has each node keep its items from now on, in the pending array that waits for them if there is one.
void store_nodes(std::vector<NodePtr> nodes, std::string_view operation);
/// The same for work that was not asked for, which must not raise its own mistakes. They come again when it
/// is.
bool try_to_store(std::vector<NodePtr> nodes, std::string_view operation);

/// The items of an operand for an operation to read: its own view if it is stored, or else a new array.
CLAVE_API AnyView view_of(const AnyExpr& operand, std::string_view operation);

/// Operands that are ready to be fused into a kernel of the caller's, with a result for each.
struct FusedOperands {
    Body body;
    std::shared_ptr<const void> inputs;  ///< keeps them as they are. It must end on this thread
};
FusedOperands fuse(const OperandKernel& kernel, const Device& device, std::span<const AnyExpr> operands);

/// While it lives, it sees each graph that this thread is about to run. That is how src/split computes those
/// that have deferred leaves.
class Preparer {
public:
    Preparer(const Preparer&) = delete;
    Preparer& operator=(const Preparer&) = delete;

    /// The roots to run in their place, or none to run them as they are.
    virtual std::vector<Root> prepare(std::span<const Root> roots) = 0;

    static inline thread_local Preparer* current = nullptr;

protected:
    Preparer() : outer_(std::exchange(current, this)) {}
    ~Preparer() { current = outer_; }

private:
    Preparer* outer_;
};

/// While it lives, each schedule that this thread runs is described at the end of a text, or with null in
/// none.
class ScheduleLog {
public:
    explicit ScheduleLog(std::string* text) : text_(text), outer_(std::exchange(current, this)) {}
    ScheduleLog(const ScheduleLog&) = delete;
    ScheduleLog& operator=(const ScheduleLog&) = delete;
    ~ScheduleLog() { current = outer_; }

    static void note(const Schedule& schedule);

private:
    static inline thread_local ScheduleLog* current = nullptr;
    std::string* text_;
    std::size_t kernels_ = 0;
    ScheduleLog* outer_;
};

}  // namespace clave::detail
