#pragma once

// The type rules of expressions. They are constexpr so that `Expr<T>` and the run-time layer share one copy.

#include <clave/dtype.hpp>

namespace clave {

/// Marks an `Expr` whose items are `double` only because integers were promoted, such as `ints / 2`. It is
/// rounded to `float` where it meets or is assigned to floats, and a device without doubles holds it so.
struct PromotedDouble {};

/// Which floats an operation makes of integers. By default they are NumPy's.
/// On a device without doubles they are all `float32`.
struct Promotion {
    enum class Style : std::uint8_t {
        numpy,
        wide,   ///< as in C and expression text: narrow integers become `real` too
        typed,  ///< as in `Expr<T>`: an integer with a `float` gives `float`
    };

    constexpr Promotion(Style rules = Style::numpy) : style(rules) {}
    /// Integers become this float wherever one is needed.
    constexpr Promotion(ScalarType wanted) : style(Style::wide), real(wanted) {}

    Style style;
    ScalarType real = ScalarType::float64;
};

namespace detail {

/// How an operation's type follows from the common type of its operands.
enum class TypeRule : std::uint8_t {
    common,      ///< unchanged
    real,        ///< integers become the narrowest float that holds them
    quotient,    ///< integers become the widest float
    counted,     ///< bools become int8, as in NumPy's `floor_divide`
    part,        ///< they meet unchanged, and complex numbers give real ones
    phase,       ///< as `real`, and complex numbers give real ones
    comparison,  ///< they meet unchanged, and give a bool
    logical,     ///< they become bools
    choice,      ///< the first becomes a bool, and the others meet unchanged
};

/// How firmly an operand holds to its type.
enum class Strength : std::uint8_t {
    weak,      ///< a plain number, which takes the type of an array of its kind
    promoted,  ///< a `PromotedDouble`
    strong,
};

struct OperandType {
    ScalarType scalar = ScalarType::boolean;
    Strength strength = Strength::strong;
};

/// Whether `to` holds every value of the number type `from`.
constexpr bool holds_all(DType to, DType from) {
    if (to == from || from == ScalarType::boolean) return true;
    if (to.is_complex()) {
        const DType part = part_type(to.scalar());
        return part == part_type(from.scalar()) || part.size() > DType(part_type(from.scalar())).size();
    }
    if (from.is_inexact()) return from.is_float() && to.is_float() && to.size() > from.size();
    return to.size() > from.size() && (to.is_signed() || !from.is_signed());
}

/// Whether items can be assigned without a cast. As in C++, any integer goes into any float.
constexpr bool widens(DType from, DType to) {
    if (!from.is_number() || !to.is_number()) return from == to;
    return holds_all(to, from) || (to.is_inexact() && !from.is_inexact());
}

/// The narrowest integer type that holds two others, or `structure` if none does.
constexpr ScalarType common_integer(DType a, DType b) {
    if (holds_all(a, b)) return a.scalar();
    if (holds_all(b, a)) return b.scalar();
    return integer_type(2 * (a.is_signed() ? b : a).size(), true);
}

/// `common_type`, with each complex number taken for its real part.
constexpr OperandType common_real(TypeRule rule, std::span<const OperandType> operands, Promotion promotion) {
    using enum ScalarType;
    const bool typed = promotion.style == Promotion::Style::typed;
    const OperandType made{promotion.real, typed ? Strength::promoted : Strength::strong};

    ScalarType floats = boolean;
    ScalarType integers = boolean;
    bool fit_float32 = true;  // the integer arrays do
    bool has_promoted = false;
    ScalarType number = boolean;  // the widest of the plain numbers, with all integers as int64
    for (const auto& [given, strength] : operands) {
        const ScalarType scalar = part_type(given);
        const DType type = scalar;
        if (strength == Strength::weak) {
            const ScalarType kind = type.is_integer() ? int64 : (type.is_half() ? float32 : scalar);
            if (widens(number, kind)) number = kind;
        } else if (typed && strength == Strength::promoted) {
            has_promoted = true;
        } else if (type.is_float()) {
            // Neither of the two halves holds the other.
            if (!holds_all(floats, type)) floats = holds_all(type, floats) ? scalar : float32;
        } else {
            if (integers != structure) integers = common_integer(integers, type);
            fit_float32 = fit_float32 && holds_all(float32, type);
        }
    }
    if (DType(floats).is_half() && (has_promoted || integers == structure || !holds_all(floats, integers)))
        floats = float32;
    if (floats != boolean) return typed || fit_float32 || floats == float64 ? OperandType{floats} : made;
    if (has_promoted) return made;
    if (DType(number).is_float()) return typed && number == float32 ? OperandType{float32} : made;
    if (integers == structure || rule == TypeRule::quotient) return made;
    if (integers == boolean && number != boolean) {
        integers = int64;
        fit_float32 = false;
    }
    if (rule == TypeRule::real || rule == TypeRule::phase)
        return fit_float32 && promotion.style != Promotion::Style::wide ? OperandType{float32} : made;
    return {rule == TypeRule::counted && integers == boolean ? int8 : integers};
}

/// The type that an operation converts its operands to, which are numbers.
constexpr OperandType common_type(TypeRule rule, std::span<const OperandType> operands, Promotion promotion) {
    if (rule == TypeRule::logical) return {ScalarType::boolean};
    const OperandType common = common_real(rule, operands, promotion);
    for (const OperandType& operand : operands) {
        if (DType(operand.scalar).is_complex()) return {complex_type(common.scalar)};
    }
    return common;
}

/// The type that an operation gives, once its operands have their common one.
constexpr OperandType result_type(TypeRule rule, OperandType common) {
    if (rule == TypeRule::comparison) return {};
    if (rule == TypeRule::part || rule == TypeRule::phase) common.scalar = part_type(common.scalar);
    return common;
}

template <ScalarType Scalar, class... Candidates>
struct Matching {
    using type = void;
};
template <ScalarType Scalar, class First, class... Rest>
struct Matching<Scalar, First, Rest...>
    : std::conditional_t<scalar_of<First> == Scalar, std::type_identity<First>, Matching<Scalar, Rest...>> {};

template <ScalarType Scalar>
using TypeOf = typename Matching<Scalar, float, double, bool, std::int32_t, std::int64_t, std::uint32_t,
                                 std::uint64_t, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, half,
                                 bfloat16, std::complex<float>, std::complex<double>>::type;

template <class T>
inline constexpr bool is_promoted = std::is_same_v<T, PromotedDouble>;

/// What `Expr` takes to stand for the items of an array or an expression.
template <class X>
struct ItemTag {};
template <class X>
requires requires { typename X::value_type; }
struct ItemTag<X> {
    using type = typename X::value_type;
};
template <template <class> class Expression>
struct ItemTag<Expression<PromotedDouble>> {
    using type = PromotedDouble;
};
template <class X>
using ItemOf = typename ItemTag<std::remove_cvref_t<X>>::type;

template <class T>
using ValueOf = std::conditional_t<is_promoted<T>, double, T>;

template <class T>
concept Real = std::is_floating_point_v<ValueOf<T>>;

template <class X>
inline constexpr OperandType operand_type{scalar_of<typename X::value_type>,
                                          is_promoted<ItemOf<X>> ? Strength::promoted : Strength::strong};
template <NumberType X>
inline constexpr OperandType operand_type<X>{scalar_of<X>, Strength::weak};

template <TypeRule Rule, class... X>
constexpr OperandType typed_result() {
    const OperandType operands[] = {operand_type<X>...};
    return result_type(Rule, common_type(Rule, operands, Promotion::Style::typed));
}

/// The items that an operation gives for operands and plain numbers of these types.
template <TypeRule Rule, class... X>
struct ResultTag {
    static constexpr OperandType result = typed_result<Rule, X...>();
    using type =
        std::conditional_t<result.strength == Strength::promoted, PromotedDouble, TypeOf<result.scalar>>;
};
template <TypeRule Rule, class... X>
using ResultItem = typename ResultTag<Rule, X...>::type;

/// Items of `From` are what an output of `To` takes.
template <class From, class To>
concept StoredAs = std::is_same_v<From, To> ||(is_promoted<From>&& std::is_floating_point_v<To>);

/// `From` can be assigned to `To` without a cast.
template <class From, class To>
concept WidensTo = StoredAs<From, To> ||(is_promoted<From>&& ComplexType<To>) ||
                   (NumberType<From> && NumberType<To> && widens(scalar_of<From>, scalar_of<To>));

}  // namespace detail
}  // namespace clave
