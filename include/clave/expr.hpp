#pragma once

#include <clave/any_expr.hpp>
#include <clave/promotion.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

namespace clave {

template <Element T>
class Array;
template <class T>
class View;
template <Element T>
class Expr;

namespace detail {

template <class X>
inline constexpr bool is_operand = false;
template <class T>
inline constexpr bool is_operand<Array<T>> = true;
template <class T>
inline constexpr bool is_operand<View<T>> = true;
template <class T>
inline constexpr bool is_operand<Expr<T>> = true;

CLAVE_API void require_dtype(const char* what, DType wanted, DType given);

}  // namespace detail

/// An array, a view or an expression.
template <class X>
concept Operand = detail::is_operand<std::remove_cvref_t<X>>;

/// An operand that can be assigned to items of `T` without a `cast`.
template <class X, class T>
concept OperandOf = Operand<X> && detail::WidensTo<typename std::remove_cvref_t<X>::value_type, T>;

/// A computation that runs as one fused kernel when it is assigned or passed to an operation.
/// It keeps its inputs alive; using it after one of them was written throws.
template <Element T>
class Expr {
public:
    using value_type = T;

    Expr() = default;
    /// Refuses another element type.
    explicit Expr(AnyExpr expr) : expr_(std::move(expr)) {
        detail::require_dtype("Expr", dtype_of<T>(), expr_.dtype());
    }
    template <OperandOf<T> X>
    Expr(const X& operand) : expr_(AnyExpr(operand).cast(dtype_of<T>())) {}

    operator AnyExpr() const { return expr_; }

    Device device() const { return expr_.device(); }
    const Shape& shape() const { return expr_.shape(); }
    std::uint64_t size() const { return shape().size(); }

    /// Runs it into a new array.
    Array<T> eval() const { return Array<T>(*this); }
    /// Runs it and copies the result to the host.
    std::vector<T> to_vector() const { return eval().to_vector(); }

private:
    AnyExpr expr_;
};

}  // namespace clave
