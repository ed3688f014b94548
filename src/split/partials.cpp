#include "split/partials.hpp"

#include "core/access.hpp"
#include "evaluate/evaluate.hpp"
#include "types/types.hpp"

#include <cmath>

namespace clave::detail {
namespace {

using Kind = Reducer::Kind;

AnyExpr call(std::string_view name, std::initializer_list<AnyExpr> operands) {
    return AnyExpr::call(name, std::span(operands));
}

AnyView run_now(AnyExpr value) { return AnyArray(std::move(value)); }

bool finds_position(Kind kind) { return kind == Kind::argmin || kind == Kind::argmax; }

/// What combines the values that a position is sought among.
const MapFunction& selector(Kind kind) { return find_function(kind == Kind::argmin ? "minimum" : "maximum"); }

AnyExpr joined(const Reducer& reducer, const AnyExpr& a, const AnyExpr& b) {
    const AnyExpr both[] = {a, b};
    if (reducer.function) return detail::apply(reducer.function, both);
    if (finds_position(reducer.kind)) return detail::apply(selector(reducer.kind), both);
    if (reducer.kind != Kind::norm) return detail::apply(*reducer.operation, both);
    // `hypot` lets an infinity hide a NaN.
    return call("where", {call("isnan", {call("add", {a, b})}), NAN, call("hypot", {a, b})});
}

}  // namespace

Partials::Partials(const Node& node) : types{{node.dtype, node.shape()}}, result_index_(node.result_index) {
    const Node& operand = *node.operands[0].node;
    if (node.kind == NodeKind::result) {
        call_ = operand.about<Call>();
        // A product of halves leaves its sums in floats, to be rounded once.
        if (node.dtype.is_half()) rounded_to_ = node.dtype;
        types[0].dtype = call_->results[result_index_].dtype = computed_type(node.dtype);
        return;
    }
    reducer_ = node.about<Reducer>();
    if (finds_position(reducer_->kind)) types.push_back(types[0]);
    if (finds_position(reducer_->kind) || reducer_->kind == Kind::mean) types[0].dtype = operand.dtype;
}

Partials::Cells Partials::of(std::vector<AnyExpr> pieces) const {
    if (call_) {
        std::vector<AnyExpr> results = call_results(*call_, std::exchange(pieces, {}));
        return {run_now(std::move(results[result_index_]))};
    }
    std::vector<NodePtr> parts;
    for (AnyExpr& piece : pieces) parts.push_back(std::move(Access::node(piece)));
    Reducer reducer = *reducer_;
    if (parts[0]->shape().rank() != reducer.shape.rank()) {  // it is flattened
        reducer.axes = {{0}, 1};
        reducer.by_rows = false;
    }
    reducer.shape = parts[0]->shape();
    const auto reduced = [&](std::size_t count) {
        return run_now(make_expr(reduce_node(reducer, std::span(parts).first(count))));
    };
    if (reducer.kind == Kind::plain || reducer.kind == Kind::norm) return {reduced(parts.size())};

    Cells cells(types.size());
    if (finds_position(reducer.kind)) {
        cells[1] = reduced(2);
        reducer.operation = &selector(reducer.kind);
    }
    reducer.kind = Kind::plain;
    reducer.result = types[0].dtype;
    cells[0] = reduced(1);
    return cells;
}

Partials::Cells Partials::join(const Cells& earlier, const Cells& later) const {
    const AnyExpr a = earlier[0];
    const AnyExpr b = later[0];
    Cells cells{run_now(reducer_ ? joined(*reducer_, a, b) : call("add", {a, b}))};
    if (!reducer_ || !finds_position(reducer_->kind)) return cells;
    // The earlier one wins a tie, and the first NaN beats all.
    const AnyExpr holds = call(reducer_->kind == Kind::argmin ? "less_equal" : "greater_equal", {a, b});
    const AnyExpr stays = call("logical_or", {holds, call("not_equal", {a, a})});
    cells.push_back(run_now(call("where", {stays, earlier[1], later[1]})));
    return cells;
}

AnyView Partials::finish(const Cells& cells) const {
    if (rounded_to_) return run_now(AnyExpr(cells[0]).cast(*rounded_to_));
    if (!reducer_ || reducer_->kind != Kind::mean) return cells.back();
    const AnyExpr total = cells[0];
    const DType result = reducer_->result;
    const std::uint64_t count = reducer_->shape.size() / total.shape().size();
    if (total.dtype().is_inexact() || result == ScalarType::float64)
        return run_now(call("divide", {total, count}).cast(result));
    // A float would round the exact sum, so only what division leaves of it becomes one.
    const AnyExpr size = call("abs", {total});
    const AnyExpr fraction = call("divide", {call("remainder", {size, count}).cast(result), count});
    const AnyExpr mean = call("add", {call("floor_divide", {size, count}).cast(result), fraction});
    return run_now(call("multiply", {mean, call("sign", {total}).cast(result)}));
}

}  // namespace clave::detail
