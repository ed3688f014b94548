// Building expressions over real arrays.

#include <clave/any_expr.hpp>

#include "array/storage.hpp"
#include "core/access.hpp"
#include "core/fail.hpp"
#include "evaluate/evaluate.hpp"
#include "evaluate/rows.hpp"
#include "graph/rewrites.hpp"
#include "graph/user_function.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace clave {
namespace {

using detail::fail;
using detail::make_expr;
using detail::node_of;
using detail::NodePtr;

/// Runs a part of a large graph now. The result still goes stale with the part's latest inputs.
NodePtr evaluated_part(const NodePtr& part, std::string_view operation) {
    if (part->has_deferred) {
        return deferred_node(part, part->dtype, part->shape(),
                             [](const AnyExpr& piece) { return AnyExpr(AnyArray(piece)); });
    }
    constexpr std::size_t most_remembered = 256;  // or a long chain would take quadratic time
    auto result = std::make_shared<detail::Node>(*node_of(evaluate(part, operation), operation));
    result->strength = part->strength;
    std::vector<const detail::Node*> nodes{part.get()};
    std::set<const void*> seen;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        for (const NodePtr& operand : nodes[i]->operands) {
            if (operand && seen.insert(operand.get()).second) nodes.push_back(operand.get());
        }
    }
    auto& flags = result->sources_stale;
    const auto remember = [&](const auto& flag) {
        // A flag that nothing else holds belongs to an array that is gone.
        if (flag.use_count() > 1 && flags.size() < most_remembered && seen.insert(flag.get()).second)
            flags.push_back(flag);
    };
    for (const detail::Node* node : nodes) remember(node->stale);
    for (const detail::Node* node : nodes)
        std::for_each(node->sources_stale.begin(), node->sources_stale.end(), remember);
    return result;
}

/// Builds a node over `operands`, running the largest of them first for as long as the graph is too large for
/// one kernel. Graphs therefore stay small however long a chain of operations grows.
AnyExpr build_within_limits(std::span<NodePtr> operands, std::string_view operation, auto build) {
    for (;;) {
        NodePtr node = build();
        if (fits_one_kernel(*node, node->shape().rank())) return make_expr(std::move(node));
        const NodePtr largest =
            *std::max_element(operands.begin(), operands.end(),
                              [](const NodePtr& a, const NodePtr& b) { return a->nodes < b->nodes; });
        const NodePtr result = evaluated_part(largest, operation);
        std::replace(operands.begin(), operands.end(), largest, result);
    }
}

/// Checks the operands' count and device, and has `build` make a node of theirs.
AnyExpr build_call(std::string_view name, std::size_t arity, std::span<const AnyExpr> operands, auto build) {
    if (operands.size() != arity)
        fail("{} takes {} operand{}, not {}", name, arity, arity == 1 ? "" : "s", operands.size());
    std::array<NodePtr, detail::most_operands> store;
    const std::span nodes(store.data(), operands.size());
    const Device* device = nullptr;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        nodes[i] = node_of(operands[i], name);
        if (nodes[i]->is_plain_number) continue;
        if (device != nullptr) detail::require_same_device(name, *device, nodes[i]->device);
        device = &nodes[i]->device;
    }
    return build_within_limits(nodes, name, [&] { return build(nodes); });
}

}  // namespace

AnyExpr detail::apply(const MapFunction& operation, std::span<const AnyExpr> operands, Promotion promotion) {
    return build_call(
        operation.name, static_cast<std::size_t>(operation.arity), operands,
        [&](std::span<const NodePtr> nodes) { return rewritten_call(operation, nodes, promotion); });
}

AnyExpr detail::apply(const std::shared_ptr<const UserFunction>& function,
                      std::span<const AnyExpr> operands) {
    return build_call(function->name, function->parameters.size(), operands,
                      [&](std::span<const NodePtr> nodes) { return function_node(function, nodes); });
}

AnyExpr::AnyExpr(const AnyView& view) {
    detail::Storage& storage = detail::storage_of(view, "using an array");
    node_ = detail::input_node(storage.device(), view.dtype(), detail::Access::layout(view),
                               storage.shared_from_this(), storage.readers().add(detail::byte_range(view)));
}

AnyExpr::AnyExpr(Number number) : node_(detail::number_node(number)) {}

AnyExpr AnyExpr::scalar(Number number) {
    return make_expr(detail::number_node(number, detail::Strength::strong));
}

AnyExpr AnyExpr::iota(const Device& device, DType dtype, const Shape& shape) {
    detail::context_of(device, "iota");
    return make_expr(detail::iota_node(device, dtype, shape));
}

AnyExpr AnyExpr::zeros(const Device& device, DType dtype, const Shape& shape) {
    detail::context_of(device, "zeros");
    return full(device, dtype, shape, std::vector<std::byte>(dtype.size()).data());
}

AnyExpr AnyExpr::full(const Device& device, DType dtype, const Shape& shape, const void* item) {
    detail::context_of(device, "full");
    if (dtype.is_number()) return make_expr(detail::full_node(device, shape, Number(dtype, item)));
    // A struct may be too large for a kernel argument, so it is one stored item seen through zero strides.
    const AnyView stored = AnyArray::uninitialized(device, dtype, {});
    stored.set(0, item);
    return detail::make_view(detail::Access::storage(stored), dtype, {shape});
}

AnyExpr AnyExpr::call(std::string_view function, std::span<const AnyExpr> operands, Promotion promotion) {
    if (!DType(promotion.real).is_float())
        fail("{}: integers cannot become {}, which is no float", function, DType(promotion.real));
    return detail::apply(detail::find_function(function), operands, promotion);
}

AnyExpr AnyExpr::cast(DType dtype) const {
    if (node_of(*this, "cast")->dtype == dtype) {
        // Doubles that are asked for are no longer merely promoted.
        return node_->is_plain_number ? *this : make_expr(with_strength(node_, detail::Strength::strong));
    }
    NodePtr operand = node_;
    return build_within_limits({&operand, 1}, "cast", [&] { return cast_node(operand, dtype, "cast"); });
}

Device AnyExpr::device() const { return node_of(*this, "device")->device; }

DType AnyExpr::dtype() const { return node_of(*this, "dtype")->dtype; }

const Shape& AnyExpr::shape() const { return node_of(*this, "shape")->shape(); }

}  // namespace clave
