#include "sparse_problem.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

namespace bench::native {
namespace {

template <class T>
std::shared_ptr<T> on_huge_pages(std::span<const T> items) {
    constexpr std::size_t page = 2 << 20;
    const std::size_t bytes = (items.size_bytes() / page + 1) * page;
    std::shared_ptr<T> memory(static_cast<T*>(std::aligned_alloc(page, bytes)), std::free);
    if (!memory) throw std::bad_alloc();
    madvise(memory.get(), bytes, MADV_HUGEPAGE);
    std::copy(items.begin(), items.end(), memory.get());
    return memory;
}

template <class T>
void multiply(std::size_t rows, const std::int32_t* offsets, const std::int32_t* columns, const T* values,
              const T* x, T* y) {
#pragma omp parallel for schedule(dynamic, 2048)
    for (std::size_t row = 0; row < rows; ++row) {
        T sum = 0;
        for (std::int32_t i = offsets[row]; i < offsets[row + 1]; ++i) sum += values[i] * x[columns[i]];
        y[row] = sum;
    }
}

}  // namespace

template <class T>
Contender sparse_matvec(const SparsePattern& pattern, std::span<const T> values, std::span<const T> x) {
    const std::size_t rows = pattern.rows();
    const auto y = on_huge_pages(x);
    std::memset(y.get(), 0xFF, x.size_bytes());  // NaN
    const auto call = [rows, y, offsets = on_huge_pages(std::span(pattern.offsets)),
                       columns = on_huge_pages(pattern.columns()), a = on_huge_pages(values),
                       v = on_huge_pages(x)] {
        multiply(rows, offsets.get(), columns.get(), a.get(), v.get(), y.get());
    };
    return {"native", timed(call, [] {}), [=] { return std::vector<float>(y.get(), y.get() + rows); }};
}

template Contender sparse_matvec(const SparsePattern&, std::span<const float>, std::span<const float>);
template Contender sparse_matvec(const SparsePattern&, std::span<const double>, std::span<const double>);

}  // namespace bench::native
