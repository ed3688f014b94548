#include "ops/linalg/coefficient.hpp"

#include "evaluate/evaluate.hpp"
#include "ops/operands.hpp"
#include "types/types.hpp"

namespace clave::detail {

Coefficient::Coefficient(std::string_view operation, std::string_view name, const AnyExpr& value,
                         const AnyView& output)
    : operation_(operation) {
    const Node& node = *node_of(value, operation);
    const DType dtype = output.dtype();
    value_ = round_to(node.is_plain_number ? node.value : Number(0), dtype.scalar());
    if (node.is_plain_number) return;
    if (value.shape().size() != 1 || !value.dtype().is_number()) {
        fail("{}: {} is {} of shape {}, and must be one number", operation, name, value.dtype(),
             value.shape());
    }
    if (!widens(node, dtype))
        fail("{}: {} is {} and would be narrowed to {}; cast it first", operation, name, value.dtype(),
             dtype);
    require_same_device(operation, output.device(), value.device());
    item_ = view_of(value.cast(dtype), operation);
    if (may_overlap(*item_, output)) item_ = item_->clone();
}

std::uint64_t Coefficient::bytes_as_beta(const AnyView& output) const {
    return bytes_of(output) * (item_ || value_.to_double() != 0 ? 2 : 1);
}

void Coefficient::add_to(Launch& launch) const {
    launch.bytes(value_.data(), value_.dtype().size());
    item_ ? add_array(launch, *item_, Use::read, operation_) : launch.arg(cl_mem{}).arg(std::int64_t{-1});
}

}  // namespace clave::detail
