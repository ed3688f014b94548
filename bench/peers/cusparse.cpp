#include "sparse_problem.hpp"

#ifdef CLAVE_BENCH_CUDA
#include "peers/cuda_memory.hpp"

#include <cusparse.h>
#endif

namespace bench::cuda {

#ifdef CLAVE_BENCH_CUDA

namespace {

std::shared_ptr<void> allocate(std::size_t bytes) { return output((bytes + 3) / sizeof(float) + 1); }

struct Inputs {
    std::shared_ptr<void> offsets;
    std::shared_ptr<void> columns;
    std::shared_ptr<void> values;
    std::shared_ptr<void> x;
};

/// Each algorithm has a descriptor of its own, since preprocessing belongs to that.
template <class T>
Contender with_algorithm(const char* name, cusparseSpMVAlg_t algorithm, const SparsePattern& pattern,
                         const Inputs& in) {
    constexpr cudaDataType type = sizeof(T) == 4 ? CUDA_R_32F : CUDA_R_64F;
    const std::size_t rows = pattern.rows();
    const auto n = static_cast<std::int64_t>(rows);
    const auto out = allocate(rows * sizeof(T));

    cusparseHandle_t handle = nullptr;
    cusparseSpMatDescr_t a = nullptr;
    cusparseDnVecDescr_t x = nullptr;
    cusparseDnVecDescr_t y = nullptr;
    check(cusparseCreate(&handle));
    check(cusparseCreateCsr(&a, n, n, static_cast<std::int64_t>(pattern.nonzeros()), in.offsets.get(),
                            in.columns.get(), in.values.get(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_BASE_ZERO, type));
    check(cusparseCreateDnVec(&x, n, in.x.get(), type));
    check(cusparseCreateDnVec(&y, n, out.get(), type));
    const std::shared_ptr<cusparseContext> owner(handle, [a, x, y, in, out](cusparseHandle_t owned) {
        cusparseDestroySpMat(a);
        cusparseDestroyDnVec(x);
        cusparseDestroyDnVec(y);
        cusparseDestroy(owned);
    });

    const auto invoke = [=](auto function, auto last) {
        const T one = 1;
        const T zero = 0;
        check(function(owner.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a, x, &zero, y, type, algorithm,
                       last));
    };
    std::size_t bytes = 0;
    invoke(cusparseSpMV_bufferSize, &bytes);
    const auto scratch = allocate(bytes + 1);
    invoke(cusparseSpMV_preprocess, scratch.get());
    const auto output = [=] {
        std::vector<T> host(rows);
        check(cudaMemcpy(host.data(), out.get(), rows * sizeof(T), cudaMemcpyDeviceToHost));
        return std::vector<float>(host.begin(), host.end());
    };
    return {name, timed([=] { invoke(cusparseSpMV, scratch.get()); }, [] { check(cudaDeviceSynchronize()); }),
            output};
}

}  // namespace

template <class T>
std::vector<Contender> cusparse_matvec(const SparsePattern& pattern, std::span<const T> values,
                                       std::span<const T> x) {
    if (int count = 0; cudaGetDeviceCount(&count) != cudaSuccess || count == 0) return {};
    const Inputs in{upload(std::span(pattern.offsets)), upload(pattern.columns()), upload(values), upload(x)};
    return {with_algorithm<T>("cuSPARSE ALG1", CUSPARSE_SPMV_CSR_ALG1, pattern, in),
            with_algorithm<T>("cuSPARSE ALG2", CUSPARSE_SPMV_CSR_ALG2, pattern, in)};
}

#else

template <class T>
std::vector<Contender> cusparse_matvec(const SparsePattern& /*pattern*/, std::span<const T> /*values*/,
                                       std::span<const T> /*x*/) {
    return {};
}

#endif

template std::vector<Contender> cusparse_matvec(const SparsePattern&, std::span<const float>,
                                                std::span<const float>);
template std::vector<Contender> cusparse_matvec(const SparsePattern&, std::span<const double>,
                                                std::span<const double>);

}  // namespace bench::cuda
