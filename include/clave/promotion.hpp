#pragma once

// The type rules of expressions. They are constexpr so that `Expr<T>` and the run-time layer share one copy.

#include <clave/dtype.hpp>

namespace clave::detail {

/// The answer where two types have no common one.
inline constexpr ScalarType no_common_type = ScalarType::structure;

/// The type in which two arrays meet.
constexpr ScalarType promote(DType a, DType b) {
    if (!a.is_number() || !b.is_number()) return no_common_type;
    const DType later = a.scalar() < b.scalar() ? b : a;
    if (!a.is_integer() || !b.is_integer() || a.is_signed() == b.is_signed()) return later.scalar();
    if (later.is_signed()) return later.scalar();
    return later.size() == 8 ? no_common_type : integer_type(2 * later.size(), true);
}

/// The type in which an array meets a plain number. `real` is the float that integers become.
constexpr ScalarType promote_with_number(DType array, DType number, ScalarType real) {
    if (array.is_float()) return array.scalar();
    if (number.is_float()) return real;
    return array == ScalarType::boolean && number.is_integer() ? ScalarType::int64 : array.scalar();
}

/// How an operation's type follows from the common type of its operands.
enum class TypeRule : std::uint8_t {
    common,      ///< unchanged
    real,        ///< integers become floats
    counted,     ///< bools become int8, as in NumPy's `floor_divide`
    comparison,  ///< they meet unchanged, and give a bool
    logical,     ///< they become bools
    choice,      ///< the first becomes a bool, and the others meet unchanged
};

constexpr ScalarType apply_rule(TypeRule rule, DType common, ScalarType real) {
    if (rule == TypeRule::comparison || rule == TypeRule::logical) return ScalarType::boolean;
    if (rule == TypeRule::real && !common.is_float()) return real;
    return rule == TypeRule::counted && common == ScalarType::boolean ? ScalarType::int8 : common.scalar();
}

template <int Index, class First, class... Rest>
struct Nth : Nth<Index - 1, Rest...> {};
template <class First, class... Rest>
struct Nth<0, First, Rest...> {
    using type = First;
};

template <ScalarType Scalar>
using TypeOf =
    typename Nth<static_cast<int>(Scalar), bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t,
                 std::int32_t, std::uint32_t, std::int64_t, std::uint64_t, float, double, void>::type;

/// `From` can be assigned to `To` without a cast.
template <class From, class To>
concept WidensTo = std::is_same_v<From, To> ||
    (NumberType<From>&& NumberType<To>&& promote(scalar_of<From>, scalar_of<To>) == scalar_of<To>);

}  // namespace clave::detail
