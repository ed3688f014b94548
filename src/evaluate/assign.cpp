// The members of arrays and views that run an expression.

#include <clave/any_expr.hpp>

#include "array/storage.hpp"
#include "core/fail.hpp"
#include "evaluate/evaluate.hpp"
#include "types/structs.hpp"

#include <utility>

namespace clave {

using detail::fail;
using detail::node_of;

AnyArray::AnyArray(const AnyExpr& value) : AnyArray(evaluate(node_of(value, "assignment"), "assignment")) {}

AnyArray& AnyArray::operator=(const AnyExpr& value) {
    constexpr std::string_view operation = "assignment";
    const detail::NodePtr& root = node_of(value, operation);
    detail::Storage* storage = settled().storage_.get();
    if (storage != nullptr) storage->require_unmapped(operation);

    const bool alone = storage != nullptr && whole_.storage_.use_count() == 1;
    if (alone && storage->device() == root->device &&
        root->shape().size() <= storage->capacity() / root->dtype.size()) {
        // Sending appended items may leave less capacity than was planned for them.
        storage->buffer(operation, detail::Use::write);
        AnyView target = detail::make_view(whole_.storage_, root->dtype, detail::dense_layout(root->shape()));
        storage->grow(target.size() * target.dtype().size(), size() * dtype().size());
        evaluate_into(target, root, operation);
        if (target.size() * target.dtype().size() < size() * dtype().size()) {
            storage->readers().invalidate(detail::every_byte);  // items past the new size are gone too
        }
        whole_ = std::move(target);
        return *this;
    }
    AnyArray result = evaluate(root, operation);
    // Older expressions go stale alike, whether or not the value happened to fit.
    if (alone) storage->readers().invalidate(detail::every_byte);
    return *this = std::move(result);
}

AnyArray AnyView::clone() const {
    return storage_ ? evaluate(node_of(*this, "clone"), "clone") : AnyArray(dtype_);
}

void AnyView::assign(const AnyExpr& value) const {
    const detail::Node& root = *node_of(value, "assign");
    if (root.is_plain_number) {
        return evaluate_into(*this, cast_node(node_of(value, "assign"), dtype_, "assign"), "assign");
    }
    detail::require_same_device("assign", detail::storage_of(*this, "assign").device(), root.device);
    if (!widens(root, dtype_)) {
        fail("assign: items of {} would be narrowed to {}; cast them first", root.dtype, dtype_);
    }
    detail::require_same_layout("assign", root.dtype, dtype_);
    if (detail::broadcast_shapes(root.shape(), shape()) != shape()) {
        fail("assign: a value of shape {} does not broadcast to the target's shape {}", root.shape(),
             shape());
    }
    evaluate_into(*this, node_of(value.cast(dtype_), "assign"), "assign");
}

}  // namespace clave
