// The sources that are themselves expressions.

#include "evaluate/sources.hpp"

#include "core/fail.hpp"
#include "evaluate/evaluate.hpp"
#include "runtime/context.hpp"
#include "types/types.hpp"

#include <cmath>
#include <limits>
#include <numbers>

namespace clave {
namespace detail {
namespace {

AnyExpr call(std::string_view name, std::initializer_list<AnyExpr> operands) {
    return AnyExpr::call(name, std::span(operands));
}

/// 64 bits an item for types of that size, and else 32. Each stream is independent of the others.
AnyExpr random_bits(const Device& device, DType dtype, const Shape& shape, const Number& seed, int stream) {
    const bool wide = dtype.size() == 8;
    const AnyExpr operands[] = {make_expr(position_node(device, dense_layout(shape), ScalarType::uint64)),
                                seed, stream};
    return apply(internal_function(wide ? "_random64" : "_random32"), operands)
        .cast(integer_type(wide ? 8 : 4, false));
}

void require_float(std::string_view operation, const Device& device, DType dtype) {
    if (!dtype.is_float()) fail("{}: it gives floats, such as float32 or float64, not {}", operation, dtype);
    context_of(device, operation).require_support(operation, dtype);
}

}  // namespace

// Only as many bits are used as the type holds, since rounding more could give 1.
AnyExpr uniform_from_bits(const AnyExpr& bits, DType dtype) {
    const int digits =
        visit_number_type(dtype.scalar(), []<class T>(T) { return std::numeric_limits<T>::digits; });
    const DType wide = computed_type(dtype);
    const AnyExpr kept = call("right_shift", {bits, static_cast<int>(8 * wide.size()) - digits});
    return call("multiply", {kept.cast(integer_type(wide.size(), true)).cast(wide), std::ldexp(1.0, -digits)})
        .cast(dtype);
}

// Box and Muller's transform. The radius uses every bit, to reach far into the tails, and is never of log(0).
AnyExpr normal_from_bits(const AnyExpr& radius_bits, const AnyExpr& angle_bits, DType dtype) {
    const AnyExpr above_zero = call("multiply", {call("add", {radius_bits.cast(dtype), 0.5}),
                                                 std::ldexp(1.0, -8 * static_cast<int>(dtype.size()))});
    const AnyExpr radius = call("sqrt", {call("multiply", {call("log", {above_zero}), -2})});
    return call("multiply", {radius, call("cos", {call("multiply", {uniform_from_bits(angle_bits, dtype),
                                                                    2 * std::numbers::pi})})});
}

AnyExpr uniform_source(const Device& device, DType dtype, const Shape& shape, const Number& seed) {
    if (!dtype.is_number()) fail("random_uniform: it gives numbers, not {}", dtype);
    if (dtype.is_complex())
        fail("random_uniform: it gives real numbers, not {}; draw each part with a seed of its own", dtype);
    context_of(device, "random_uniform").require_support("random_uniform", dtype);
    const AnyExpr bits = random_bits(device, dtype, shape, seed, 0);
    if (dtype.is_float()) return uniform_from_bits(bits, dtype);
    return (dtype.is_integer() ? bits : call("bitwise_and", {bits, 1})).cast(dtype);
}

AnyExpr normal_source(const Device& device, DType dtype, const Shape& shape, const Number& seed) {
    require_float("random_normal", device, dtype);
    return normal_from_bits(random_bits(device, dtype, shape, seed, 1),
                            random_bits(device, dtype, shape, seed, 2), computed_type(dtype))
        .cast(dtype);
}

}  // namespace detail

AnyExpr AnyExpr::linspace(const Device& device, DType dtype, double start, double stop, Index count) {
    detail::require_float("linspace", device, dtype.is_complex() ? detail::part_type(dtype.scalar()) : dtype);
    const AnyExpr index = detail::make_expr(detail::position_node(device, Shape(count.value())));
    const std::int64_t last = std::max<std::int64_t>(count.value() - 1, 1);
    // NumPy's formula, in the widest type at hand, and with exact ends.
    const DType wide = detail::real_on(device);
    const AnyExpr values = call(
        "add", {call("multiply", {index.cast(wide), (stop - start) / static_cast<double>(last)}), start});
    return call("where", {call("equal", {index, last}), stop, call("where", {index, values, start})})
        .cast(dtype);
}

AnyExpr AnyExpr::random_uniform(const Device& device, DType dtype, const Shape& shape, std::uint64_t seed) {
    return detail::uniform_source(device, dtype, shape, seed);
}

AnyExpr AnyExpr::random_normal(const Device& device, DType dtype, const Shape& shape, std::uint64_t seed) {
    return detail::normal_source(device, dtype, shape, seed);
}

}  // namespace clave
