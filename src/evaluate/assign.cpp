// The members of arrays and views that run an expression.

#include <clave/any_expr.hpp>

#include "array/storage.hpp"
#include "core/access.hpp"
#include "core/fail.hpp"
#include "evaluate/evaluate.hpp"
#include "types/structs.hpp"

#include <utility>

namespace clave {

using detail::fail;
using detail::node_of;

namespace {

detail::NodePtr take_node(AnyExpr value, std::string_view operation) {
    node_of(value, operation);
    return std::move(detail::Access::node(value));
}

}  // namespace

AnyArray::AnyArray(AnyExpr value)
    : AnyArray(evaluate(take_node(std::move(value), "assignment"), "assignment")) {}

AnyArray& AnyArray::operator=(AnyExpr value) {
    constexpr std::string_view operation = "assignment";
    detail::NodePtr root = take_node(std::move(value), operation);
    detail::Storage* storage = settled().storage_.get();
    if (storage != nullptr) storage->require_unmapped(operation);

    const bool fits = storage != nullptr && whole_.storage_.use_count() == 1 && !storage->is_pending() &&
                      storage->device() == root->device &&
                      root->shape().size() <= storage->capacity() / root->dtype.size();
    if (!fits) return *this = evaluate(std::move(root), operation);
    // Sending appended items may leave less capacity than was planned for them.
    storage->buffer(operation, detail::Use::write);
    AnyView target = detail::make_view(whole_.storage_, root->dtype, detail::dense_layout(root->shape()));
    storage->grow(target.size() * target.dtype().size(), size() * dtype().size());
    evaluate_into(target, std::move(root), operation, true);
    if (target.shape() != shape() || target.dtype() != dtype()) storage->note_rebinding();
    whole_ = std::move(target);
    return *this;
}

AnyArray AnyView::clone() const {
    return storage_ ? evaluate(take_node(*this, "clone"), "clone") : AnyArray(dtype_);
}

void AnyView::assign(AnyExpr value) const {
    const detail::Node& root = *node_of(value, "assign");
    if (root.is_plain_number) {
        return evaluate_into(*this, cast_node(node_of(value, "assign"), dtype_, "assign"), "assign");
    }
    detail::require_same_device("assign", detail::writable_storage_of(*this, "assign").device(), root.device);
    if (!widens(root, dtype_)) {
        fail("assign: items of {} would be narrowed to {}; cast them first", root.dtype, dtype_);
    }
    detail::require_same_layout("assign", root.dtype, dtype_);
    if (detail::broadcast_shapes(root.shape(), shape()) != shape()) {
        fail("assign: a value of shape {} does not broadcast to the target's shape {}", root.shape(),
             shape());
    }
    detail::NodePtr converted = take_node(std::move(value).cast(dtype_), "assign");
    evaluate_into(*this, std::move(converted), "assign");
}

}  // namespace clave
