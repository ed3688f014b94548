// Dense and sparse products, and the vertex stage.

#include <clave/geometry.hpp>
#include <clave/matmul.hpp>
#include <clave/sparse.hpp>

#include "c_api/convert.hpp"
#include "c_api/handles.hpp"

namespace clave::c_api {
namespace {

AnySparseMatrix sparse_of(clave_sparse matrix, std::string_view parameter) {
    return *held<AnySparseMatrix>(matrix, parameter);
}

}  // namespace
}  // namespace clave::c_api

using namespace clave;
using namespace clave::c_api;

int32_t CLAVE_CALL clave_matvec(clave_array a, clave_array x, clave_array* result) {
    return produce(__func__, result,
                   [&] { return hold<HeldArray>(matvec(view_of(a, "a"), view_of(x, "x"))); });
}

int32_t CLAVE_CALL clave_matmul(clave_array a, clave_array b, clave_array* result) {
    return produce(__func__, result,
                   [&] { return hold<HeldArray>(matmul(view_of(a, "a"), view_of(b, "b"))); });
}

int32_t CLAVE_CALL clave_gemv(double alpha, clave_array a, clave_array x, double beta, clave_array y) {
    return guarded(__func__, [&] { gemv(alpha, view_of(a, "a"), view_of(x, "x"), beta, view_of(y, "y")); });
}

int32_t CLAVE_CALL clave_gemm(double alpha, clave_array a, clave_array b, double beta, clave_array c) {
    return guarded(__func__, [&] { gemm(alpha, view_of(a, "a"), view_of(b, "b"), beta, view_of(c, "c")); });
}

int32_t CLAVE_CALL clave_transform_vertices(clave_device device, int32_t type, const void* matrix,
                                            int64_t matrix_bytes, const void* xyz, int64_t xyz_bytes,
                                            void* xyzw, int64_t xyzw_bytes) {
    const auto transform = [&]<class T>(T /*zero*/) {
        transform_vertices(device_of(device),
                           Mat4d(BasicMat4<T>::from_rows(to_span<const T>(matrix, matrix_bytes, "matrix"))),
                           to_span<const T>(xyz, xyz_bytes, "xyz"), to_span<T>(xyzw, xyzw_bytes, "xyzw"));
    };
    return guarded(__func__, [&] {
        const DType dtype = to_dtype(type);
        if (!dtype.is_float() || dtype.is_half()) fail("vertices are float32 or float64, not {}", dtype);
        dtype == ScalarType::float32 ? transform(0.0F) : transform(0.0);
    });
}

int32_t CLAVE_CALL clave_sparse_from_triplets(int64_t row_count, int64_t column_count, clave_array rows,
                                              clave_array columns, clave_array values, clave_sparse* result) {
    return produce(__func__, result, [&] {
        return hold<AnySparseMatrix>(
            AnySparseMatrix::from_triplets({row_count, column_count}, view_of(rows, "rows"),
                                           view_of(columns, "columns"), view_of(values, "values")));
    });
}

int32_t CLAVE_CALL clave_sparse_from_csr(int64_t row_count, int64_t column_count, clave_array offsets,
                                         clave_array columns, clave_array values, clave_sparse* result) {
    return produce(__func__, result, [&] {
        return hold<AnySparseMatrix>(
            AnySparseMatrix::from_csr({row_count, column_count}, view_of(offsets, "offsets"),
                                      view_of(columns, "columns"), view_of(values, "values")));
    });
}

int32_t CLAVE_CALL clave_sparse_load(clave_device device, const char* path, int32_t type,
                                     clave_sparse* result) {
    return produce(__func__, result, [&] {
        return hold<AnySparseMatrix>(
            AnySparseMatrix::load(device_of(device), required_text(path, "path"), to_dtype(type)));
    });
}

int32_t CLAVE_CALL clave_sparse_transpose(clave_sparse matrix, clave_sparse* result) {
    return produce(__func__, result,
                   [&] { return hold<AnySparseMatrix>(sparse_of(matrix, "matrix").transpose()); });
}

int32_t CLAVE_CALL clave_sparse_size(clave_sparse matrix, int64_t* row_count, int64_t* column_count,
                                     int64_t* nonzeros) {
    return guarded(__func__, [&] {
        clear_results(row_count, column_count, nonzeros);
        const AnySparseMatrix sparse = sparse_of(matrix, "matrix");
        *row_count = sparse.shape()[0];
        *column_count = sparse.shape()[1];
        *nonzeros = sparse.nonzeros();
    });
}

int32_t CLAVE_CALL clave_sparse_matvec(clave_sparse a, clave_array x, clave_array* result) {
    return produce(__func__, result,
                   [&] { return hold<HeldArray>(matvec(sparse_of(a, "a"), view_of(x, "x"))); });
}

int32_t CLAVE_CALL clave_sparse_gemv(double alpha, clave_sparse a, clave_array x, double beta,
                                     clave_array y) {
    return guarded(__func__, [&] { gemv(alpha, sparse_of(a, "a"), view_of(x, "x"), beta, view_of(y, "y")); });
}

int32_t CLAVE_CALL clave_sparse_release(clave_sparse matrix) {
    return release<AnySparseMatrix>(__func__, matrix, "matrix");
}
