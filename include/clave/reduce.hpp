#pragma once

// Reductions. Each takes an array, a view or an expression, which it fuses with, and then:
//   nothing              the result over all items, on the host
//   Axis{n}              an Array without that axis
//   out(target)          the result over all items, into a target of one item, with no wait
//   Axis{n}, out(target)

#include <clave/elementwise.hpp>
#include <clave/function.hpp>

#include <cstdint>
#include <optional>
#include <type_traits>

namespace clave {

/// A built-in reduction, chosen at run time. Each does what the function of its name does.
enum class Reduction : std::uint8_t {
    sum,
    prod,
    min,
    max,
    argmin,
    argmax,
    mean,
    norm,
    any,
    all,
    count_nonzero
};

/// For `reduce` with run-time types.
struct ReduceOptions {
    /// All items, if there is none.
    std::optional<Axis> axis{};
    /// What `mean` and `norm` make of integers. A device without doubles always makes `float32`.
    ScalarType real = ScalarType::float64;
};

/// The reductions with run-time types. None waits for the device.
CLAVE_API AnyArray reduce(const AnyExpr& values, Reduction reduction, const ReduceOptions& options = {});
CLAVE_API void reduce(const AnyExpr& values, Reduction reduction, const ReduceOptions& options,
                      const Out<AnyView>& result);
CLAVE_API AnyArray reduce(const AnyExpr& values, const AnyFunction& combine,
                          const ReduceOptions& options = {});
CLAVE_API void reduce(const AnyExpr& values, const AnyFunction& combine, const ReduceOptions& options,
                      const Out<AnyView>& result);

namespace detail {

/// What `dot` sums.
CLAVE_API AnyExpr dot_terms(const AnyExpr& a, const AnyExpr& b, bool has_axis, Promotion promotion = {});

/// Integers are summed and multiplied in 64 bits.
constexpr ScalarType total_type(DType dtype) {
    if (dtype.is_float()) return dtype.scalar();
    return dtype.is_integer() && !dtype.is_signed() ? ScalarType::uint64 : ScalarType::int64;
}

constexpr ScalarType reduced_type(Reduction reduction, DType dtype, ScalarType real) {
    if (reduction == Reduction::sum || reduction == Reduction::prod) return total_type(dtype);
    if (reduction == Reduction::min || reduction == Reduction::max) return dtype.scalar();
    if (reduction == Reduction::mean || reduction == Reduction::norm)
        return dtype.is_float() ? dtype.scalar() : real;
    return reduction == Reduction::any || reduction == Reduction::all ? ScalarType::boolean
                                                                      : ScalarType::int64;
}

/// The items that a built-in reduction makes of items of `T`.
template <Reduction How, class T,
          ScalarType Scalar = reduced_type(How, scalar_of<ValueOf<T>>, ScalarType::float64)>
using Reduced = std::conditional_t<Scalar == ScalarType::float64 && !std::is_same_v<T, double>,
                                   PromotedDouble, TypeOf<Scalar>>;

template <class T, class How>
ValueOf<T> reduced(const AnyExpr& values, const How& how) {
    return Stored<T>(reduce(values, how)).item();
}
template <class T, class How>
Stored<T> reduced(const AnyExpr& values, const How& how, Axis axis) {
    return Stored<T>(reduce(values, how, {axis}));
}
template <class T, class How, class U>
requires StoredAs<T, U>
void reduced(const AnyExpr& values, const How& how, const Out<View<U>>& result) {
    reduce(values, how, {}, {result.target});
}
template <class T, class How, class U>
requires StoredAs<T, U>
void reduced(const AnyExpr& values, const How& how, Axis axis, const Out<View<U>>& result) {
    reduce(values, how, {axis}, {result.target});
}

template <class X>
inline constexpr bool is_out = false;
template <class V>
inline constexpr bool is_out<Out<V>> = true;

template <class X>
concept Place = std::is_same_v<X, Axis> || is_out<X>;

template <Reduction How, class A, class... Where>
auto builtin_reduced(const A& values, const Where&... where) {
    return reduced<Reduced<How, ItemOf<A>>>(values, How, where...);
}

template <class A, class B>
auto typed_dot_terms(const A& a, const B& b, bool has_axis) {
    return Expr<Reduced<Reduction::sum, ResultItem<TypeRule::common, A, B>>>(
        dot_terms(a, b, has_axis, Promotion::Style::typed));
}

}  // namespace detail

/// Floats are added in pairs, with the same bits on every run; integers in 64 bits.
template <detail::NumericOperand A, detail::Place... Where>
auto sum(const A& values, const Where&... where) {
    return detail::builtin_reduced<Reduction::sum>(values, where...);
}

/// Integers are multiplied in 64 bits.
template <detail::NumericOperand A, detail::Place... Where>
auto prod(const A& values, const Where&... where) {
    return detail::builtin_reduced<Reduction::prod>(values, where...);
}

/// The smallest item, or NaN if there is one. Refuses empty input, as do the next three.
template <detail::NumericOperand A, detail::Place... Where>
auto min(const A& values, const Where&... where) {
    return detail::builtin_reduced<Reduction::min>(values, where...);
}

/// The largest item, or NaN if there is one.
template <detail::NumericOperand A, detail::Place... Where>
auto max(const A& values, const Where&... where) {
    return detail::builtin_reduced<Reduction::max>(values, where...);
}

/// The row-major position of the first smallest item, or of the first NaN.
template <detail::NumericOperand A, detail::Place... Where>
auto argmin(const A& values, const Where&... where) {
    return detail::builtin_reduced<Reduction::argmin>(values, where...);
}

/// The row-major position of the first largest item, or of the first NaN.
template <detail::NumericOperand A, detail::Place... Where>
auto argmax(const A& values, const Where&... where) {
    return detail::builtin_reduced<Reduction::argmax>(values, where...);
}

/// NaN for empty input. Integers give `double`.
template <detail::NumericOperand A, detail::Place... Where>
auto mean(const A& values, const Where&... where) {
    return detail::builtin_reduced<Reduction::mean>(values, where...);
}

/// The root of the sum of squares, with no overflow or underflow on the way. Integers give `double`.
template <detail::NumericOperand A, detail::Place... Where>
auto norm(const A& values, const Where&... where) {
    return detail::builtin_reduced<Reduction::norm>(values, where...);
}

/// Whether some item is not zero.
template <detail::NumericOperand A, detail::Place... Where>
auto any(const A& values, const Where&... where) {
    return detail::builtin_reduced<Reduction::any>(values, where...);
}

/// Whether no item is zero.
template <detail::NumericOperand A, detail::Place... Where>
auto all(const A& values, const Where&... where) {
    return detail::builtin_reduced<Reduction::all>(values, where...);
}

/// How many items are not zero, as an `int64`.
template <detail::NumericOperand A, detail::Place... Where>
auto count_nonzero(const A& values, const Where&... where) {
    return detail::builtin_reduced<Reduction::count_nonzero>(values, where...);
}

/// The sum of products of two vectors of one length, or along an axis of operands that broadcast.
template <detail::NumericOperand A, detail::NumericOperand B, detail::Place... Where>
auto dot(const A& a, const B& b, const Where&... where) {
    return sum(detail::typed_dot_terms(a, b, (std::is_same_v<Where, Axis> || ...)), where...);
}

/// Combines the items in their order with your own associative function. Refuses empty input.
template <Element T, OperandOf<T> A, detail::Place... Where>
auto reduce(const A& values, const Function<T(T, T)>& combine, const Where&... where) {
    return detail::reduced<T>(values, static_cast<const AnyFunction&>(combine), where...);
}

}  // namespace clave
