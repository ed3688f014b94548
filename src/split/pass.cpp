#include "split/pass.hpp"

#include "core/layout.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace clave::detail {
namespace {

/// How many positions lie between neighbours along an axis, and how many the whole axis spans.
std::pair<std::int64_t, std::int64_t> step_and_span(const Shape& shape, int axis) {
    const std::int64_t step = dense_layout(shape).strides[axis];
    return {step, step * static_cast<std::int64_t>(shape[axis])};
}

/// The same rule for an operand that has only `count` along the axis that the rule keeps.
Layout rule_for_piece(Layout rule, int kept, const Shape& operand, int axis, std::uint64_t count) {
    const auto [step, span] = step_and_span(operand, axis);
    const auto shrink = [span = span, piece = step * static_cast<std::int64_t>(count)](std::int64_t& value) {
        value = value / span * piece + value % span;
    };
    std::ranges::for_each(rule.strides, shrink);
    shrink(rule.offset);
    rule.shape = with_extent(rule.shape, kept, count);
    return rule;
}

}  // namespace

std::uint64_t bytes_in_array(const Shape& shape, DType dtype) {
    return std::min<std::uint64_t>(shape.size(), (std::uint64_t{1} << 56) / dtype.size()) * dtype.size();
}

AnyExpr deferred_leaf(const Device& device, DType dtype, const Shape& shape, Deferred rows) {
    auto node = Node::make(NodeKind::deferred, dtype, dense_layout(shape), device);
    node->order = MemoryOrder::of(node->layout, dtype);
    node->attributes = std::make_shared<Deferred>(std::move(rows));
    node->has_deferred = true;
    return make_expr(std::move(node));
}

const Node& source_of(const Node& node) {
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): a node is never a temporary
    return node.kind == NodeKind::result && !node.storage ? *node.operands[0].node : node;
}

int cut_axis(const Cuts& cuts, const Node& node) {
    const auto found = node.kind == NodeKind::input ? cuts.end() : cuts.find(node.serial);
    return found != cuts.end() ? found->second.axis : Cut::none;
}

int axis_before_broadcast(const Shape& operand, const Shape& shape, int axis) {
    const int own = axis - (shape.rank() - operand.rank());
    return own >= 0 && operand[own] == shape[axis] ? own : Cut::none;
}

// Each other axis of the rule must move either by whole spans of the operand's axis, or within one step of
// it.
std::optional<int> axis_after_reindex(const Layout& rule, const Shape& operand, int axis) {
    const auto [step, span] = step_and_span(operand, axis);
    std::optional<int> kept;
    std::int64_t lowest = rule.offset % span;
    std::int64_t highest = lowest;
    for (int own = 0; own < rule.shape.rank(); ++own) {
        const std::int64_t stride = rule.strides[own];
        if (!kept && rule.shape[own] == operand[axis] && (stride == step || operand[axis] == 1)) {
            kept = own;
        } else if (stride % span != 0) {
            (stride < 0 ? lowest : highest) += stride * static_cast<std::int64_t>(rule.shape[own] - 1);
        }
    }
    return lowest >= 0 && highest < step ? kept : std::nullopt;
}

Pass::Pass(const Cuts& cuts, std::span<const NodePtr> values, std::span<const int> axes, bool may_flatten,
           std::optional<RowRange> part, NodeKind user) {
    const auto lock = lock_graph();
    const bool is_flat = may_flatten && plan(cuts, values, axes, true);
    if (!is_flat) plan(cuts, values, axes, false);
    order_.resize(steps_.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [this](std::size_t i) {
        return std::pair(!steps_[i].operands.empty(), steps_[i].node->serial);
    });

    const auto lead = std::ranges::find_if(axes, [](int axis) { return axis != Cut::none; }) - axes.begin();
    const Shape& shape = values[lead]->shape();
    first = {values[lead]->dtype, is_flat ? Shape(shape.size()) : shape};
    extent = is_flat ? shape.size() : shape[axes[lead]];
    const std::uint64_t scale = extent / shape[axes[lead]];
    rows = part ? RowRange{part->first * scale, part->last * scale} : RowRange{0, extent};
    measure(user);
}

bool Pass::plan(const Cuts& cuts, std::span<const NodePtr> values, std::span<const int> axes, bool is_flat) {
    steps_.clear();
    values_.clear();
    leaves.clear();
    std::map<std::pair<const Node*, int>, std::size_t> known;
    const auto want = [&](const NodePtr& node, int axis) {
        const auto [place, is_new] = known.try_emplace({node.get(), axis}, steps_.size());
        if (is_new) steps_.push_back({node, axis});
        return place->second;
    };
    for (std::size_t i = 0; i < values.size(); ++i)
        values_.push_back(want(values[i], is_flat && axes[i] != Cut::none ? flat : axes[i]));

    // NOLINTNEXTLINE(modernize-loop-convert): it grows meanwhile
    for (std::size_t i = 0; i < steps_.size(); ++i) {
        const Node& node = *steps_[i].node;
        const Node& source = source_of(node);
        if (steps_[i].axis == Cut::none) continue;
        const bool is_cut = !node.storage && cut_axis(cuts, node) >= 0;
        std::vector<std::size_t> operands;
        if (is_cut && source.kind == NodeKind::deferred) {
            const auto& deferred = source.about<Deferred>();
            if (is_flat && !deferred.is_flat) return false;
            steps_[i].leaf = leaves.size();
            leaves.push_back(
                {node.dtype, is_flat ? Shape(node.shape().size()) : node.shape(), deferred.store.get()});
        } else if (is_flat) {
            // A vector is made of vectors and single items, or else the core would store it whole.
            const bool has_strides = node.storage || node.kind == NodeKind::position;
            if ((node.kind == NodeKind::lookup || node.kind == NodeKind::concat) && !node.storage &&
                node.shape().rank() > 1)
                return false;
            const bool passes_on = is_map(node.kind) || node.kind == NodeKind::reindex;
            if (has_strides || node.kind == NodeKind::reindex ? !is_dense(node.layout) : is_cut && !passes_on)
                return false;
            for (const auto& [operand, entry] :
                 std::span(node.operands).first(passes_on ? node.operands.size() : 0)) {
                const std::uint64_t size = operand->shape().size();
                const bool repeats =
                    operand->is_plain_number || (size == 1 && size < node.shape().size() &&
                                                 is_map(node.kind) && cut_axis(cuts, *operand) < 0);
                if (!repeats && size != node.shape().size()) return false;
                operands.push_back(!repeats ? want(operand, flat)
                                   : operand->is_plain_number
                                       ? want(operand, Cut::none)
                                       : want(reindex_node(operand, {}, "eval"), Cut::none));
            }
        } else if (is_cut &&
                   (node.kind != NodeKind::reindex || cut_axis(cuts, *node.operands[0].node) >= 0)) {
            const Cut& cut = cuts.at(node.serial);
            for (const Node::Link& link : source.operands)
                operands.push_back(want(link.node, cut.operands.at(operands.size())));
        }
        steps_[i].operands = std::move(operands);
        steps_[i].attributes = source.attributes;
        steps_[i].rule = node.layout;
    }
    return true;
}

void Pass::measure(NodeKind user) {
    std::vector<bool> is_stored(steps_.size());
    std::vector<std::uint64_t> input_items(steps_.size());
    const auto items = [this](std::size_t i) { return steps_[i].node->shape().size(); };
    // A reduction always fuses work that is larger than its inputs, such as the terms of a product.
    const auto give = [&](std::size_t i, NodeKind to) {
        if (to != NodeKind::reduce || items(i) <= input_items[i]) is_stored[i] = true;
    };
    for (const std::size_t i : order_) {
        const NodeKind kind = steps_[i].node->kind;
        const bool has_kernel = kind == NodeKind::reduce || kind == NodeKind::result;
        for (const std::size_t operand : steps_[i].operands) {
            input_items[i] = std::max(input_items[i], input_items[operand]);
            if (has_kernel) give(operand, kind);
        }
        if (has_kernel && !steps_[i].operands.empty()) is_stored[i] = true;
        if (has_kernel || steps_[i].operands.empty()) input_items[i] = items(i);
    }
    // A call that adds its pieces up reads a view of row-major rows where it lies.
    const auto is_view = [this](std::size_t i) {
        if (steps_[i].node->kind == NodeKind::reindex && !steps_[i].operands.empty())
            i = steps_[i].operands[0];
        return steps_[i].leaf && source_of(*steps_[i].node).about<Deferred>().is_flat;
    };
    for (const std::size_t value : values_) {
        if (user != NodeKind::call || !is_view(value)) give(value, user);
    }
    for (std::size_t i = 0; i < steps_.size(); ++i) {
        const auto& [node, axis] = std::pair(steps_[i].node.get(), steps_[i].axis);
        if (axis == Cut::none || !(is_stored[i] || steps_[i].leaf)) continue;
        const std::uint64_t bytes =
            bytes_in_array(axis == flat ? Shape() : with_extent(node->shape(), axis, 1), node->dtype);
        widest_bytes = std::max(widest_bytes, bytes);
        if (is_stored[i]) computed_bytes = std::min(computed_bytes + bytes, std::uint64_t{1} << 56);
    }
}

NodePtr Pass::piece_of(const Step& step, std::span<const NodePtr> operands, std::uint64_t count) const {
    const Node& node = *step.node;
    if (is_map(node.kind)) return remapped(node, operands);
    if (step.axis == flat) return operands[0];
    const Step& below = steps_[step.operands[0]];
    if (node.kind == NodeKind::reindex) {
        return reindex_node(operands[0],
                            rule_for_piece(step.rule, step.axis, below.node->shape(), below.axis, count),
                            "eval");
    }
    if (node.kind == NodeKind::reduce) {
        Reducer reducer = node.about<Reducer>();
        reducer.shape = operands[0]->shape();
        return reduce_node(std::move(reducer), operands);
    }
    Call call = *static_cast<const Call*>(step.attributes.get());
    for (Call::Result& result : call.results) result.shape = with_extent(result.shape, step.axis, count);
    std::vector<AnyExpr> given;
    for (const NodePtr& operand : operands) given.push_back(make_expr(operand));
    return node_of(call_results(std::move(call), given)[node.result_index], "eval");
}

std::vector<AnyExpr> Pass::pieces(RowRange range, std::span<const AnyExpr> stored) const {
    std::vector<NodePtr> made(steps_.size());
    for (const std::size_t i : order_) {
        const Step& step = steps_[i];
        if (step.axis == Cut::none) {
            made[i] = step.node;
        } else if (step.leaf) {
            made[i] = node_of(stored[*step.leaf], "eval");
        } else if (step.operands.empty()) {
            const AnyExpr all = step.axis == flat ? make_expr(step.node).reshape(-1) : make_expr(step.node);
            made[i] = node_of(all.slice(range.first, range.last, 1, Axis{std::max(step.axis, 0)}), "eval");
        } else {
            std::array<NodePtr, most_operands> operands;
            std::ranges::transform(step.operands, operands.begin(),
                                   [&](std::size_t each) { return made[each]; });
            made[i] = piece_of(step, std::span(operands).first(step.operands.size()), range.size());
        }
    }
    std::vector<AnyExpr> result;
    for (const std::size_t value : values_) result.push_back(make_expr(made[value]));
    return result;
}

}  // namespace clave::detail
