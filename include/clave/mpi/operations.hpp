#pragma once

// Reductions, scans, histograms, sorts and halos of sharded operands. Each is collective.
//
// A reduction takes, after its operands:
//   nothing                 the result over all items, on every rank's host
//   Axis{n} or Axes{m, n}   a Sharded without those axes, of which none is the first; this sends no data
//   across_rows             an Array on every rank, without the first axis, nor those that are given too
//   keepdims                each reduced axis stays, with one item

#include <clave/mpi/elementwise.hpp>
#include <clave/scan.hpp>
#include <clave/sort.hpp>

#include <optional>

namespace clave::mpi {

/// Has a reduction run along the first axis, the one that is split.
struct AcrossRows {};
inline constexpr AcrossRows across_rows;

/// What lies past the first row and the last: nothing, or the array's other end.
enum class Edges : std::uint8_t { open, periodic };

}  // namespace clave::mpi

namespace clave::detail {

CLAVE_API AnyArray reduce_shards(const Shard& values, const Combiner& how, ReduceOptions options,
                                 bool is_across_rows);
CLAVE_API OwnedShard reduce_within_rows(const Shard& values, const Combiner& how,
                                        const ReduceOptions& options);
/// The heads are those of this rank's rows.
CLAVE_API OwnedShard scan_shards(const Shard& values, const ScanOptions& options, bool is_exclusive);
CLAVE_API AnyArray count_shards(const Shard& values, Index bins, Number low, Number high);
CLAVE_API AnyArray count_shards(const Shard& values, const AnyExpr& edges);
/// Gives the sorted keys, and then the values if there are any.
CLAVE_API std::vector<OwnedShard> sort_shards(std::span<const Shard> operands, Order order);
CLAVE_API std::pair<AnyArray, AnyArray> halo_of(const Shard& values, Index width, mpi::Edges edges);

template <class T, class... Where>
requires((AlongAxes<Where> || std::is_same_v<Where, KeepDims> ||
          std::is_same_v<Where, mpi::AcrossRows>)&&...) auto reduced_shards(const Shard& values,
                                                                            const Combiner& how,
                                                                            const Where&... where) {
    constexpr bool is_across_rows = (std::is_same_v<Where, mpi::AcrossRows> || ...);
    ReduceOptions options{.keepdims = (std::is_same_v<Where, KeepDims> || ...)};
    [[maybe_unused]] const auto note = [&]<class X>(const X& place) {
        if constexpr (AlongAxes<X>) options.axis = place;
    };
    (note(where), ...);
    if constexpr (sizeof...(Where) == 0) {
        return Stored<T>(reduce_shards(values, how, options, false)).item();
    } else if constexpr (is_across_rows || !(AlongAxes<Where> || ...)) {
        return Stored<T>(reduce_shards(values, how, options, is_across_rows));
    } else {
        return StoredShards<T>(reduce_within_rows(values, how, options));
    }
}

struct ShardedSegments {
    Shard heads;
};

template <class A, class... Options>
auto scanned_shards(bool is_exclusive, const A& a, const Options&... options) {
    using T = typename ScanResult<A, Options...>::type;
    Shard values = a;
    ScanRequest request{a.local().device()};
    [[maybe_unused]] const auto take = [&]<class X>(const X& option) {
        if constexpr (std::is_same_v<X, ShardedSegments>) {
            common_spread({spread_of(a), {&option.heads.partition, option.heads.shape()}});
            request.options.heads = own_part(option.heads, values.fault);
        } else if constexpr (std::is_same_v<X, Segments>) {
            request.options.heads =
                own_part(common_spread({spread_of(a), {nullptr, option.heads.shape()}}), option.heads);
        } else {
            static_assert(!ReduceOption<X>, "a sharded scan gives a new array");
            request.take(option);
        }
    };
    (take(options), ...);
    return StoredShards<T>(scan_shards(values, request.options, is_exclusive));
}

}  // namespace clave::detail

namespace clave::mpi {

#define CLAVE_SHARDED_REDUCTION(name)                                                       \
    template <ShardedOperand A, class... Where>                                             \
    auto name(const A& values, const Where&... where) {                                     \
        return detail::reduced_shards<detail::Reduced<Reduction::name, detail::ItemOf<A>>>( \
            values, Reduction::name, where...);                                             \
    }
CLAVE_SHARDED_REDUCTION(sum)
CLAVE_SHARDED_REDUCTION(prod)
CLAVE_SHARDED_REDUCTION(min)
CLAVE_SHARDED_REDUCTION(max)
CLAVE_SHARDED_REDUCTION(argmin)
CLAVE_SHARDED_REDUCTION(argmax)
CLAVE_SHARDED_REDUCTION(mean)
CLAVE_SHARDED_REDUCTION(norm)
CLAVE_SHARDED_REDUCTION(any)
CLAVE_SHARDED_REDUCTION(all)
CLAVE_SHARDED_REDUCTION(count_nonzero)
#undef CLAVE_SHARDED_REDUCTION

/// The sum of products of two vectors, or along an axis of operands that broadcast.
template <class A, class B, class... Where>
requires detail::SomeSharded<A, B>
auto dot(const A& a, const B& b, const Where&... where) {
    const auto terms = [](const auto& x, const auto& y) {
        return detail::typed_dot_terms(x, y, (!std::is_same_v<Where, KeepDims> || ...));
    };
    auto total = sum(map(terms, a, b), where...);
    // Halves are multiplied and added up as floats, and rounded once.
    using T = detail::DotItem<A, B>;
    if constexpr (!detail::HalfType<T>) {
        return total;
    } else if constexpr (ShardedOperand<decltype(total)>) {
        return Sharded<T>(cast<T>(total));
    } else if constexpr (Operand<decltype(total)>) {
        return Array<T>(clave::cast<T>(total));
    } else {
        return T(total);
    }
}

/// Combines the items in their order with your own associative function.
template <Element T, ShardedOperand A, class... Where>
auto reduce(const A& values, const Function<T(T, T)>& combine, const Where&... where) {
    return detail::reduced_shards<T>(map([](const auto& x) { return Expr<T>(x); }, values), combine,
                                     where...);
}

/// `clave::segments` for heads that are split as the values are.
template <ShardedOperand X>
detail::ShardedSegments segments(const X& heads) {
    return {heads};
}

/// The scans take the options of <clave/scan.hpp> but `out`. Each item stays on its rank.
template <ShardedOperand A, class... Options>
auto inclusive_scan(const A& values, const Options&... options) {
    return detail::scanned_shards(false, values, options...);
}
template <ShardedOperand A, class... Options>
auto exclusive_scan(const A& values, const Options&... options) {
    return detail::scanned_shards(true, values, options...);
}

/// The counts of all ranks, on every rank.
template <ShardedOperand A>
Array<std::int64_t> histogram(const A& values, Index bins, Number low, Number high) {
    return Array<std::int64_t>(detail::count_shards(values, bins, low, high));
}
template <ShardedOperand A>
Array<std::int64_t> histogram(const A& values, const AnyExpr& edges) {
    return Array<std::int64_t>(detail::count_shards(values, edges));
}

/// A stable sort of a vector of numbers, in the order of `clave::sort`. Each rank keeps its count of items.
template <Element T>
void sort(Sharded<T>& keys, Order order = Order::ascending) {
    const detail::Shard operands[] = {keys};
    keys = Sharded<T>(std::move(detail::sort_shards(operands, order)[0]));
}
/// The same, and moves the values with their keys.
template <Element T, Element V>
void sort_by_key(Sharded<T>& keys, Sharded<V>& values, Order order = Order::ascending) {
    const detail::Shard operands[] = {keys, values};
    std::vector<detail::OwnedShard> sorted = detail::sort_shards(operands, order);
    keys = Sharded<T>(std::move(sorted[0]));
    values = Sharded<V>(std::move(sorted[1]));
}

/// Copies of the rows on each side of this rank's.
template <Element T>
struct Halo {
    detail::Stored<T> before;
    detail::Stored<T> after;
};

/// Fetches `width` rows a side, from as many ranks as hold them. An open edge has fewer, or none.
template <ShardedOperand A>
Halo<detail::ItemOf<A>> exchange_halo(const A& values, Index width, Edges edges = Edges::open) {
    using Rows = detail::Stored<detail::ItemOf<A>>;
    auto [before, after] = detail::halo_of(values, width, edges);
    return {Rows(std::move(before)), Rows(std::move(after))};
}

}  // namespace clave::mpi
