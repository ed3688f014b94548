#include <clave/indexing.hpp>
#include <clave/select.hpp>
#include <clave/sort.hpp>

#include "core/fail.hpp"
#include "evaluate/evaluate.hpp"
#include "ops/checks.hpp"
#include "ops/sparse/csr.hpp"
#include "runtime/cl.hpp"
#include "types/types.hpp"

#include <mutex>
#include <optional>

namespace clave {
namespace detail {

/// A matrix or its transpose. A handle on either keeps both, so that neither is built twice.
struct SparseSide {
    struct Pair;

    static AnySparseMatrix make(Csr csr);
    static const SparseSide& of(const AnySparseMatrix& matrix, std::string_view operation) {
        if (!matrix.side_) fail("{}: the sparse matrix is default-constructed or moved from", operation);
        return *matrix.side_;
    }

    Csr csr;
    Pair* pair;
};

struct SparseSide::Pair {
    std::optional<SparseSide> given;
    std::mutex building;
    std::optional<SparseSide> transposed;
};

AnySparseMatrix SparseSide::make(Csr csr) {
    const auto pair = std::make_shared<Pair>();
    AnySparseMatrix matrix;
    matrix.side_ = {pair, &pair->given.emplace(SparseSide{std::move(csr), pair.get()})};
    return matrix;
}

const Csr& csr_of(const AnySparseMatrix& matrix, std::string_view operation) {
    return SparseSide::of(matrix, operation).csr;
}

SparseRows sparse_rows(const AnySparseMatrix& matrix, std::uint64_t first, std::uint64_t last) {
    const Csr& csr = csr_of(matrix, "shard");
    const Expr<std::uint64_t> offsets(AnyExpr(csr.offsets).cast(ScalarType::uint64));
    const std::uint64_t begin = offsets.at(first);
    const std::uint64_t end = offsets.at(last);
    return {AnyExpr::call("subtract", {csr.offsets.slice(first, last + 1), begin}),
            AnyExpr(csr.plain_columns()).slice(begin, end), csr.values.slice(begin, end)};
}

namespace {

constexpr ScalarType key_type = ScalarType::uint64;

/// Each entry's row-major position, which fits because a `Shape` has fewer than 2^63 items.
AnyExpr keys_of(const Shape& shape, const AnyExpr& rows, const AnyExpr& columns) {
    return AnyExpr::call(
        "add", {AnyExpr::call("multiply", {rows.cast(key_type), shape[1]}), columns.cast(key_type)});
}

Csr from_sorted(const Shape& shape, const AnyExpr& keys, const AnyExpr& values) {
    const AnyExpr rows = AnyExpr::iota(keys.device(), key_type, shape[0] + 1);
    return {shape, searchsorted(keys, AnyExpr::call("multiply", {rows, shape[1]})),
            AnyExpr::call("remainder", {keys, shape[1]}), values};
}

Csr transpose_of(const Csr& csr) {
    const Shape shape{csr.shape[1], csr.shape[0]};
    const AnyExpr entries = AnyExpr::iota(csr.values.device(), csr.offsets.dtype(), csr.nonzeros);
    // An entry's row is the number of rows that end at or before it.
    AnyArray keys(keys_of(shape, csr.plain_columns(),
                          searchsorted(csr.offsets.slice(1, csr.offsets.size()), entries, Side::right)));
    AnyArray values = csr.values.slice(0, csr.nonzeros).clone();
    const PrivateWrite private_write;
    sort_by_key(keys, values);
    return from_sorted(shape, keys, values);
}

Runs<AnyArray, AnyArray> sorted_sums(AnyArray keys, AnyArray values) {
    const PrivateWrite private_write;
    sort_by_key(keys, values);
    return reduce_by_key(AnyExpr(keys), AnyExpr(values));
}

}  // namespace
}  // namespace detail

AnySparseMatrix AnySparseMatrix::from_triplets(const Shape& shape, const AnyExpr& rows,
                                               const AnyExpr& columns, const AnyExpr& values) {
    using namespace detail;
    check_triplets(shape, rows, columns, values);
    const auto sums = sorted_sums(AnyArray(keys_of(shape, rows, columns)),
                                  AnyArray(values.cast(computed_type(values.dtype()))));
    return SparseSide::make(from_sorted(shape, sums.keys, AnyExpr(sums.values).cast(values.dtype())));
}

AnySparseMatrix AnySparseMatrix::from_csr(const Shape& shape, const AnyExpr& offsets, const AnyExpr& columns,
                                          const AnyExpr& values) {
    using namespace detail;
    require_array("from_csr", offsets);
    const AnyView starts = view_of(offsets, "from_csr");
    check_csr(shape, starts, columns, values);
    return SparseSide::make({shape, starts, columns, values});
}

Device AnySparseMatrix::device() const { return detail::csr_of(*this, "device").values.device(); }

DType AnySparseMatrix::dtype() const { return detail::csr_of(*this, "dtype").values.dtype(); }

const Shape& AnySparseMatrix::shape() const { return detail::csr_of(*this, "shape").shape; }

std::uint64_t AnySparseMatrix::nonzeros() const { return detail::csr_of(*this, "nonzeros").nonzeros; }

AnySparseMatrix AnySparseMatrix::transpose() const {
    using detail::SparseSide;
    const SparseSide& side = SparseSide::of(*this, "transpose");
    SparseSide::Pair& pair = *side.pair;
    const std::scoped_lock lock(pair.building);
    if (!pair.transposed) pair.transposed.emplace(SparseSide{detail::transpose_of(side.csr), &pair});
    AnySparseMatrix other;
    other.side_ = {side_, &side == &*pair.transposed ? &*pair.given : &*pair.transposed};
    return other;
}

}  // namespace clave
