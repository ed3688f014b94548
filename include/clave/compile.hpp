#pragma once

// Functions that are traced once and then replayed. <clave/clave.hpp> leaves this header out, to stay quick
// to compile.

#include <clave/compute.hpp>
#include <clave/pending.hpp>
#include <clave/tape.hpp>

#include <array>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace clave {

namespace detail {
struct Leaves;
}

/// A number that may change between the calls of a compiled function with no new trace. It is an operand like
/// an array of one `T` and rank 0, and an argument for a kernel.
template <detail::NumberType T>
class Variable {
public:
    using value_type = T;

    Variable(T value) : number_(value) {}

    /// Within a compiled function, this makes each other value take a trace of its own.
    T value() const {
        T value{};
        std::memcpy(&value, number_.data(), sizeof value);
        return value;
    }
    operator Number() const { return number_; }
    operator AnyExpr() const { return AnyExpr::scalar(number_); }

    // Arithmetic is in `T`.
    // NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator
#define CLAVE_DETAIL_ARITHMETIC(symbol, Function)                                                    \
    friend Variable operator symbol(Variable a, Variable b) { return a.template with<Function>(b); } \
    template <detail::NumberType N>                                                                  \
    friend Variable operator symbol(Variable a, N b) {                                               \
        return a symbol Variable(narrowed(b));                                                       \
    }                                                                                                \
    template <detail::NumberType N>                                                                  \
    friend Variable operator symbol(N a, Variable b) {                                               \
        return Variable(narrowed(a)) symbol b;                                                       \
    }
    CLAVE_DETAIL_ARITHMETIC(+, std::plus<>)
    CLAVE_DETAIL_ARITHMETIC(-, std::minus<>)
    CLAVE_DETAIL_ARITHMETIC(*, std::multiplies<>)
    CLAVE_DETAIL_ARITHMETIC(/, std::divides<>)
#undef CLAVE_DETAIL_ARITHMETIC
    // NOLINTEND(bugprone-macro-parentheses)
    friend Variable operator-(Variable a) {
        if constexpr (detail::ComplexType<T>) {
            return Variable(-T{}) - a;  // a product would lose the sign of a zero
        } else {
            return a * -1;
        }
    }

private:
    friend struct detail::Leaves;

    template <class N>
    static T narrowed(N number) {
        static_assert(!std::is_integral_v<T> || std::is_integral_v<N>, "this Variable is an integer");
        return static_cast<T>(number);
    }
    static Variable holding(const Number& number) {
        Variable variable(T{});
        variable.number_ = number;
        return variable;
    }
    template <class Function>
    Variable with(Variable other) const {
        const auto rule = [](const Number& a, const Number& b) -> std::optional<Number> {
            return static_cast<T>(Function()(holding(a).value(), holding(b).value()));
        };
        return holding(detail::derive(rule, number_, other.number_).value_or(T{}));
    }

    Number number_;
};

/// Random items whose seed may change with no new trace.
template <detail::NumberType T>
Expr<T> random_uniform(const Device& device, const Shape& shape, Variable<std::uint64_t> seed) {
    return Expr<T>(detail::uniform_source(device, dtype_of<T>(), shape, seed));
}
template <detail::FloatType T>
Expr<T> random_normal(const Device& device, const Shape& shape, Variable<std::uint64_t> seed) {
    return Expr<T>(detail::normal_source(device, dtype_of<T>(), shape, seed));
}

namespace detail {

template <class T>
inline constexpr bool is_operand<Variable<T>> = true;

template <class X, template <class...> class Template>
inline constexpr bool is_instance = false;
template <class... T, template <class...> class Template>
inline constexpr bool is_instance<Template<T...>, Template> = true;

template <class X>
inline constexpr bool is_std_array = false;
template <class T, std::size_t N>
inline constexpr bool is_std_array<std::array<T, N>> = true;

/// An `Array` that shares the storage of a view of all of one.
CLAVE_API AnyArray array_over(const AnyView& view);

/// Arguments or results, taken apart.
struct Leaves {
    std::vector<AnyView> arrays;
    std::vector<Number> variables;
    std::string constants;  ///< the bytes of plain numbers, and of the vectors' lengths

    template <class X>
    void add(X& value) {
        using T = std::remove_const_t<X>;
        if constexpr (std::is_arithmetic_v<T> || NumberType<T> || std::is_enum_v<T>) {
            constants.append(reinterpret_cast<const char*>(&value), sizeof value);
        } else if constexpr (is_instance<T, Variable>) {
            variables.push_back(value);
        } else if constexpr (std::is_convertible_v<X&, AnyView>) {
            arrays.push_back(value);
        } else if constexpr (is_instance<T, Expr>) {
            arrays.push_back(AnyArray::pending(AnyExpr(value).cast(dtype_of<typename T::value_type>())));
        } else if constexpr (std::is_same_v<T, AnyExpr>) {
            arrays.push_back(AnyArray::pending(value));
        } else if constexpr (is_instance<T, std::vector>) {
            const std::size_t size = value.size();
            add(size);
            for (auto& item : value) add(item);
        } else {
            static_assert(
                is_instance<T, std::tuple> || is_instance<T, std::pair> || is_std_array<T>,
                "a compiled function takes and gives arrays, views, expressions, numbers, and tuples, "
                "pairs, arrays and vectors of those; capture anything else");
            std::apply([&](auto&... parts) { (add(parts), ...); }, value);
        }
    }

    /// How many of each kind have been taken.
    using Cursor = std::array<std::size_t, 3>;

    template <class T>
    T take_constant(Cursor& at) const {
        T value{};
        std::memcpy(&value, &constants[std::exchange(at[2], at[2] + sizeof value)], sizeof value);
        return value;
    }

    /// Puts together what `add` took apart, with an array for each expression.
    template <class X>
    auto take(Cursor& at) const {
        using T = std::remove_cvref_t<X>;
        if constexpr (std::is_arithmetic_v<T> || NumberType<T> || std::is_enum_v<T>) {
            return take_constant<T>(at);
        } else if constexpr (is_instance<T, Variable>) {
            return T::holding(variables[at[1]++]);
        } else if constexpr (is_instance<T, View> || std::is_same_v<T, AnyView>) {
            return T(arrays[at[0]++]);
        } else if constexpr (Operand<T>) {
            return Array<typename T::value_type>(array_over(arrays[at[0]++]));
        } else if constexpr (std::is_convertible_v<T, AnyExpr>) {
            return array_over(arrays[at[0]++]);
        } else if constexpr (is_instance<T, std::vector>) {
            std::vector<decltype(take<typename T::value_type>(at))> items;
            for (auto left = take_constant<std::size_t>(at); left != 0; --left)
                items.push_back(take<typename T::value_type>(at));
            return items;
        } else {
            return take_parts<T>(at, std::make_index_sequence<std::tuple_size_v<T>>());
        }
    }

    template <class T, std::size_t... I>
    auto take_parts(Cursor& at, std::index_sequence<I...> /*places*/) const {
        if constexpr (is_std_array<T>) {
            return std::array{take<std::tuple_element_t<I, T>>(at)...};
        } else if constexpr (is_instance<T, std::pair>) {
            return std::pair{take<std::tuple_element_t<I, T>>(at)...};
        } else {
            return std::tuple<decltype(take<std::tuple_element_t<I, T>>(at))...>{
                take<std::tuple_element_t<I, T>>(at)...};
        }
    }
};

/// Whether they hold the same numbers, and the same views of the same storages.
CLAVE_API bool are_same(const Leaves& a, const Leaves& b);

/// One function's tapes. Copies share them.
class CLAVE_API Tapes {
public:
    Tapes();
    /// The results of the first that fits.
    std::optional<Leaves> play(const Leaves& arguments) const;
    /// Calls `function` with stand-ins for the arguments, and keeps a tape of that.
    Leaves trace(const Leaves& arguments, const std::function<Leaves(const Leaves&)>& function) const;

private:
    struct State;
    std::shared_ptr<State> state_;
};

/// What a function gets in the place of an argument.
template <class A>
using Rebuilt = decltype(Leaves().take<A>(std::declval<Leaves::Cursor&>()));

/// Whether a function can assign to such an argument.
template <class A>
inline constexpr bool is_assignable = std::is_same_v<A, Rebuilt<A>&>;

template <class A>
using Passed =
    std::conditional_t<std::is_const_v<std::remove_reference_t<A>>, const Rebuilt<A>&,
                       std::conditional_t<std::is_lvalue_reference_v<A>, Rebuilt<A>&, Rebuilt<A>&&>>;

}  // namespace detail

/// What `compile` gives. Threads may share it.
template <class F>
class Compiled {
public:
    explicit Compiled(F function) : function_(std::move(function)) {}

    /// Gives the function's result, with an `Array` for each expression.
    template <class... A>
    auto operator()(A&&... arguments) const {
        using Result = std::invoke_result_t<const F&, detail::Passed<A>...>;
        static_assert(!std::is_reference_v<Result>, "a compiled function returns by value");
        static const char signature = 0;  // tells these types from others
        const char* const key = &signature;
        detail::Leaves given;
        (given.add(arguments), ...);
        given.constants.append(reinterpret_cast<const char*>(&key), sizeof key);

        const auto call = [this](const detail::Leaves& leaves) {
            return this->template run<Result, A...>(leaves);
        };
        std::optional<detail::Leaves> made = detail::Tracer::is_open() ? call(given) : tapes_.play(given);
        if (!made) made = tapes_.trace(given, call);
        detail::Leaves::Cursor at{};
        (take_back<A>(arguments, *made, at), ...);
        if constexpr (!std::is_void_v<Result>) return made->take<Result>(at);
    }

private:
    /// Gives the new values of the arguments that the function has assigned to, and then its result.
    template <class Result, class... A>
    detail::Leaves run(const detail::Leaves& given) const {
        detail::Leaves::Cursor at{};
        auto own = given.take<std::tuple<A...>>(at);
        detail::Leaves made;
        const auto call = [&](auto&... each) {
            const std::array<detail::Leaves, sizeof...(A)> before{leaves_of<A>(each)...};
            [[maybe_unused]] auto next = before.begin();
            if constexpr (std::is_void_v<Result>) {
                std::invoke(function_, static_cast<detail::Passed<A>>(each)...);
                (add_if_assigned<A>(made, each, *next++), ...);
            } else {
                Result result = std::invoke(function_, static_cast<detail::Passed<A>>(each)...);
                (add_if_assigned<A>(made, each, *next++), ...);
                made.add(result);
            }
        };
        std::apply(call, own);
        return made;
    }

    template <class A>
    static detail::Leaves leaves_of([[maybe_unused]] auto& argument) {
        detail::Leaves leaves;
        if constexpr (detail::is_assignable<A>) leaves.add(argument);
        return leaves;
    }

    template <class A>
    static void add_if_assigned(detail::Leaves& made, auto& argument, const detail::Leaves& before) {
        if constexpr (detail::is_assignable<A>) {
            const bool is_assigned = !detail::are_same(leaves_of<A>(argument), before);
            made.add(is_assigned);
            if (is_assigned) made.add(argument);
        }
    }

    template <class A>
    static void take_back(auto& argument, const detail::Leaves& made, detail::Leaves::Cursor& at) {
        if constexpr (detail::is_assignable<A>) {
            if (made.take<bool>(at)) argument = made.take<A>(at);
        }
    }

    F function_;
    detail::Tapes tapes_;
};

/// Traces a function at its first call with each set of types, layouts and plain numbers. Later calls queue
/// the same kernels without running it.
template <class F>
Compiled<F> compile(F function) {
    return Compiled<F>(std::move(function));
}

}  // namespace clave
