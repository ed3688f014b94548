#pragma once

#include <clave/linalg.hpp>
#include <clave/observer.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

namespace clave {

namespace detail {
struct SparseSide;

template <class T>
concept SparseValue = FloatType<T> || ComplexType<T>;
}  // namespace detail

/// `SparseMatrix<T>` with its element type known at run time; see there for each call's contract.
class CLAVE_API AnySparseMatrix {
public:
    AnySparseMatrix() = default;
    /// These two take the type of the values, which are floats or complex numbers.
    static AnySparseMatrix from_triplets(const Shape& shape, const AnyExpr& rows, const AnyExpr& columns,
                                         const AnyExpr& values);
    static AnySparseMatrix from_csr(const Shape& shape, const AnyExpr& offsets, const AnyExpr& columns,
                                    const AnyExpr& values);
    static AnySparseMatrix load(const Device& device, const std::string& path, DType dtype,
                                Observer* observer = nullptr);

    /// False for a default-constructed handle.
    explicit operator bool() const noexcept { return side_ != nullptr; }
    Device device() const;
    DType dtype() const;
    const Shape& shape() const;
    std::uint64_t nonzeros() const;
    AnySparseMatrix transpose() const;

private:
    friend struct detail::SparseSide;
    std::shared_ptr<const detail::SparseSide> side_;
};

/// A cheap handle on a matrix in compressed sparse rows, which never changes and may be used from any thread.
/// Building one copies and checks its arrays, and so waits for the device. Indices are integers of any type.
template <detail::SparseValue T>
class SparseMatrix {
public:
    using value_type = T;

    /// No matrix; every use is refused until it is assigned to.
    SparseMatrix() = default;
    /// Refuses another element type.
    explicit SparseMatrix(AnySparseMatrix matrix) : matrix_(std::move(matrix)) {
        detail::require_dtype("SparseMatrix", dtype_of<T>(), matrix_.dtype());
    }
    /// `values[i]` lies at (`rows[i]`, `columns[i]`), in any order. Values at one place are summed.
    template <OperandOf<T> V>
    static SparseMatrix from_triplets(const Shape& shape, const AnyExpr& rows, const AnyExpr& columns,
                                      const V& values) {
        return SparseMatrix(AnySparseMatrix::from_triplets(shape, rows, columns, Expr<T>(values)));
    }
    /// Row `r` has the columns and values from `offsets[r]` to before `offsets[r + 1]`, in any order.
    template <OperandOf<T> V>
    static SparseMatrix from_csr(const Shape& shape, const AnyExpr& offsets, const AnyExpr& columns,
                                 const V& values) {
        return SparseMatrix(AnySparseMatrix::from_csr(shape, offsets, columns, Expr<T>(values)));
    }
    /// Reads a Matrix Market file. Of one in array format, it keeps the values that are not zero.
    static SparseMatrix load(const Device& device, const std::string& path, Observer* observer = nullptr) {
        return SparseMatrix(AnySparseMatrix::load(device, path, dtype_of<T>(), observer));
    }

    operator AnySparseMatrix() const { return matrix_; }

    Device device() const { return matrix_.device(); }
    const Shape& shape() const { return matrix_.shape(); }
    /// How many values are stored, also those that happen to be zero.
    std::uint64_t nonzeros() const { return matrix_.nonzeros(); }
    /// The first call builds a second copy of the matrix, which later calls on any of its handles share.
    SparseMatrix transpose() const { return SparseMatrix(matrix_.transpose()); }

private:
    AnySparseMatrix matrix_;
};

/// Whether this is a Matrix Market file in coordinate format, which `clave::load` would refuse.
CLAVE_API bool is_sparse_file(const std::string& path);

/// Writes a Matrix Market file in coordinate format, by rename.
CLAVE_API void save(const std::string& path, const AnySparseMatrix& matrix);

/// The sparse `matvec` with run-time types.
CLAVE_API AnyArray matvec(const AnySparseMatrix& matrix, const AnyExpr& vector);
CLAVE_API void matvec(const AnySparseMatrix& matrix, AnyExpr vector, const Out<AnyView>& result);

/// An (m, n) matrix times an (n,) vector, with the same bits on every run. It does not wait for the device.
template <class M, Operand V, class T = detail::Product<SparseMatrix<M>, V>>
Array<T> matvec(const SparseMatrix<M>& matrix, const V& vector) {
    return Array<T>(matvec(AnySparseMatrix(matrix), detail::factor<T>(vector)));
}
template <class M, Operand V>
void matvec(const SparseMatrix<M>& matrix, const V& vector,
            const Out<View<detail::Product<SparseMatrix<M>, V>>>& result) {
    matvec(AnySparseMatrix(matrix), AnyExpr(vector), Out<AnyView>{result.target});
}

/// `y = alpha * matvec(a, x) + beta * y`, with the rules of the dense `gemv`.
CLAVE_API void gemv(const AnyExpr& alpha, const AnySparseMatrix& a, AnyExpr x, const AnyExpr& beta,
                    const AnyView& y);

}  // namespace clave
