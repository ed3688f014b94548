// Sparse products, on a matrix with short even rows and on one with very uneven ones.

#include "contenders.hpp"
#include "jobs.hpp"
#include "sparse_problem.hpp"

#include <fmt/core.h>

#include <limits>

namespace bench {
namespace {

template <class T>
Contender clave_sparse(const clave::Device& device, const SparsePattern& pattern, std::span<const T> values,
                       std::span<const T> vector) {
    const auto a = clave::SparseMatrix<T>::from_csr(
        {pattern.rows(), pattern.rows()}, clave::upload(device, pattern.offsets),
        clave::upload(device, pattern.columns()), clave::upload(device, values));
    const auto x = std::make_shared<Array<T>>(clave::upload(device, vector));
    const auto y = std::make_shared<Array<T>>(clave::full<T>(device, pattern.rows(), NAN));
    return {"Clave", timed([=] { clave::matvec(a, *x, clave::out(*y)); }, [device] { device.finish(); }),
            [y] { return clave::cast<float>(*y).to_vector(); }};
}

template <class T>
Expected row_product(const SparsePattern& pattern, std::span<const T> values, std::span<const T> x,
                     std::size_t row) {
    double sum = 0;
    double size = 0;
    const auto stop = static_cast<std::size_t>(pattern.offsets[row + 1]);
    for (auto i = static_cast<std::size_t>(pattern.offsets[row]); i < stop; ++i) {
        const double term = double{values[i]} * x[static_cast<std::size_t>(pattern.columns()[i])];
        sum += term;
        size += std::abs(term);
    }
    // Outputs are compared as floats.
    return {sum, 16 * std::numeric_limits<T>::epsilon() * size + 1e-7 * std::abs(sum)};
}

}  // namespace

void Jobs::sparse(Suite& suite) const {
    const auto run = [&]<class T>(const char* name, const SparsePattern& pattern, std::span<const T> values) {
        const std::span<const T> x = values.last(pattern.rows());
        // Each non-zero has a value and a column, and each row an offset and items of x and y.
        const std::size_t words = sizeof(T) / 4;
        Job job = large(fmt::format("sparse matvec, {}, {}", name, clave::dtype_of<T>().name()),
                        pattern.nonzeros() * (words + 1) + pattern.rows() * (2 * words + 1),
                        {"cuSPARSE", 0.9}, {"native", 0.9});
        job.repetitions = 5;
        job.expected = [&](std::size_t row) { return row_product(pattern, values, x, row); };
        enter(job, clave_sparse(device_, pattern, values, x));
        if (on_cpu_) enter(job, native::sparse_matvec(pattern, values, x));
        if (on_nvidia_) {
            for (Contender& peer : cuda::cusparse_matvec(pattern, values, x)) enter(job, std::move(peer));
        }
        suite.run(job);
    };
    const auto run_types = [&](const char* name, const SparsePattern& pattern) {
        // Random values, even on the stencil, whose own would hide a misplaced one.
        const std::size_t count = pattern.nonzeros();
        const auto floats = std::make_unique_for_overwrite<float[]>(count);
        const auto doubles = std::make_unique_for_overwrite<double[]>(count);
#pragma omp parallel for
        for (std::size_t i = 0; i < count; ++i) doubles[i] = floats[i] = units_[i % units_.size()];
        run(name, pattern, std::span<const float>(floats.get(), count));
        if (device_.info().has_double) run(name, pattern, std::span<const double>(doubles.get(), count));
    };
    const std::size_t nonzeros = on_cpu_ ? 10'000'000 : 100'000'000;
    run_types("3D Laplacian", laplacian_pattern(nonzeros));
    run_types("power-law graph", power_law_pattern(nonzeros));
}

}  // namespace bench
