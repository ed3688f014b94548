#pragma once

#include <clave/any_expr.hpp>
#include <clave/promotion.hpp>

#include <cstdint>
#include <optional>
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
/// Marks floats as those of an `Expr<PromotedDouble>`.
CLAVE_API AnyExpr as_promoted(const AnyExpr& floats);
/// These read floats of either type as doubles.
CLAVE_API std::vector<double> promoted_items(const AnyExpr& floats);
CLAVE_API double promoted_item(const AnyExpr& floats, std::optional<Index> index = {});

/// An operation's result. A `PromotedDouble` stays an expression, since that may yet become `float`.
template <class T>
using Stored = std::conditional_t<is_promoted<T>, Expr<T>, Array<T>>;

}  // namespace detail

/// An array, a view or an expression.
template <class X>
concept Operand = detail::is_operand<std::remove_cvref_t<X>>;

/// An operand that can be assigned to items of `T` without a `cast`.
template <class X, class T>
concept OperandOf = Operand<X> && detail::WidensTo<detail::ItemOf<X>, T>;

/// A computation that runs as one fused kernel when it is assigned or passed to an operation.
/// It keeps its inputs alive; using it after one of them was written throws.
template <Element T>
class Expr {
    static constexpr bool promoted = detail::is_promoted<T>;

public:
    using value_type = detail::ValueOf<T>;

    Expr() = default;
    /// Refuses another element type.
    explicit Expr(AnyExpr expr) : expr_(std::move(expr)) {
        if constexpr (promoted) {
            expr_ = detail::as_promoted(expr_);
        } else {
            detail::require_dtype("Expr", dtype_of<T>(), expr_.dtype());
        }
    }
    template <OperandOf<T> X>
    Expr(const X& operand) : expr_(AnyExpr(operand).cast(dtype_of<T>())) {}

    operator AnyExpr() const { return expr_; }

    Device device() const { return expr_.device(); }
    const Shape& shape() const { return expr_.shape(); }
    std::uint64_t size() const { return shape().size(); }

    /// Runs it into a new array.
    Array<value_type> eval() const { return Array<value_type>(*this); }
    /// Runs it and copies the result to the host.
    std::vector<value_type> to_vector() const {
        if constexpr (promoted) {
            return detail::promoted_items(expr_);
        } else {
            return eval().to_vector();
        }
    }
    /// As for an array, since a `PromotedDouble` is what some operations give in the place of one.
    double at(Index index) const requires promoted { return detail::promoted_item(expr_, index); }
    double item() const requires promoted { return detail::promoted_item(expr_); }

private:
    AnyExpr expr_;
};

}  // namespace clave
