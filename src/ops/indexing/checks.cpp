#include "ops/indexing/checks.hpp"

#include <clave/reduce.hpp>

#include "core/fail.hpp"
#include "evaluate/evaluate.hpp"

namespace clave::detail {

std::optional<Offender> first_outside(const AnyExpr& integers, std::int64_t least, std::int64_t end) {
    const auto count = static_cast<std::int64_t>(integers.shape().size());
    if (count == 0) return std::nullopt;
    const bool is_signed = integers.dtype().is_signed();
    const AnyExpr wide = integers.cast(is_signed ? ScalarType::int64 : ScalarType::uint64);
    AnyExpr outside = AnyExpr::call("greater_equal", {wide, end});
    if (is_signed) outside = AnyExpr::call("logical_or", {outside, AnyExpr::call("less", {wide, least})});
    const AnyExpr positions = AnyExpr::iota(integers.device(), ScalarType::int64, integers.shape());

    const AnyExpr places = AnyExpr::call("where", {outside, positions, count});
    const std::int64_t first = Expr<std::int64_t>(reduction(places, Reduction::min)).item();
    if (first == count) return std::nullopt;
    const AnyExpr alone = AnyExpr::call("where", {AnyExpr::call("equal", {positions, first}), wide, 0});
    return Offender{static_cast<std::uint64_t>(first), reduction(alone, Reduction::sum).item()};
}

void require_inside(std::string_view operation, const AnyExpr& indices, std::uint64_t length) {
    const auto end = static_cast<std::int64_t>(length);
    if (const std::optional<Offender> bad = first_outside(indices, -end, end)) {
        fail("{}: index {} at position {} is out of range for length {}", operation, bad->value,
             bad->position, length);
    }
}

Device device_of(std::string_view operation, const AnyExpr& operand, std::string_view role) {
    const Node& node = *node_of(operand, operation);
    if (node.is_plain_number)
        fail("{}: '{}' must be an array, not the plain number {}", operation, role, node.value);
    return node.device;
}

void require_numbers(std::string_view operation, const AnyExpr& operand) {
    if (const DType dtype = node_of(operand, operation)->dtype; !dtype.is_number())
        fail("{}: items of {} are not numbers; view them as numbers with as<T>()", operation, dtype);
}

}  // namespace clave::detail
