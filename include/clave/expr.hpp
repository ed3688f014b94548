#pragma once

#include <clave/any_expr.hpp>
#include <clave/promotion.hpp>

#include <cstdint>
#include <span>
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
template <Element T>
class Pending;

namespace detail {

template <class X>
inline constexpr bool is_pending = false;
template <class T>
inline constexpr bool is_pending<Pending<T>> = true;

template <class X>
inline constexpr bool is_operand = is_pending<X>;
template <class T>
inline constexpr bool is_operand<Array<T>> = true;
template <class T>
inline constexpr bool is_operand<View<T>> = true;
template <class T>
inline constexpr bool is_operand<Expr<T>> = true;

/// An operand as an expression. A temporary lets go of its graph, which it would else hold until the
/// statement ends: only what nothing holds can be overwritten in place, or fused away for good.
template <class X>
AnyExpr take(X&& operand) {
    if constexpr (is_pending<X>) {
        const X taken = std::forward<X>(operand);
        return taken;
    } else {
        return std::forward<X>(operand);
    }
}

CLAVE_API void require_dtype(const char* what, DType wanted, DType given);
/// Marks floats as those of an `Expr<PromotedDouble>`.
CLAVE_API AnyExpr as_promoted(const AnyExpr& floats);
/// Reads floats of either type as doubles.
CLAVE_API void copy_promoted(const AnyExpr& floats, std::span<double> host);

/// All the items that `source.copy_to` gives.
template <class T>
std::vector<T> copied_items(const auto& source) {
    std::vector<std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>> host(source.size());
    source.copy_to({reinterpret_cast<T*>(host.data()), host.size()});
    if constexpr (std::is_same_v<T, bool>) {
        return {host.begin(), host.end()};  // std::vector<bool> has no bytes to fill
    } else {
        return host;
    }
}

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

/// A computation that runs, fused, when it is assigned, read or passed to an operation. It has the values
/// that its inputs had when it was built, whatever is written to them later.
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
    template <class X>
    requires(!std::is_same_v<std::remove_cvref_t<X>, Expr> && OperandOf<X, T>) Expr(X&& operand)
        : expr_(detail::take(std::forward<X>(operand)).cast(dtype_of<T>())) {}

    operator AnyExpr() const& { return expr_; }
    operator AnyExpr() && { return std::move(expr_); }

    Device device() const { return expr_.device(); }
    const Shape& shape() const { return expr_.shape(); }
    std::uint64_t size() const { return shape().size(); }

    /// As for a view, but only the items that are picked are ever computed, and `reshape` takes any layout.
    Expr slice(Index begin, Index end, Index step = 1, Axis axis = {}) const {
        return Expr(expr_.slice(begin, end, step, axis));
    }
    Expr slice(Index begin, Index end, Axis axis) const { return slice(begin, end, 1, axis); }
    Expr reshape(const NewShape& shape) const { return Expr(expr_.reshape(shape)); }
    Expr transpose() const { return Expr(expr_.transpose()); }
    Expr transpose(Axis first, Axis second) const { return Expr(expr_.transpose(first, second)); }

    /// Runs it into a new array.
    Array<value_type> eval() const { return Array<value_type>(*this); }
    /// Runs it on its own device, and gives the result on this one.
    Array<value_type> to(const Device& target) const {
        return Array<value_type>(expr_.cast(dtype_of<value_type>()).to(target));
    }

    /// These run it as far as they need, and read as an array's do.
    value_type at(Index index) const {
        if constexpr (promoted) return expr_.at(index).to_double();
        value_type value{};
        expr_.get(index, &value);
        return value;
    }
    value_type item() const {
        if constexpr (promoted) return expr_.item().to_double();
        value_type value{};
        expr_.item(&value);
        return value;
    }
    std::vector<value_type> to_vector() const { return detail::copied_items<value_type>(*this); }
    void copy_to(std::span<value_type> host) const {
        if constexpr (promoted) return detail::copy_promoted(expr_, host);
        expr_.copy_to(std::as_writable_bytes(host));
    }

private:
    AnyExpr expr_;
};

}  // namespace clave
