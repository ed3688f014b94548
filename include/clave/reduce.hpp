#pragma once

// Reductions. Each takes an array, a view or an expression, which it fuses with, and then:
//   nothing                 the result over all items, on the host
//   Axis{n} or Axes{m, n}   an expression without those axes, which also works as an array
//   keepdims                the same, but each reduced axis stays, with one item
//   out(target)             the result into a target, with no wait; over all items, it has one item

#include <clave/elementwise.hpp>
#include <clave/function.hpp>
#include <clave/pending.hpp>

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

/// Has a reduction keep each of its axes with one item, so that the result broadcasts against the input.
struct KeepDims {};
inline constexpr KeepDims keepdims;

/// For `reduce` with run-time types.
struct ReduceOptions {
    /// All items, if there is none.
    std::optional<Axes> axis{};
    /// What `mean` and `norm` make of integers. A device without doubles always makes `float32`.
    ScalarType real = ScalarType::float64;
    bool keepdims = false;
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

/// The reductions as expressions.
CLAVE_API AnyExpr reduction(const AnyExpr& values, Reduction how, const ReduceOptions& options = {});
CLAVE_API AnyExpr reduction(const AnyExpr& values, const AnyFunction& combine,
                            const ReduceOptions& options = {});
/// Writes one to an output of its shape and type. One of rank 0 fits any output of one item.
CLAVE_API void write_reduction(std::string_view name, AnyExpr result, const AnyView& target);

/// What `dot` sums. The terms of halves are floats.
CLAVE_API AnyExpr dot_terms(const AnyExpr& a, const AnyExpr& b, bool has_axis, Promotion promotion = {});
CLAVE_API AnyExpr dot_product(const AnyExpr& a, const AnyExpr& b, const ReduceOptions& options,
                              Promotion promotion = {});

/// Integers are summed and multiplied in 64 bits.
constexpr ScalarType total_type(DType dtype) {
    if (dtype.is_inexact()) return dtype.scalar();
    return dtype.is_integer() && !dtype.is_signed() ? ScalarType::uint64 : ScalarType::int64;
}

constexpr ScalarType reduced_type(Reduction reduction, DType dtype, ScalarType real) {
    if (reduction == Reduction::sum || reduction == Reduction::prod) return total_type(dtype);
    if (reduction == Reduction::min || reduction == Reduction::max) return dtype.scalar();
    if (reduction == Reduction::mean) return dtype.is_inexact() ? dtype.scalar() : real;
    if (reduction == Reduction::norm) return dtype.is_inexact() ? part_type(dtype.scalar()) : real;
    return reduction == Reduction::any || reduction == Reduction::all ? ScalarType::boolean
                                                                      : ScalarType::int64;
}

/// The items that a built-in reduction makes of items of `T`.
template <Reduction How, class T,
          ScalarType Scalar = reduced_type(How, scalar_of<ValueOf<T>>, ScalarType::float64)>
using Reduced = std::conditional_t<Scalar == ScalarType::float64 && !DType(scalar_of<T>).is_inexact(),
                                   PromotedDouble, TypeOf<Scalar>>;

template <class X>
inline constexpr bool is_out = false;
template <class V>
inline constexpr bool is_out<Out<V>> = true;

template <class X>
concept AlongAxes = std::is_same_v<X, Axis> || std::is_same_v<X, Axes>;

template <class X>
concept ReduceOption = AlongAxes<X> || std::is_same_v<X, KeepDims> || is_out<X>;

/// Whether a reduction of items of `T` can take this place.
template <class X, class T>
inline constexpr bool fits_place = !is_out<X>;
template <class U, class T>
inline constexpr bool fits_place<Out<View<U>>, T> = StoredAs<T, U>;

/// Gives the reduction that `build` makes for some options, in the form that its places ask for.
template <class T, class... Where>
requires(fits_place<Where, T>&&...) auto reduced(std::string_view name, const auto& build,
                                                 const Where&... where) {
    ReduceOptions options;
    [[maybe_unused]] AnyView target;
    [[maybe_unused]] const auto note = [&]<class X>(const X& place) {
        if constexpr (AlongAxes<X>) options.axis = place;
        if constexpr (std::is_same_v<X, KeepDims>) options.keepdims = true;
        if constexpr (is_out<X>) target = place.target;
    };
    (note(where), ...);
    Expr<T> result(build(options));
    if constexpr ((is_out<Where> || ...)) {
        write_reduction(name, std::move(result), target);
    } else if constexpr (sizeof...(Where) == 0) {
        return result.item();
    } else {
        return std::conditional_t<is_promoted<T>, Expr<T>, Pending<ValueOf<T>>>(take(std::move(result)));
    }
}

CLAVE_API std::string_view name_of(Reduction how);

template <Reduction How, class A, class... Where>
auto builtin_reduced(const A& values, const Where&... where) {
    const auto build = [&](const ReduceOptions& options) { return reduction(values, How, options); };
    return reduced<Reduced<How, ItemOf<A>>>(name_of(How), build, where...);
}

template <class A, class B>
using DotItem = Reduced<Reduction::sum, ResultItem<TypeRule::common, A, B>>;

template <class A, class B>
auto typed_dot_terms(const A& a, const B& b, bool has_axis) {
    return Expr<std::conditional_t<HalfType<DotItem<A, B>>, float, DotItem<A, B>>>(
        dot_terms(a, b, has_axis, Promotion::Style::typed));
}

}  // namespace detail

/// Floats are added in pairs, with the same bits on every run; integers in 64 bits.
template <detail::NumericOperand A, detail::ReduceOption... Where>
auto sum(const A& values, const Where&... where) {
    return detail::builtin_reduced<Reduction::sum>(values, where...);
}

/// Integers are multiplied in 64 bits.
template <detail::NumericOperand A, detail::ReduceOption... Where>
auto prod(const A& values, const Where&... where) {
    return detail::builtin_reduced<Reduction::prod>(values, where...);
}

/// The smallest item, or NaN if there is one. Refuses empty input, as do the next three.
template <detail::NumericOperand A, detail::ReduceOption... Where>
auto min(const A& values, const Where&... where) {
    return detail::builtin_reduced<Reduction::min>(values, where...);
}

/// The largest item, or NaN if there is one.
template <detail::NumericOperand A, detail::ReduceOption... Where>
auto max(const A& values, const Where&... where) {
    return detail::builtin_reduced<Reduction::max>(values, where...);
}

/// The row-major position of the first smallest item, or of the first NaN.
template <detail::NumericOperand A, detail::ReduceOption... Where>
auto argmin(const A& values, const Where&... where) {
    return detail::builtin_reduced<Reduction::argmin>(values, where...);
}

/// The row-major position of the first largest item, or of the first NaN.
template <detail::NumericOperand A, detail::ReduceOption... Where>
auto argmax(const A& values, const Where&... where) {
    return detail::builtin_reduced<Reduction::argmax>(values, where...);
}

/// NaN for empty input. Integers give `double`.
template <detail::NumericOperand A, detail::ReduceOption... Where>
auto mean(const A& values, const Where&... where) {
    return detail::builtin_reduced<Reduction::mean>(values, where...);
}

/// The root of the sum of squares, with no overflow or underflow on the way. Integers give `double`.
template <detail::NumericOperand A, detail::ReduceOption... Where>
auto norm(const A& values, const Where&... where) {
    return detail::builtin_reduced<Reduction::norm>(values, where...);
}

/// Whether some item is not zero.
template <detail::NumericOperand A, detail::ReduceOption... Where>
auto any(const A& values, const Where&... where) {
    return detail::builtin_reduced<Reduction::any>(values, where...);
}

/// Whether no item is zero.
template <detail::NumericOperand A, detail::ReduceOption... Where>
auto all(const A& values, const Where&... where) {
    return detail::builtin_reduced<Reduction::all>(values, where...);
}

/// How many items are not zero, as an `int64`.
template <detail::NumericOperand A, detail::ReduceOption... Where>
auto count_nonzero(const A& values, const Where&... where) {
    return detail::builtin_reduced<Reduction::count_nonzero>(values, where...);
}

/// The sum of products of two vectors of one length, or along an axis of operands that broadcast.
/// As in NumPy, neither is conjugated.
template <detail::NumericOperand A, detail::NumericOperand B, detail::ReduceOption... Where>
auto dot(const A& a, const B& b, const Where&... where) {
    const auto build = [&](const ReduceOptions& options) {
        return detail::dot_product(a, b, options, Promotion::Style::typed);
    };
    return detail::reduced<detail::DotItem<A, B>>("dot", build, where...);
}

/// Combines the items in their order with your own associative function. Refuses empty input.
template <Element T, OperandOf<T> A, detail::ReduceOption... Where>
auto reduce(const A& values, const Function<T(T, T)>& combine, const Where&... where) {
    const auto build = [&](const ReduceOptions& options) {
        return detail::reduction(values, combine, options);
    };
    return detail::reduced<T>("reduce", build, where...);
}

}  // namespace clave
