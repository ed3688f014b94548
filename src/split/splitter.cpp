#include "split/splitter.hpp"

#include "array/storage.hpp"
#include "core/access.hpp"
#include "core/layout.hpp"

#include <algorithm>
#include <ranges>

namespace clave::detail {
namespace {

class Busy {
public:
    explicit Busy(bool& flag) : flag_(flag) { flag_ = true; }
    Busy(const Busy&) = delete;
    Busy& operator=(const Busy&) = delete;
    ~Busy() { flag_ = false; }

private:
    bool& flag_;
};

double size_in_bytes(const Node& node) {
    return static_cast<double>(bytes_in_array(node.shape(), node.dtype));
}

AnyExpr with_axis_first(const AnyExpr& value, int axis) { return value.transpose({0}, {std::max(axis, 0)}); }

}  // namespace

Splitter::Splitter(SplitBackend& backend) : backend_(backend), first_serial_(number_node(0)->serial) {}

AnyArray Splitter::compute(const AnyExpr& value) {
    {
        const Busy busy(is_busy_);
        const int axis = settle(node_of(value, "eval"));
        if (axis == 0 || axis == Cut::any_axis)
            return backend_.collect(pass_along(value, 0, true), value.shape());
    }
    return AnyArray(value);
}

bool Splitter::save(const AnyExpr& value, const std::string& path) {
    const Busy busy(is_busy_);
    const int axis = settle(node_of(value, "eval"));
    const auto earlier = std::span(value.shape().begin(), std::max(axis, 0));
    if (axis == Cut::none || std::ranges::any_of(earlier, [](std::uint64_t extent) { return extent != 1; }))
        return false;
    backend_.save_rows(pass_along(value, axis, true), value.shape(), path);
    return true;
}

std::vector<Root> Splitter::prepare(std::span<const Root> roots) {
    if (is_busy_) return {};
    const Busy busy(is_busy_);
    std::vector<Root> ready(roots.begin(), roots.end());
    for (Root& root : ready) {
        if (settle(root.node) < 0) continue;
        const NodePtr stored = whole(root.node);
        if (root.is_kept && stored != root.node) {
            store(*root.node, view_of(make_expr(stored), "eval"));
        } else {
            root.node = stored;
        }
    }
    return ready;
}

std::vector<NodePtr> Splitter::operands_of(const Node& node) const {
    std::vector<NodePtr> operands;
    if (node.serial < first_serial_) return operands;
    const auto lock = lock_graph();
    for (const Node::Link& link : source_of(node).operands) operands.push_back(link.node);
    return operands;
}

int Splitter::settle(const NodePtr& root) {
    std::vector<std::pair<NodePtr, bool>> stack{{root, false}};
    while (!stack.empty()) {
        const auto [node, has_waited] = std::move(stack.back());
        stack.pop_back();
        if (node->kind == NodeKind::input || cuts_.contains(node->serial)) continue;
        std::vector<NodePtr> operands = operands_of(*node);
        if (has_waited) {
            const Cut cut = settle_node(node, std::move(operands));
            cuts_[node->serial] = cut;
            continue;
        }
        stack.emplace_back(node, true);
        for (NodePtr& operand : operands | std::views::reverse) stack.emplace_back(std::move(operand), false);
    }
    return axis_of(root);
}

bool Splitter::is_large(const Node& node) const {
    return node.shape().rank() > 0 && backend_.is_large(bytes_in_array(node.shape(), node.dtype));
}

Cut Splitter::settle_node(const NodePtr& node, std::vector<NodePtr> operands) {
    if (node->shape().size() == 0) {
        if (std::ranges::any_of(operands, [this](const NodePtr& operand) { return axis_of(operand) >= 0; }))
            store(*node, AnyArray::uninitialized(node->device, node->dtype, node->shape()));
        return {};
    }
    if (node->kind == NodeKind::deferred) return {0};
    if (const auto lock = lock_graph(); node->storage) return {};
    const Cut at_hand{is_large(*node) ? Cut::any_axis : Cut::none};
    if (operands.empty()) return at_hand;

    Cut cut;
    if (is_map(node->kind)) {
        cut = cut_of_map(*node, operands);
    } else if (node->kind == NodeKind::reduce) {
        cut = cut_of_reduction(*node, operands);
    } else if (node->kind == NodeKind::result) {
        if (run_collective(*node, operands)) return {0};
        cut = cut_of_call(*node, operands);
    } else if (const int axis = axis_of(operands[0]); axis >= 0 && node->kind == NodeKind::reindex) {
        cut.axis = axis_after_reindex(node->layout, operands[0]->shape(), axis).value_or(Cut::none);
        if (cut.axis != Cut::none) cut.operands[0] = axis;
        if (cut.axis == Cut::none && axis == 0 && read_picked_rows(*node, operands[0])) return {};
    }

    for (std::size_t i = 0; i < operands.size(); ++i) {
        if (axis_of(operands[i]) >= 0 && axis_of(operands[i]) != cut.operands.at(i)) {
            make_whole(*node, operands, i);
        } else if (node->kind == NodeKind::result && cut.axis != Cut::none &&
                   cut.operands.at(i) == Cut::none && !(lock_graph(), operands[i]->operands.empty())) {
            store_nodes({operands[i]}, "eval");  // or each piece would compute it again
        }
    }
    if (cut.axis == Split::summed) {
        const bool takes_all =
            node->kind == NodeKind::reduce
                ? node->shape().rank() == 0
                : std::ranges::any_of(source_of(*node).about<Call>().splits,
                                      [](const Split& split) { return split.operands[0] == Split::items; });
        const Pass pass(cuts_, operands, std::span(cut.operands).first(operands.size()), takes_all, {},
                        source_of(*node).kind);
        store(*node, backend_.fold(pass, Partials(*node)));
        return {};
    }
    if (cut.axis != Cut::none) return cut;
    if (is_itemwise(node->kind) || node->kind == NodeKind::reindex || has_choice(*node)) return at_hand;
    operands.clear();
    store_nodes({node}, "eval");
    return {};
}

// It takes the axis that leaves least to collect. But one small operand alone does not lead it away from the
// rows, since a later axis cannot be saved in pieces.
Cut Splitter::cut_of_map(const Node& node, std::span<const NodePtr> operands) const {
    const Shape& shape = node.shape();
    Cut cut;
    double most_bytes = 0;
    for (int axis = 0; axis < shape.rank(); ++axis) {
        double bytes = 0;
        int followers = 0;
        bool has_full_size = false;
        for (const NodePtr& operand : operands) {
            const int own = axis_of(operand);
            if (own < 0 || own != axis_before_broadcast(operand->shape(), shape, axis)) continue;
            bytes += size_in_bytes(*operand);
            ++followers;
            has_full_size = has_full_size || operand->shape().size() == shape.size();
        }
        if (bytes <= most_bytes || (axis != 0 && followers == 1 && !has_full_size)) continue;
        most_bytes = bytes;
        cut.axis = axis;
    }
    for (std::size_t i = 0; i < operands.size() && cut.axis != Cut::none; ++i)
        cut.operands.at(i) = axis_before_broadcast(operands[i]->shape(), shape, cut.axis);
    return cut;
}

Cut Splitter::cut_of_reduction(const Node& node, std::span<const NodePtr> parts) const {
    if (axis_of(parts[0]) == Cut::none) return {};
    const auto& reducer = node.about<Reducer>();
    const int axis = std::max(axis_of(parts[0]), 0);
    const auto earlier =
        static_cast<int>(std::ranges::count_if(reducer.axes, [axis](int each) { return each < axis; }));
    // Positions and users' functions need the pieces in the order of their items.
    if (reducer.axes.contains(axis) && earlier != 0 && reducer.operation == nullptr) return {};
    Cut cut{reducer.axes.contains(axis) ? Split::summed : axis - earlier};
    for (std::size_t i = 0; i < parts.size(); ++i)
        cut.operands.at(i) = axis_before_broadcast(parts[i]->shape(), reducer.shape, axis);
    return cut;
}

// Of the call's ways, and of running it whole, it takes the one that needs least of large arrays at once.
Cut Splitter::cut_of_call(const Node& result, std::span<const NodePtr> operands) const {
    const auto cost_of = [&](const Cut& cut) {
        const bool is_whole = cut.axis == Cut::none || cut.axis == Split::summed;
        double bytes = is_whole && is_large(result) ? size_in_bytes(result) : 0;
        for (std::size_t i = 0; i < operands.size(); ++i) {
            const int own = axis_of(operands[i]);
            const int wanted = cut.operands.at(i);
            if (own == Cut::any_axis ? wanted == Cut::none : own >= 0 && own != wanted)
                bytes += size_in_bytes(*operands[i]);
        }
        return bytes;
    };
    const auto from_first = [](int axis, const Node& node) {
        return axis < 0 ? axis + node.shape().rank() : axis;
    };
    Cut best;
    for (const Split& split : source_of(result).about<Call>().splits) {
        Cut cut{from_first(split.results, result)};
        bool fits = true;
        for (std::size_t i = 0; i < operands.size(); ++i) {
            const int axis = split.operands.at(i);
            if (axis == Split::whole) continue;
            cut.operands.at(i) =
                axis == Split::items ? std::max(axis_of(operands[i]), 0) : from_first(axis, *operands[i]);
            fits = fits && operands[i]->shape().rank() > 0 && operands[i]->shape().size() > 0;
        }
        if (fits && cost_of(cut) < cost_of(best)) best = cut;
    }
    return best;
}

bool Splitter::read_picked_rows(const Node& reindex, const NodePtr& operand) {
    const Shape& shape = operand->shape();
    const std::uint64_t row = shape.size() / shape[0];
    const ByteRange picked = byte_range(reindex.layout, 1);
    const RowRange rows{picked.begin / row, (picked.end - 1) / row + 1};
    if (rows.size() == shape[0]) return false;
    const AnyView items = backend_.collect(Pass(cuts_, {&operand, 1}, std::array{0}, true, rows),
                                           with_extent(shape, 0, rows.size()));
    Layout rule = reindex.layout;
    rule.offset -= static_cast<std::int64_t>(rows.first * row);
    store(reindex, make_view(Access::storage(items), reindex.dtype, rule));
    return true;
}

bool Splitter::run_collective(const Node& result, std::vector<NodePtr>& operands) {
    const auto& call = source_of(result).about<Call>();
    if (!call.collective.has_value()) return false;
    std::vector<AnyExpr> given;
    for (std::size_t i = 0; i < operands.size(); ++i) {
        if (operands[i]->shape().size() == 0) return false;
        if (axis_of(operands[i]) >= 0 && operands[i]->shape().size() == 1) make_whole(result, operands, i);
        given.push_back(make_expr(operands[i]));
    }
    const auto pass_of = [this](const AnyExpr& value) {
        const NodePtr& node = node_of(value, "eval");
        return pass_along(settle(node) > 0 ? make_expr(whole(node)) : value, 0, false);
    };
    std::optional<Deferred> rows = backend_.run_collective(call, result.result_index, given, pass_of);
    if (!rows) return false;
    const AnyExpr leaf = deferred_leaf(result.device, result.dtype, result.shape(), std::move(*rows));
    const auto lock = lock_graph();
    result.replace_operand(0, node_of(leaf, "eval"));
    return true;
}

Pass Splitter::pass_along(const AnyExpr& value, int axis, bool may_flatten) {
    const NodePtr turned = node_of(with_axis_first(value, axis), "eval");
    settle(turned);
    return {cuts_, {&turned, 1}, std::array{0}, may_flatten};
}

NodePtr Splitter::whole(const NodePtr& node) {
    const bool is_leaf = node->kind == NodeKind::deferred;
    if (NodePtr known = is_leaf ? whole_leaves_[node->serial].lock() : nullptr) return known;
    const int axis = axis_of(node);
    const AnyExpr value = make_expr(node);
    const AnyView items =
        backend_.collect(pass_along(value, axis, true), with_axis_first(value, axis).shape())
            .view()
            .transpose({0}, {axis});
    if (!is_leaf) {
        store(*node, items);
        return node;
    }
    // The scheduler takes a node before its users by its serial number.
    const NodePtr copy = node_of(items, "eval");
    std::const_pointer_cast<Node>(copy)->serial = node->serial;
    whole_leaves_[node->serial] = copy;
    return copy;
}

void Splitter::make_whole(const Node& user, std::vector<NodePtr>& operands, std::size_t index) {
    operands[index] = whole(operands[index]);
    const auto lock = lock_graph();
    source_of(user).replace_operand(index, operands[index]);
}

void Splitter::store(const Node& node, const AnyView& items) {
    cuts_[node.serial] = {};
    const auto lock = lock_graph();
    node.store_at(Access::storage(items)->shared_from_this(), Access::layout(items));
}

}  // namespace clave::detail
