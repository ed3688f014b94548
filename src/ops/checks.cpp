#include "ops/checks.hpp"

#include <clave/reduce.hpp>

#include "array/storage.hpp"
#include "core/access.hpp"
#include "core/fail.hpp"
#include "evaluate/evaluate.hpp"
#include "graph/user_function.hpp"
#include "tuning/mesa.hpp"
#include "types/structs.hpp"

namespace clave::detail {

void require_array(std::string_view operation, const AnyExpr& operand) {
    const Node& node = *node_of(operand, operation);
    if (node.is_plain_number) fail("{}: {} is a plain number; give an array", operation, node.value);
}

Device device_of(std::string_view operation, const AnyExpr& operand, std::string_view role) {
    const Node& node = *node_of(operand, operation);
    if (node.is_plain_number)
        fail("{}: '{}' must be an array, not the plain number {}", operation, role, node.value);
    return node.device;
}

void require_numbers(std::string_view operation, const AnyExpr& operand, std::string_view other_way) {
    if (const DType dtype = node_of(operand, operation)->dtype; !dtype.is_number()) {
        fail("{}: items of {} are not numbers; view them as numbers with as<T>(){}", operation, dtype,
             other_way);
    }
}

void require_fit(std::string_view operation, const AnyView& target, const Device& device, DType dtype) {
    Storage& storage = writable_storage_of(target, operation);
    require_same_device(operation, device, storage.device());
    if (target.dtype() != dtype)
        fail("{}: the result is {}, but the output is {}", operation, dtype, target.dtype());
    require_same_layout(operation, dtype, target.dtype());
    if (target.size() != 0) storage.require_unmapped(operation);
}

void require_target(std::string_view operation, const AnyView& target, const Device& device, DType dtype) {
    require_fit(operation, target, device, dtype);
    begin_write(target, operation);
}

void require_output(std::string_view operation, const AnyView& target, const Device& device, DType dtype,
                    const Shape& shape) {
    require_fit(operation, target, device, dtype);
    if (target.shape() != shape)
        fail("{}: the result has shape {}, but the output has shape {}", operation, shape, target.shape());
}

const UserFunction& binary_function(std::string_view operation, const AnyFunction& combine) {
    const UserFunction* function = Access::function(combine).get();
    if (function == nullptr) fail("{}: the Function is default-constructed or moved from", operation);
    if (function->parameters != std::vector{function->result, function->result})
        fail("{}: '{}' must take two values of the type that it gives", operation, function->prototype());
    return *function;
}

AnyExpr meeting(const AnyExpr& value, const AnyExpr& other) {
    const NodePtr& node = Access::node(value);
    const NodePtr& met = Access::node(other);
    const bool is_rounded = node && met && node->strength == Strength::promoted &&
                            met->strength == Strength::strong && met->dtype == ScalarType::float32;
    return is_rounded ? value.cast(met->dtype) : value;
}

DType product_type(std::string_view operation, const AnyExpr& a, const AnyExpr& b, const AnyView* output) {
    const NodePtr both[] = {node_of(a, operation), node_of(b, operation)};
    require_same_device(operation, a.device(), b.device());
    if (!a.dtype().is_number() || !b.dtype().is_number())
        fail("{}: cannot multiply {} by {}, since both must be numbers", operation, a.dtype(), b.dtype());
    if (output != nullptr && (a.dtype().is_inexact() || b.dtype().is_inexact())) {
        const DType narrow = output->dtype();
        if ((narrow == ScalarType::float32 || narrow == ScalarType::complex64) && widens(*both[0], narrow) &&
            widens(*both[1], narrow))
            return narrow;
    }
    const DType dtype = common_type(operation, TypeRule::common, both, {}).scalar;
    context_of(a.device(), operation).require_support(operation, dtype);
    return dtype;
}

void require_combinable(std::string_view operation, const Device& device, DType dtype) {
    if (!spoils_in_local_memory(device.info(), dtype.size())) return;
    fail(
        "{}: the driver of {} spoils structs of {} bytes; pad them to a multiple of 4, or use Mesa 25 or "
        "later",
        operation, device.info().name, dtype.size());
}

std::optional<std::uint64_t> first_true(const AnyExpr& mask) {
    const auto count = static_cast<std::int64_t>(mask.shape().size());
    if (count == 0) return std::nullopt;
    const AnyExpr positions = AnyExpr::iota(mask.device(), ScalarType::int64, mask.shape());
    const AnyExpr places = AnyExpr::call("where", {mask, positions, count});
    const std::int64_t first = Expr<std::int64_t>(reduction(places, Reduction::min)).item();
    return first < count ? std::optional<std::uint64_t>(first) : std::nullopt;
}

std::optional<Offender> first_outside(const AnyExpr& integers, std::int64_t least, std::int64_t end) {
    const bool is_signed = integers.dtype().is_signed();
    const AnyExpr wide = integers.cast(is_signed ? ScalarType::int64 : ScalarType::uint64);
    AnyExpr outside = AnyExpr::call("greater_equal", {wide, end});
    if (is_signed) outside = AnyExpr::call("logical_or", {outside, AnyExpr::call("less", {wide, least})});
    const std::optional<std::uint64_t> first = first_true(outside);
    if (!first) return std::nullopt;
    return Offender{*first, wide.at(*first)};
}

void require_inside(std::string_view operation, const AnyExpr& indices, std::uint64_t length) {
    const auto end = static_cast<std::int64_t>(length);
    if (const std::optional<Offender> bad = first_outside(indices, -end, end)) {
        fail<SubscriptError>("{}: index {} at position {} is out of range for length {}", operation,
                             bad->value, bad->position, length);
    }
}

}  // namespace clave::detail
