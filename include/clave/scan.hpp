#pragma once

// Running results over an array, a view or an expression, in row-major order. After the values come any of:
//   Sum{} (the default), Prod{}, Min{}, Max{}, or your own associative Function<T(T, T)>
//   Axis{n}            scans each line along that axis instead, and keeps the shape
//   segments(heads)    starts again at each item where `heads` is not zero
//   initial(value)     what an exclusive scan starts from
//   out(target)        where the result goes, and the type that it adds up in; it may be the input

#include <clave/reduce.hpp>

#include <optional>
#include <type_traits>
#include <utility>

namespace clave {

/// A built-in operation, chosen at compile time.
template <Reduction How>
struct Builtin {};
using Sum = Builtin<Reduction::sum>;
using Prod = Builtin<Reduction::prod>;
using Min = Builtin<Reduction::min>;
using Max = Builtin<Reduction::max>;

/// How two items are combined: by `sum`, `prod`, `min` or `max`, or by a function.
struct Combiner {
    /// A sum that nobody asked for by name, which a scan of bools refuses.
    Combiner() : is_default(true) {}
    Combiner(Reduction how) : reduction(how) {}
    template <Reduction How>
    Combiner(Builtin<How> /*how*/) : reduction(How) {}
    Combiner(AnyFunction own) : function(std::move(own)) {}
    template <class T>
    Combiner(const Function<T(T, T)>& own) : function(own) {}

    Reduction reduction = Reduction::sum;
    std::optional<AnyFunction> function{};  ///< replaces `reduction`
    bool is_default = false;
};

/// For the scans with run-time types.
struct ScanOptions {
    Combiner combine{};
    /// As `segments` takes them.
    std::optional<AnyExpr> heads{};
    /// One item. Without it, an exclusive scan starts from the built-in operation's identity.
    std::optional<AnyExpr> initial{};
    /// Without it, all items are one line, and a new result has rank 1.
    std::optional<Axis> axis{};
};

/// The scans with run-time types. None waits for the device.
CLAVE_API AnyArray inclusive_scan(const AnyExpr& values, const ScanOptions& options = {});
CLAVE_API void inclusive_scan(AnyExpr values, const ScanOptions& options, const Out<AnyView>& result);
CLAVE_API AnyArray exclusive_scan(const AnyExpr& values, const ScanOptions& options = {});
CLAVE_API void exclusive_scan(AnyExpr values, const ScanOptions& options, const Out<AnyView>& result);

namespace detail {

/// Integers under 32 bits would soon wrap, so they add up as in `sum` and `prod`.
constexpr ScalarType scanned_type(Reduction reduction, DType dtype) {
    const bool grows = reduction == Reduction::sum || (reduction == Reduction::prod && dtype.is_integer());
    return grows && dtype.size() < 4 ? total_type(dtype) : dtype.scalar();
}

struct Segments {
    AnyExpr heads;
};

template <class X>
struct Initial {
    X value;
};

struct ScanRequest {
    void take(const Combiner& combine) { options.combine = combine; }
    void take(Axis axis) { options.axis = axis; }
    void take(const Segments& segments) { options.heads = segments.heads; }
    template <class T>
    void take(const Out<View<T>>& result) {
        target = result.target;
    }
    template <class X>
    void take(const Initial<X>& initial) {
        if constexpr (std::is_convertible_v<X, AnyExpr>) {
            options.initial = AnyExpr(initial.value);
        } else {
            options.initial = AnyExpr::full(device, dtype_of<X>(), {}, &initial.value);
        }
    }

    Device device;
    ScanOptions options{};
    AnyView target{};
};

template <class X>
concept Combines = std::is_convertible_v<X, Combiner>;

/// The items that a scan with these options makes of items of `T`.
template <class T, class... Options>
struct Scanned : Scanned<T, Sum> {};
template <class T, class First, class... Rest>
struct Scanned<T, First, Rest...> : Scanned<T, Rest...> {};
template <class T, Reduction How, class... Rest>
struct Scanned<T, Builtin<How>, Rest...> {
    using type =
        std::conditional_t<NumberType<T> && sizeof(T) < 4, TypeOf<scanned_type(How, scalar_of<T>)>, T>;
};
template <class T, class R, class... Rest>
struct Scanned<T, Function<R(R, R)>, Rest...> {
    using type = R;
};

template <class A, class... Options>
struct ScanResult : Scanned<ItemOf<A>, Options...> {
    static_assert(
        !std::is_same_v<ItemOf<A>, bool> || (Combines<Options> || ...),
        "a scan of bools needs an operation: Sum{} counts them, and Max{} gives their running 'or'");
};

template <class X>
concept ScanOption = requires(ScanRequest request, const X& option) {
    request.take(option);
};

template <bool Exclusive, class A, class... Options>
auto scanned(A&& a, const Options&... options) {
    ScanRequest request{a.device()};
    (request.take(options), ...);
    AnyExpr values = take(std::forward<A>(a));
    if constexpr ((is_out<Options> || ...)) {
        Exclusive ? exclusive_scan(std::move(values), request.options, {request.target})
                  : inclusive_scan(std::move(values), request.options, {request.target});
    } else {
        return Stored<typename ScanResult<std::remove_cvref_t<A>, Options...>::type>(
            Exclusive ? exclusive_scan(values, request.options) : inclusive_scan(values, request.options));
    }
}

}  // namespace detail

/// Has a scan start again at each item where `heads`, which broadcasts to the values, is not zero.
template <detail::NumericOperand X>
detail::Segments segments(const X& heads) {
    return {heads};
}

/// What an exclusive scan, and each of its segments, starts from: a host value or an array of one item.
template <class X>
auto initial(const X& value) requires Operand<X> || Element<X> {
    return detail::Initial<std::conditional_t<Operand<X>, AnyExpr, X>>{value};
}

/// Item i of the result combines items 0 to i. Floats give the same bits on every run.
template <Operand A, detail::ScanOption... Options>
auto inclusive_scan(A&& values, const Options&... options) {
    return detail::scanned<false>(std::forward<A>(values), options...);
}

/// Item i of the result combines the initial value and the items before i.
template <Operand A, detail::ScanOption... Options>
auto exclusive_scan(A&& values, const Options&... options) {
    return detail::scanned<true>(std::forward<A>(values), options...);
}

}  // namespace clave
