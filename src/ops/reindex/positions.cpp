#include "ops/reindex/positions.hpp"

#include "core/fail.hpp"
#include "ops/checks.hpp"

#include <bit>

namespace clave::detail {
namespace {

NodePtr whole_number(std::uint64_t value) { return number_node(static_cast<std::int64_t>(value)); }

/// It leaves room for the arithmetic of a reflection.
constexpr std::uint64_t longest_axis = INT64_MAX / 4;

}  // namespace

const NodePtr& array_node(const AnyExpr& a, std::string_view operation) {
    require_array(operation, a);
    return node_of(a, operation);
}

Positions::Positions(const Device& device, int later_axes, std::uint64_t count, std::int64_t first,
                     std::uint64_t largest) {
    std::array<std::uint64_t, Shape::max_rank> extents{count};
    std::fill_n(extents.begin() + 1, later_axes, 1);
    node_ = position_node(device, {Shape(std::span(extents).first(1 + later_axes)), {1}, first},
                          largest <= INT32_MAX ? ScalarType::int32 : ScalarType::int64);
}

NodePtr Positions::within(std::string_view function, std::uint64_t length) const {
    return call_by_name(function, {node_, whole_number(length)});
}

NodePtr Positions::quotient(std::uint64_t divisor) const {
    if (divisor == 1) return node_;
    if (node_->dtype != ScalarType::int32)
        return call_by_name("floor_divide", {node_, whole_number(divisor)});
    // Rounded up, the reciprocal errs by less than 1 / divisor over 31 bits.
    const int bits = static_cast<int>(std::bit_width(divisor - 1));
    const auto reciprocal = static_cast<std::int32_t>((std::uint64_t{1} << (31 + bits)) / divisor + 1);
    return call_by_name("_quotient", {node_, number_node(reciprocal), number_node(bits - 1)});
}

Positions Positions::remainder(std::uint64_t divisor) const {
    return Positions(call_by_name(
        "subtract", {node_, call_by_name("multiply", {quotient(divisor), whole_number(divisor)})}));
}

NodePtr looked_up(NodePtr array, std::span<const AxisSource> sources) {
    for (; !sources.empty(); sources = sources.subspan(std::min(sources.size(), IndexedAxes::most))) {
        Layout rule = dense_layout(array->shape());
        Lookup lookup;
        std::vector<NodePtr> indices;
        for (const auto& [axis, positions] : sources.first(std::min(sources.size(), IndexedAxes::most))) {
            lookup.axes.push_back(
                {static_cast<std::int64_t>(rule.shape[axis]), std::exchange(rule.strides[axis], 0)});
            rule.shape = with_extent(rule.shape, axis, positions->shape().size());
            indices.push_back(positions);
        }
        array = rule.shape.size() == 0 ? zeros_like(*array, rule.shape)
                                       : lookup_node(array, rule, lookup, indices);
    }
    return array;
}

NodePtr zeros_like(const Node& array, const Shape& shape) {
    return node_of(AnyExpr::zeros(array.device, array.dtype, shape), "zeros");
}

std::uint64_t extent_sum(std::string_view operation, std::uint64_t a, std::uint64_t b) {
    if (a > longest_axis || b > longest_axis - a)
        fail("{}: an axis of {} + {} items is too long", operation, a, b);
    return a + b;
}

std::uint64_t extent_product(std::string_view operation, std::uint64_t a, std::uint64_t b) {
    if (a != 0 && b > longest_axis / a) fail("{}: an axis of {} x {} items is too long", operation, a, b);
    return a * b;
}

}  // namespace clave::detail
