// Products of square matrices.

#include "contenders.hpp"
#include "jobs.hpp"

#include <fmt/core.h>

namespace bench {

void Jobs::matmul(Suite& suite) const {
    for (std::size_t side = 256; side <= (on_cpu_ ? 1024 : 8192); side *= 2) {
        const Floats a = units(side * side);
        const Floats b = units(2 * side * side).last(side * side);
        const auto own = [&](clave::Precision precision) {
            const auto call = [=](auto& c, auto& x, auto& y) {
                clave::matmul(x.reshape({side, side}), y.reshape({side, side}), precision, out(c));
            };
            return with_clave(device_, {side, side}, call, a, b);
        };
        // Roundings of random terms grow as the root of their number, and so does the tolerance.
        const auto make_job = [&](const char* suffix, const Target& target, double rounding) {
            Job job = large(fmt::format("matmul {}^3{}", side, suffix), 1, target, target);
            job.bytes = 2 * std::pow(static_cast<double>(side), 3);
            job.unit = on_cpu_ ? Unit{"GFLOP/s", 1e9} : Unit{"TFLOP/s", 1e12};
            job.calls = side < 4096 ? job.calls : 2;
            job.repetitions = 5;
            job.expected = [=](std::size_t item) {
                double value = 0;
                for (std::size_t k = 0; k < side; ++k)
                    value += double{a[item / side * side + k]} * b[k * side + item % side];
                return Expected{value, rounding * std::sqrt(static_cast<double>(side))};
            };
            return job;
        };
        const bool is_headline = side == (on_cpu_ ? 1024 : 8192);
        Job job = make_job("",
                           !is_headline ? Target{"CLBlast", 1}
                                        : (on_cpu_ ? Target{"OpenBLAS", 0.5} : Target{"cuBLAS", 0.85}),
                           2e-5);
        enter(job, own(clave::Precision::full));
        enter(job, clblast_matmul(cl_, a, b, side));
        if (on_cpu_) enter(job, native::openblas_matmul(a, b, side));
        if (on_nvidia_) enter(job, cuda::cublas_matmul(a, b, side));
        suite.run(job);
        if (!is_headline || !on_nvidia_) continue;

        job = make_job(" in TF32", {"own float", 2.5}, 1e-3);
        enter(job, own(clave::Precision::tf32));
        enter(job, own(clave::Precision::full));
        job.contenders.back().name = "own float";
        suite.run(job);
    }
}

}  // namespace bench
