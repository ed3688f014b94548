#pragma once

// The same items in other places, with NumPy's meaning. Each gives an expression, which fuses with the work
// before and after it. Each also has a form that takes and gives `AnyExpr`.

#include <clave/array.hpp>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace clave {

/// What `pad` puts beyond the ends of 1 2 3.
enum class PadMode : std::uint8_t {
    constant,   ///< 0 0 | 1 2 3 | 0 0
    edge,       ///< 1 1 | 1 2 3 | 3 3
    reflect,    ///< 3 2 | 1 2 3 | 2 1
    symmetric,  ///< 2 1 | 1 2 3 | 3 2
    wrap,       ///< 2 3 | 1 2 3 | 1 2
};

/// How many items `pad` adds: `1` all round, `{1, 2}` before and after along each axis, or a pair an axis.
struct PadWidths {
    using Pair = std::pair<std::int64_t, std::int64_t>;

    PadWidths(std::int64_t both) : pairs{{both, both}} {}
    PadWidths(std::int64_t before, std::int64_t after) : pairs{{before, after}} {}
    PadWidths(std::initializer_list<Pair> each) : pairs(each) {}

    std::vector<Pair> pairs;
};

CLAVE_API AnyExpr broadcast_to(const AnyExpr& a, const Shape& shape);
CLAVE_API AnyExpr flip(const AnyExpr& a, const std::optional<Axes>& axes = {});
CLAVE_API AnyExpr roll(const AnyExpr& a, std::int64_t shift, const std::optional<Axes>& axes = {});
CLAVE_API AnyExpr roll(const AnyExpr& a, const std::vector<std::int64_t>& shifts, const Axes& axes);
CLAVE_API AnyExpr pad(const AnyExpr& a, const PadWidths& widths, PadMode mode = PadMode::constant);
CLAVE_API AnyExpr pad(const AnyExpr& a, const PadWidths& widths, const AnyExpr& value);
CLAVE_API AnyExpr concat(std::span<const AnyExpr> parts, Axis axis = {}, Promotion promotion = {});
CLAVE_API AnyExpr stack(std::span<const AnyExpr> parts, Axis axis = {}, Promotion promotion = {});
CLAVE_API AnyExpr tile(const AnyExpr& a, const Shape& repeats);
CLAVE_API AnyExpr repeat(const AnyExpr& a, const AnyExpr& counts, std::optional<Axis> axis = {});
CLAVE_API AnyExpr tril(const AnyExpr& a, std::int64_t diagonal = 0);
CLAVE_API AnyExpr triu(const AnyExpr& a, std::int64_t diagonal = 0);

namespace detail {

template <class A>
using ExprOf = Expr<ItemOf<A>>;

/// The arguments of `concat` and `stack`.
struct Parts {
    void add(Axis given) { axis = given; }
    void add(const Operand auto& part) { all.emplace_back(part); }
    template <Operand A>
    void add(const std::vector<A>& parts) {
        for (const A& part : parts) add(part);
    }

    std::vector<AnyExpr> all;
    Axis axis;
};

template <class X>
struct PartItem {};
template <Operand A>
struct PartItem<A> : std::type_identity<ItemOf<A>> {};
template <Operand A>
struct PartItem<std::vector<A>> : PartItem<A> {};

template <class X, class First>
concept FollowsPart = std::is_same_v<X, Axis> || std::is_same_v < typename PartItem<X>::type,
typename PartItem<First>::type > ;

}  // namespace detail

/// Repeats the items along new leading axes, and along those of one item.
template <Operand A>
detail::ExprOf<A> broadcast_to(const A& a, const Shape& shape) {
    return detail::ExprOf<A>(broadcast_to(AnyExpr(a), shape));
}

/// In reverse order along an `Axis` or `Axes`, or along all.
template <Operand A>
detail::ExprOf<A> flip(const A& a, const std::optional<Axes>& axes = {}) {
    return detail::ExprOf<A>(flip(AnyExpr(a), axes));
}

/// Moves the items forward, and those that leave to the front. With no axes it goes by row-major position.
template <Operand A>
detail::ExprOf<A> roll(const A& a, std::int64_t shift, const std::optional<Axes>& axes = {}) {
    return detail::ExprOf<A>(roll(AnyExpr(a), shift, axes));
}
template <Operand A>
detail::ExprOf<A> roll(const A& a, const std::vector<std::int64_t>& shifts, const Axes& axes) {
    return detail::ExprOf<A>(roll(AnyExpr(a), shifts, axes));
}

/// Adds items beyond the ends of each axis: by a mode, or all with one value.
template <Operand A>
detail::ExprOf<A> pad(const A& a, const PadWidths& widths, PadMode mode = PadMode::constant) {
    return detail::ExprOf<A>(pad(AnyExpr(a), widths, mode));
}
template <Operand A>
detail::ExprOf<A> pad(const A& a, const PadWidths& widths, const AnyExpr& value) {
    return detail::ExprOf<A>(pad(AnyExpr(a), widths, value));
}

/// Joins operands of one item type along an axis that they have: `concat(a, b)`, `concat(parts, Axis{1})`.
template <class First, detail::FollowsPart<First>... Rest>
Expr<typename detail::PartItem<First>::type> concat(const First& first, const Rest&... rest) {
    detail::Parts parts;
    (parts.add(first), ..., parts.add(rest));
    return Expr<typename detail::PartItem<First>::type>(concat(parts.all, parts.axis));
}

/// The same along a new axis, for operands of one shape.
template <class First, detail::FollowsPart<First>... Rest>
Expr<typename detail::PartItem<First>::type> stack(const First& first, const Rest&... rest) {
    detail::Parts parts;
    (parts.add(first), ..., parts.add(rest));
    return Expr<typename detail::PartItem<First>::type>(stack(parts.all, parts.axis));
}

/// The whole so many times along each axis. The last of `repeats` is for the last axis.
template <Operand A>
detail::ExprOf<A> tile(const A& a, const Shape& repeats) {
    return detail::ExprOf<A>(tile(AnyExpr(a), repeats));
}

/// Each item so many times along an axis, or in a vector. A count for each waits for the device, for their
/// sum.
template <Operand A>
detail::ExprOf<A> repeat(const A& a, const AnyExpr& counts, std::optional<Axis> axis = {}) {
    return detail::ExprOf<A>(repeat(AnyExpr(a), counts, axis));
}

/// Each matrix in the last two axes, with zeros above a diagonal; 0 is the main one, and 1 the next above.
template <Operand A>
detail::ExprOf<A> tril(const A& a, std::int64_t diagonal = 0) {
    return detail::ExprOf<A>(tril(AnyExpr(a), diagonal));
}
/// The same with zeros below it.
template <Operand A>
detail::ExprOf<A> triu(const A& a, std::int64_t diagonal = 0) {
    return detail::ExprOf<A>(triu(AnyExpr(a), diagonal));
}

}  // namespace clave
