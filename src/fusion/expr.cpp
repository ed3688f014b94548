// Building expressions over real arrays.

#include <clave/any_expr.hpp>

#include "array/storage.hpp"
#include "core/access.hpp"
#include "core/fail.hpp"
#include "fusion/evaluate.hpp"

#include <algorithm>
#include <array>

namespace clave {
namespace {

using detail::fail;
using detail::make_expr;
using detail::node_of;
using detail::NodePtr;

/// Builds a node over `operands`, running the largest of them first for as long as the graph is too large for
/// one kernel. Graphs therefore stay small however long a chain of operations grows.
AnyExpr build_within_limits(std::span<NodePtr> operands, std::string_view operation, auto build) {
    for (;;) {
        NodePtr node = build();
        if (fits_one_kernel(*node, node->shape().rank())) return make_expr(std::move(node));
        const NodePtr largest =
            *std::max_element(operands.begin(), operands.end(),
                              [](const NodePtr& a, const NodePtr& b) { return a->nodes < b->nodes; });
        const NodePtr result = node_of(evaluate(largest, operation), operation);
        std::replace(operands.begin(), operands.end(), largest, result);
    }
}

}  // namespace

AnyExpr::AnyExpr(const AnyView& view) {
    detail::Storage& storage = detail::storage_of(view, "using an array");
    node_ = detail::input_node(storage.device(), view.dtype(), detail::Access::layout(view),
                               storage.shared_from_this(), storage.readers().add(detail::byte_range(view)));
}

AnyExpr::AnyExpr(Number number) : node_(detail::number_node(number)) {}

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

AnyExpr AnyExpr::call(std::string_view function, std::span<const AnyExpr> operands, ScalarType real) {
    const detail::Operation& operation = detail::find_operation(function);
    if (operands.size() != static_cast<std::size_t>(operation.arity)) {
        fail("{} takes {} operand{}, not {}", function, operation.arity, operation.arity == 1 ? "" : "s",
             operands.size());
    }
    if (!DType(real).is_float())
        fail("{}: integers cannot become {}, which is no float", function, DType(real));

    std::array<NodePtr, detail::most_operands> store;
    const std::span nodes(store.data(), operands.size());
    const Device* device = nullptr;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        nodes[i] = node_of(operands[i], function);
        if (nodes[i]->is_plain_number) continue;
        if (device != nullptr) detail::require_same_device(function, *device, nodes[i]->device);
        device = &nodes[i]->device;
    }
    return build_within_limits(nodes, function, [&] { return call_node(operation, nodes, real); });
}

AnyExpr AnyExpr::cast(DType dtype) const {
    if (node_of(*this, "cast")->dtype == dtype) return *this;
    NodePtr operand = node_;
    return build_within_limits({&operand, 1}, "cast", [&] { return cast_node(operand, dtype, "cast"); });
}

Device AnyExpr::device() const { return node_of(*this, "device")->device; }

DType AnyExpr::dtype() const { return node_of(*this, "dtype")->dtype; }

const Shape& AnyExpr::shape() const { return node_of(*this, "shape")->shape(); }

}  // namespace clave
