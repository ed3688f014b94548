#pragma once

#include <clave/mpi/group.hpp>
#include <clave/sources.hpp>

#include <exception>
#include <functional>
#include <utility>

namespace clave::detail {

/// This rank's part of a value, with its type known at run time.
struct CLAVE_API Shard {
    mpi::Partition partition;
    AnyExpr local;
    /// What this rank alone found wrong in building the value. It waits for a call that all ranks make.
    std::exception_ptr fault{};

    Shape shape() const;
};

/// The same of a result.
struct OwnedShard {
    mpi::Partition partition;
    AnyArray local;
};

CLAVE_API Shape global_shape(const mpi::Partition& partition, const Shape& local);
CLAVE_API Shard view_shard(const mpi::Partition& partition, const AnyView& local);
CLAVE_API Shard take_shard(const mpi::Partition& partition, const AnyExpr& whole);
CLAVE_API std::uint64_t rows_to_shard(const Shape& shape);
CLAVE_API OwnedShard adopt_shard(const mpi::Group& group, AnyArray&& local);
CLAVE_API OwnedShard evaluate_shard(const Shard& value, DType dtype);
CLAVE_API void assign_shard(const AnyView& target, Shard value);
/// Gives this rank's rows to `assign` once all ranks agree, and then sets the partition.
CLAVE_API void replace_shard(mpi::Partition& partition, Shard value,
                             const std::function<void(AnyExpr)>& assign);
CLAVE_API AnyArray gather_shards(const Shard& value);
CLAVE_API OwnedShard move_shards(const Shard& value, const mpi::Partition& partition);

}  // namespace clave::detail

namespace clave::mpi {

template <Element T>
class Sharded;

/// An `Expr` for each rank's rows. Building one sends nothing.
template <Element T>
class ShardedExpr {
public:
    using value_type = detail::ValueOf<T>;

    explicit ShardedExpr(const detail::OwnedShard& shard)
        : ShardedExpr(detail::Shard{shard.partition, shard.local}) {}
    explicit ShardedExpr(detail::Shard shard)
        : partition_(std::move(shard.partition)),
          local_(std::move(shard.local)),
          fault_(std::move(shard.fault)) {}

    operator detail::Shard() const& { return {partition_, local_, fault_}; }
    /// A temporary lets go of its graph, which can then be computed in place.
    operator detail::Shard() && { return {partition_, std::move(local_), fault_}; }

    const Partition& partition() const { return partition_; }
    /// Of the whole expression.
    Shape shape() const { return detail::global_shape(partition_, local_.shape()); }
    std::uint64_t size() const { return shape().size(); }
    /// This rank's rows.
    const Expr<T>& local() const { return local_; }

private:
    Partition partition_;
    Expr<T> local_;
    std::exception_ptr fault_;
};

/// A `Sharded` or a `ShardedExpr`.
template <class X>
concept ShardedOperand = std::is_convertible_v<const X&, detail::Shard>;

/// An array that is split by rows over the ranks of a group. It moves; `clone()` copies.
template <Element T>
class Sharded {
    template <class X>
    static constexpr bool converts =
        detail::WidensTo<detail::ItemOf<X>, T> && !std::is_same_v<std::remove_cvref_t<X>, Sharded>;

public:
    using value_type = T;

    Sharded() = default;
    /// Each rank gives its own rows, which may be none. Collective.
    Sharded(const Group& group, Array<T> local)
        : Sharded(detail::adopt_shard(group, std::move(local).release())) {}
    explicit Sharded(detail::OwnedShard shard)
        : partition_(std::move(shard.partition)), local_(std::move(shard.local)) {}
    /// Evaluates an expression. Collective, as is assigning one.
    template <ShardedOperand X>
    requires converts<X> Sharded(const X& value) : Sharded(detail::evaluate_shard(value, dtype_of<T>())) {}
    /// Reuses this rank's memory, as assigning to an `Array` does.
    template <ShardedOperand X>
    requires converts<X> Sharded& operator=(X&& value) {
        detail::replace_shard(partition_, std::forward<X>(value), [this](AnyExpr rows) {
            local_ = Expr<T>(std::move(rows).cast(dtype_of<T>()));
        });
        return *this;
    }

    operator detail::Shard() const { return detail::view_shard(partition_, local_); }

    const Partition& partition() const { return partition_; }
    /// Of the whole array.
    Shape shape() const { return detail::global_shape(partition_, local_.shape()); }
    std::uint64_t size() const { return shape().size(); }
    /// This rank's rows, for any operation or kernel that leaves their number as it is.
    Array<T>& local() { return local_; }
    const Array<T>& local() const { return local_; }
    /// A copy, split alike. Collective.
    Sharded clone() const { return Sharded(detail::evaluate_shard(*this, dtype_of<T>())); }

private:
    Partition partition_;
    Array<T> local_;
};

template <ShardedOperand X>
Sharded(const X&) -> Sharded<typename X::value_type>;

}  // namespace clave::mpi

namespace clave::detail {

/// An operation's result: a `Sharded`, but for items that may yet become `float`.
template <class T>
using StoredShards = std::conditional_t<is_promoted<T>, mpi::ShardedExpr<T>, mpi::Sharded<T>>;

}  // namespace clave::detail

namespace clave::mpi {

/// This rank's rows of a value that every rank has. Of an expression, only those rows are ever computed.
template <Operand X>
ShardedExpr<detail::ItemOf<X>> shard(const Partition& partition, const X& whole) {
    return ShardedExpr<detail::ItemOf<X>>(detail::take_shard(partition, whole));
}
/// The same, split evenly.
template <Operand X>
ShardedExpr<detail::ItemOf<X>> shard(const Group& group, const X& whole) {
    return shard(Partition(group, detail::rows_to_shard(whole.shape())), whole);
}

/// All rows, on every rank. Collective.
template <ShardedOperand X>
detail::Stored<detail::ItemOf<X>> whole(const X& value) {
    return detail::Stored<detail::ItemOf<X>>(detail::gather_shards(value));
}

/// The same rows, split another way. Collective.
template <ShardedOperand X>
detail::StoredShards<detail::ItemOf<X>> redistribute(const X& value, const Partition& partition) {
    return detail::StoredShards<detail::ItemOf<X>>(detail::move_shards(value, partition));
}

// The sources give the same items as on one device, however many ranks there are.

template <class T>
ShardedExpr<T> iota(const Group& group, const Shape& shape) {
    return shard(group, clave::iota<T>(group.device(), shape));
}
template <class T>
ShardedExpr<T> zeros(const Group& group, const Shape& shape) {
    return shard(group, clave::zeros<T>(group.device(), shape));
}
template <class T>
ShardedExpr<T> full(const Group& group, const Shape& shape, const T& value) {
    return shard(group, clave::full<T>(group.device(), shape, value));
}
template <class T>
ShardedExpr<T> linspace(const Group& group, double start, double stop, Index count) {
    return shard(group, clave::linspace<T>(group.device(), start, stop, count));
}
template <class T>
ShardedExpr<T> random_uniform(const Group& group, const Shape& shape, std::uint64_t seed) {
    return shard(group, clave::random_uniform<T>(group.device(), shape, seed));
}
template <class T>
ShardedExpr<T> random_normal(const Group& group, const Shape& shape, std::uint64_t seed) {
    return shard(group, clave::random_normal<T>(group.device(), shape, seed));
}

}  // namespace clave::mpi
