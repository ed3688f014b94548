#pragma once

// Operations whose result's length depends on the data, so that each waits for the device. They read their
// operands in row-major order. With `out`, they fill the start of a rank-1 target, and give the length.

#include <clave/scan.hpp>

#include <cstdint>
#include <type_traits>

namespace clave {

/// Each run's key, and its values combined.
template <class Keys, class Values>
struct Runs {
    Keys keys;
    Values values;
};

/// These operations with run-time types.
CLAVE_API AnyArray compress(const AnyExpr& mask, const AnyExpr& values);
CLAVE_API std::uint64_t compress(const AnyExpr& mask, const AnyExpr& values, const Out<AnyView>& result);
CLAVE_API AnyArray unique(const AnyExpr& values);
CLAVE_API std::uint64_t unique(AnyExpr values, const Out<AnyView>& result);
CLAVE_API AnyArray unique_consecutive(const AnyExpr& values);
CLAVE_API std::uint64_t unique_consecutive(const AnyExpr& values, const Out<AnyView>& result);
CLAVE_API Runs<AnyArray, AnyArray> reduce_by_key(const AnyExpr& keys, const AnyExpr& values,
                                                 const Combiner& combine = {});
CLAVE_API std::uint64_t reduce_by_key(const AnyExpr& keys, const AnyExpr& values, const Combiner& combine,
                                      const Out<AnyView>& run_keys, const Out<AnyView>& run_values);

/// The values where the mask, of the same shape, is not zero.
template <detail::NumericOperand M, Operand A>
detail::Stored<detail::ItemOf<A>> compress(const M& mask, const A& values) {
    return detail::Stored<detail::ItemOf<A>>(compress(AnyExpr(mask), AnyExpr(values)));
}
template <detail::NumericOperand M, Operand A, class T>
requires detail::StoredAs<detail::ItemOf<A>, T> std::uint64_t compress(const M& mask, const A& values,
                                                                       const Out<View<T>>& result) {
    return compress(AnyExpr(mask), AnyExpr(Expr<T>(values)), {result.target});
}

/// Each different number once, in ascending order. All NaNs count as one.
template <Operand A>
detail::Stored<detail::ItemOf<A>> unique(const A& values) {
    return detail::Stored<detail::ItemOf<A>>(unique(AnyExpr(values)));
}
template <Operand A, class T>
requires detail::StoredAs<detail::ItemOf<A>, T> std::uint64_t unique(const A& values,
                                                                     const Out<View<T>>& result) {
    return unique(AnyExpr(Expr<T>(values)), {result.target});
}

/// The first item of each run of equal neighbours, as `std::unique` keeps. It does not sort.
template <Operand A>
detail::Stored<detail::ItemOf<A>> unique_consecutive(const A& values) {
    return detail::Stored<detail::ItemOf<A>>(unique_consecutive(AnyExpr(values)));
}
template <Operand A, class T>
requires detail::StoredAs<detail::ItemOf<A>, T> std::uint64_t unique_consecutive(const A& values,
                                                                                 const Out<View<T>>& result) {
    return unique_consecutive(AnyExpr(Expr<T>(values)), {result.target});
}

namespace detail {

template <class How, class T>
struct RunValue;
template <Reduction How, class T>
struct RunValue<Builtin<How>, T> {
    using type = Reduced<How, T>;
};
template <class R, class T>
struct RunValue<Function<R(R, R)>, T> {
    using type = R;
};

}  // namespace detail

/// Combines the values of each run of equal keys, by `Sum{}`, `Prod{}`, `Min{}`, `Max{}` or an associative
/// `Function`. As in `sum`, integers are summed and multiplied in 64 bits.
template <Operand K, Operand A, class How = Sum, class Keys = detail::Stored<detail::ItemOf<K>>,
          class Values = detail::Stored<typename detail::RunValue<How, detail::ItemOf<A>>::type>>
Runs<Keys, Values> reduce_by_key(const K& keys, const A& values, const How& combine = {}) {
    Runs<AnyArray, AnyArray> runs = reduce_by_key(AnyExpr(keys), AnyExpr(values), Combiner(combine));
    return {Keys(std::move(runs.keys)), Values(std::move(runs.values))};
}
template <Operand K, Operand A, class How, class Key, class T>
requires detail::StoredAs<detail::ItemOf<K>, Key> &&
    detail::StoredAs<typename detail::RunValue<How, detail::ItemOf<A>>::type, T>
        std::uint64_t reduce_by_key(const K& keys, const A& values, const How& combine,
                                    const Out<View<Key>>& run_keys, const Out<View<T>>& run_values) {
    return reduce_by_key(AnyExpr(Expr<Key>(keys)), AnyExpr(Expr<T>(values)), Combiner(combine),
                         {run_keys.target}, {run_values.target});
}
template <Operand K, Operand A, class Key, class T>
std::uint64_t reduce_by_key(const K& keys, const A& values, const Out<View<Key>>& run_keys,
                            const Out<View<T>>& run_values) {
    return reduce_by_key(keys, values, Sum{}, run_keys, run_values);
}

}  // namespace clave
