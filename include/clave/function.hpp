#pragma once

#include <clave/array.hpp>

#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>

namespace clave {

namespace detail {
struct UserFunction;
}

/// `Function` with its types known at run time.
class CLAVE_API AnyFunction {
public:
    AnyFunction() = default;
    /// `source` defines `name` with exactly these types.
    AnyFunction(std::string_view source, std::string_view name, DType result,
                std::span<const DType> parameters);

    /// Applies it to each item of operands that broadcast.
    AnyExpr operator()(std::span<const AnyExpr> operands) const;
    AnyExpr operator()(std::initializer_list<AnyExpr> operands) const {
        return (*this)(std::span(operands.begin(), operands.size()));
    }

private:
    friend struct detail::Access;
    std::shared_ptr<const detail::UserFunction> function_;
};

template <class Signature>
class Function;

/// A function in your own OpenCL C, of 1 to 8 parameters, for use in expressions and in `reduce`.
template <Element Result, Element... Parameters>
class Function<Result(Parameters...)> {
public:
    Function() = default;
    /// `source` defines `name` with exactly these types. It may use a `CLAVE_STRUCT` without defining it.
    Function(std::string_view source, std::string_view name) {
        const DType parameters[] = {dtype_of<Parameters>()...};
        function_ = AnyFunction(source, name, dtype_of<Result>(), parameters);
    }

    operator const AnyFunction&() const { return function_; }

    /// Applies it to each item. Operands broadcast, and a host value stands for all items.
    template <class... X>
    requires(sizeof...(X) == sizeof...(Parameters) && (Operand<X> || ...)) Expr<Result>
    operator()(X&&... arguments) const {
        Device device;
        (find_device(arguments, device), ...);
        const AnyExpr operands[] = {operand(std::forward<X>(arguments), device)...};
        return Expr<Result>(function_(operands));
    }

private:
    template <class X>
    static void find_device(const X& argument, Device& device) {
        if constexpr (Operand<X>) device = argument.device();
    }
    template <class X>
    static AnyExpr operand(X&& argument, const Device& device) {
        using Value = std::remove_cvref_t<X>;
        if constexpr (Operand<X> || detail::NumberType<Value>) {
            return detail::take(std::forward<X>(argument));
        } else {
            return AnyExpr::full(device, dtype_of<Value>(), {}, &argument);
        }
    }

    AnyFunction function_;
};

}  // namespace clave
