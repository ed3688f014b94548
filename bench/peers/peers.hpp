#pragma once

// The other ways of doing each job. Each contender owns its copy of the inputs, and its output.

#include "harness.hpp"
#include "problems.hpp"

#include <clave/device.hpp>
#include <clave/mat4.hpp>

#include <memory>
#include <optional>

namespace bench {

inline constexpr const char* vector_add_source = R"(
kernel void VectorAdd(global const float* a, global const float* b, global float* c, int count) {
    const int i = get_global_id(0);
    if (i < count) c[i] = a[i] + b[i];
})";

/// A plain OpenCL context and queue on Clave's device.
struct OpenCl;
using OpenClPtr = std::shared_ptr<OpenCl>;
OpenClPtr open_opencl(const clave::DeviceInfo& device);

/// One work-item an output, with the driver's choice of groups.
namespace tutorial {
Contender iota(const OpenClPtr& cl, std::size_t count);
Contender add(const OpenClPtr& cl, Floats a, Floats b);
Contender sin(const OpenClPtr& cl, Floats a);
/// Four work-items a vertex, in groups of four.
Contender vertices(const OpenClPtr& cl, const clave::Mat4& matrix, Floats xyz);
/// The same from host to host: three new buffers, and blocking copies.
Contender frame(const OpenClPtr& cl, const clave::Mat4& matrix, Floats xyz);
/// Blocking copies from and to ordinary memory.
Contender upload(const OpenClPtr& cl, Floats data);
Contender download(const OpenClPtr& cl, Floats data);
Contender matvec(const OpenClPtr& cl, Floats matrix, Floats x);
/// `add` in one group, setting its arguments at each launch as a call with arguments must.
Contender launch(const OpenClPtr& cl, Floats a, Floats b);
/// The driver's copy, of as many bytes as a job moves.
Contender copy(const OpenClPtr& cl, Floats half_of_the_bytes);
}  // namespace tutorial

namespace boost_compute {
Contender iota(const OpenClPtr& cl, std::size_t count);
Contender add(const OpenClPtr& cl, Floats a, Floats b);
Contender sin(const OpenClPtr& cl, Floats a);
Contender sum(const OpenClPtr& cl, Floats a);
/// Absent for a histogram.
std::optional<Contender> solve(const OpenClPtr& cl, const Problem& problem);
}  // namespace boost_compute

/// Here and in the other libraries, only a square matrix may be `transposed`.
Contender clblast_matmul(const OpenClPtr& cl, Floats a, Floats b, std::size_t side);
Contender clblast_matvec(const OpenClPtr& cl, Floats matrix, Floats x, bool transposed = false);

/// OpenMP loops built with -O3 -march=native -ffast-math, on huge pages as Clave's arrays are.
namespace native {
Contender iota(std::size_t count);
Contender add(Floats a, Floats b);
Contender sin(Floats a);
using Loop = void (*)(float* out, std::size_t count, const float* a, const float* b);
Contender run_loop(Loop loop, Floats a, Floats b);
/// cos, exp, log or tanh of `a`, or pow of both.
Contender math(const std::string& name, Floats a, Floats b);
Contender vertices(const clave::Mat4& matrix, Floats xyz);
/// The sum of `sin(a) * b + a * a`.
Contender fused(Floats a, Floats b);
/// `memcpy` on every thread, of as many bytes as a job moves.
Contender copy(Floats half_of_the_bytes);
Contender openblas_matmul(Floats a, Floats b, std::size_t side);
Contender openblas_matvec(Floats matrix, Floats x, bool transposed = false);
/// A histogram, or a sort by the standard library on one thread. Absent for the other algorithms.
std::optional<Contender> solve(const Problem& problem);
}  // namespace native

/// These are absent without CUDA, or without PyTorch in `python3`.
namespace cuda {
std::optional<Contender> cublas_matvec(Floats matrix, Floats x, bool transposed = false);
/// In full float precision, which is its default.
std::optional<Contender> cublas_matmul(Floats a, Floats b, std::size_t side);
std::optional<Contender> cub_sum(Floats a);
/// For scan, compress, histogram and the sorts.
std::optional<Contender> cub_solve(const Problem& problem);
std::optional<Contender> copy(Floats half_of_the_bytes);
std::optional<Contender> pytorch(const std::string& job, std::size_t count);
}  // namespace cuda

}  // namespace bench
