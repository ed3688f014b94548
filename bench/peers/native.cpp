#include "peers/peers.hpp"

#include <cblas.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <thread>

namespace bench::native {
namespace {

using Memory = std::shared_ptr<float>;

Memory allocate(std::size_t count) {
    const std::size_t bytes = count * sizeof(float);
    void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    madvise(start, bytes, MADV_HUGEPAGE);
    std::memset(start, 0xFF, bytes);  // NaN
    return {static_cast<float*>(start), [bytes](float* memory) { munmap(memory, bytes); }};
}

Memory copy_of(Floats host) {
    Memory memory = allocate(host.size());
    std::copy(host.begin(), host.end(), memory.get());
    return memory;
}

/// Runs `loop(out, count, inputs...)`.
Contender run(const char* name, std::size_t count, auto loop, const auto&... inputs) {
    const Memory out = allocate(count);
    return {name, timed([=, ... in = copy_of(inputs)] { loop(out.get(), count, in.get()...); }, [] {}),
            [=] { return std::vector<float>(out.get(), out.get() + count); }};
}

void iota_loop(float* out, std::size_t count) {
    const auto last = static_cast<int>(count);  // an int converts in vector registers
#pragma omp parallel for simd
    for (int i = 0; i < last; ++i) out[i] = static_cast<float>(i);
}

void add_loop(float* out, std::size_t count, const float* a, const float* b) {
#pragma omp parallel for simd
    for (std::size_t i = 0; i < count; ++i) out[i] = a[i] + b[i];
}

void sin_loop(float* out, std::size_t count, const float* a) {
#pragma omp parallel for simd
    for (std::size_t i = 0; i < count; ++i) out[i] = std::sin(a[i]);
}

void vertex_loop(clave::Mat4 m, float* __restrict out, std::size_t count, const float* __restrict xyz) {
#pragma omp parallel for firstprivate(m)
    for (std::size_t i = 0; i < count / 4; ++i) {
        const float x = xyz[3 * i];
        const float y = xyz[3 * i + 1];
        const float z = xyz[3 * i + 2];
        for (int r = 0; r < 4; ++r) out[4 * i + r] = m(r, 0) * x + m(r, 1) * y + m(r, 2) * z + m(r, 3);
    }
}

}  // namespace

Contender iota(std::size_t count) { return run("native", count, iota_loop); }

Contender add(Floats a, Floats b) { return run("native", a.size(), add_loop, a, b); }

Contender sin(Floats a) { return run("native", a.size(), sin_loop, a); }

Contender run_loop(Loop loop, Floats a, Floats b) { return run("native", a.size(), loop, a, b); }

Contender vertices(const clave::Mat4& matrix, Floats xyz) {
    const auto loop = [matrix](auto... arguments) { vertex_loop(matrix, arguments...); };
    return run("native", xyz.size() / 3 * 4, loop, xyz);
}

Contender fused(Floats a, Floats b) {
    const auto loop = [count = a.size()](float* out, std::size_t /*outputs*/, const float* x,
                                         const float* y) {
        constexpr std::size_t block = 4096;  // one float sum over everything would lose its digits
        double total = 0;
#pragma omp parallel for reduction(+ : total)
        for (std::size_t first = 0; first < count; first += block) {
            float part = 0;
#pragma omp simd reduction(+ : part)
            for (std::size_t i = first; i < first + block; ++i) part += std::sin(x[i]) * y[i] + x[i] * x[i];
            total += part;
        }
        *out = static_cast<float>(total);
    };
    return run("native", 1, loop, a, b);
}

Contender copy(Floats half_of_the_bytes) {
    const auto loop = [](float* out, std::size_t count, const float* in) {
        const std::size_t cores = std::thread::hardware_concurrency();
#pragma omp parallel for schedule(static)
        for (std::size_t core = 0; core < cores; ++core) {
            const std::size_t first = count * core / cores;
            const std::size_t end = count * (core + 1) / cores;
            std::memcpy(out + first, in + first, (end - first) * sizeof(float));
        }
    };
    Contender contender = run("copy (memcpy)", half_of_the_bytes.size(), loop, half_of_the_bytes);
    contender.output = {};
    return contender;
}

Contender openblas_matmul(Floats a, Floats b, std::size_t side) {
    const auto loop = [n = static_cast<int>(side)](float* c, std::size_t /*count*/, float* x, float* y) {
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, x, n, y, n, 0, c, n);
    };
    return run("OpenBLAS", side * side, loop, a, b);
}

Contender openblas_matvec(Floats matrix, Floats x, bool transposed) {
    const auto loop = [transposed, columns = static_cast<int>(x.size())](float* y, std::size_t rows, float* a,
                                                                         float* v) {
        std::fill_n(y, rows, 0.0F);  // some versions scale a NaN by beta rather than dropping it
        cblas_sgemv(CblasRowMajor, transposed ? CblasTrans : CblasNoTrans, static_cast<int>(rows), columns, 1,
                    a, columns, v, 1, 0, y, 1);
    };
    return run("OpenBLAS", matrix.size() / x.size(), loop, matrix, x);
}

}  // namespace bench::native
