// Building expressions over real arrays.

#include <clave/any_expr.hpp>

#include "array/storage.hpp"
#include "core/access.hpp"
#include "core/fail.hpp"
#include "evaluate/evaluate.hpp"
#include "graph/rewrites.hpp"
#include "graph/user_function.hpp"
#include "types/types.hpp"

#include <type_traits>

namespace clave {
namespace {

using detail::fail;
using detail::make_expr;
using detail::node_of;
using detail::NodePtr;

/// Checks the operands' count and device, and has `build` make a node of theirs.
AnyExpr build_call(std::string_view name, std::size_t arity, std::span<const AnyExpr> operands, auto build) {
    if (operands.size() != arity)
        fail("{} takes {} operand{}, not {}", name, arity, arity == 1 ? "" : "s", operands.size());
    const Device* device = nullptr;
    for (const AnyExpr& operand : operands) {
        const detail::Node& node = *node_of(operand, name);
        if (node.is_plain_number) continue;
        if (device != nullptr && *device != node.device)
            detail::require_same_device(name, *device, node.device);
        device = &node.device;
    }
    // An expression is only its pointer, and copies would cost two atomic operations each.
    static_assert(std::is_standard_layout_v<AnyExpr> && sizeof(AnyExpr) == sizeof(NodePtr));
    const std::span nodes(reinterpret_cast<const NodePtr*>(operands.data()), operands.size());
    return make_expr(build(nodes));
}

/// Null if the storage has its items by now, or if the view has both parts of complex ones.
NodePtr pending_items(const detail::Storage& storage, const AnyView& view, std::string_view operation) {
    const auto lock = detail::lock_graph();
    const NodePtr& all = storage.pending;
    detail::Layout layout = detail::Access::layout(view);
    if (!all) return nullptr;
    if (!all->dtype.is_complex() || view.dtype() == all->dtype) return reindex_node(all, layout, operation);
    for (int axis = 0; axis < layout.shape.rank(); ++axis) {
        if (layout.shape[axis] > 1 && layout.strides[axis] % 2 != 0) return nullptr;
        layout.strides[axis] /= 2;
    }
    const std::string_view part = std::exchange(layout.offset, layout.offset / 2) % 2 == 0 ? "real" : "imag";
    return detail::call_by_name(part, {reindex_node(all, layout, operation)});
}

}  // namespace

AnyExpr detail::apply(const MapFunction& function, std::span<const AnyExpr> operands, Promotion promotion) {
    return build_call(
        function.name, static_cast<std::size_t>(function.arity), operands,
        [&](std::span<const NodePtr> nodes) { return rewritten_call(function, nodes, promotion); });
}

AnyExpr detail::apply(const std::shared_ptr<const UserFunction>& function,
                      std::span<const AnyExpr> operands) {
    return build_call(function->name, function->parameters.size(), operands,
                      [&](std::span<const NodePtr> nodes) { return function_node(function, nodes); });
}

AnyExpr::AnyExpr(const AnyView& view) {
    constexpr std::string_view operation = "using an array";
    const auto& storage = detail::Access::storage(view);
    const detail::Layout& layout = detail::Access::layout(view);
    if (!storage) detail::storage_of(view, operation);
    detail::note_view(view);
    // What the host writes through a mapping could not be told from the items that were there before.
    if (view.size() != 0) storage->require_unmapped(operation, detail::Use::read);
    if (storage->is_pending()) node_ = pending_items(*storage, view, operation);
    if (node_) return;
    storage->store_pending(operation);
    node_ = input_node(storage->device(), view.dtype(), layout, storage->shared_from_this());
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
    detail::require_real_option(function, promotion.real);
    return detail::apply(detail::find_function(function), operands, promotion);
}

AnyExpr AnyExpr::cast(DType dtype) const& {
    if (node_of(*this, "cast")->dtype == dtype) {
        // Doubles that are asked for are no longer merely promoted.
        return node_->is_plain_number ? *this : make_expr(with_strength(node_, detail::Strength::strong));
    }
    return make_expr(cast_node(node_, dtype, "cast"));
}

AnyExpr AnyExpr::slice(Index begin, Index end, Index step, Axis axis) const {
    const detail::Layout rule =
        sliced(detail::dense_layout(shape()), begin.value(), end.value(), step.value(), axis);
    return make_expr(reindex_node(node_, rule, "slice"));
}

AnyExpr AnyExpr::reshape(const NewShape& new_shape) const {
    return make_expr(reindex_node(node_, detail::dense_layout(new_shape.fitted_to(shape())), "reshape"));
}

AnyExpr AnyExpr::transpose() const {
    return make_expr(reindex_node(node_, transposed(detail::dense_layout(shape())), "transpose"));
}

AnyExpr AnyExpr::transpose(Axis first, Axis second) const {
    return make_expr(
        reindex_node(node_, transposed(detail::dense_layout(shape()), first, second), "transpose"));
}

Device AnyExpr::device() const { return node_of(*this, "device")->device; }

DType AnyExpr::dtype() const { return node_of(*this, "dtype")->dtype; }

const Shape& AnyExpr::shape() const { return node_of(*this, "shape")->shape(); }

}  // namespace clave
