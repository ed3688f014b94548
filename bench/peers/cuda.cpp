#include "peers/cub.hpp"
#include "peers/peers.hpp"
#include "process.hpp"

#include <fmt/core.h>

#include <array>
#include <cstring>
#include <stdexcept>

#ifdef CLAVE_BENCH_CUDA
#include "peers/cuda_memory.hpp"

#include <cublas_v2.h>
#endif

namespace bench::cuda {

std::optional<Contender> pytorch(const std::string& job, std::size_t count) {
    static Process worker({"python3", "bench/peers/pytorch.py"});
    if (worker.ask(fmt::format("prepare {} {}", job, count)) != "ready") return std::nullopt;
    return Contender{"PyTorch",
                     [](int calls) { return std::stod(worker.ask(fmt::format("time {}", calls))); }};
}

#ifdef CLAVE_BENCH_CUDA

namespace {

bool has_gpu() {
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

std::vector<float> download(const float* memory, std::size_t count) {
    std::vector<float> host(count);
    check(cudaMemcpy(host.data(), memory, count * sizeof(float), cudaMemcpyDeviceToHost));
    return host;
}

void finish() { check(cudaDeviceSynchronize()); }

std::shared_ptr<cublasContext> open_cublas() {
    cublasHandle_t created = nullptr;
    check(cublasCreate(&created));
    return {created, cublasDestroy};
}

}  // namespace

std::optional<Contender> cublas_matmul(Floats a, Floats b, std::size_t side) {
    if (!has_gpu()) return std::nullopt;
    const auto c = output(side * side);
    const auto call = [=, handle = open_cublas(), x = upload(a), y = upload(b), n = static_cast<int>(side)] {
        const float one = 1;
        const float zero = 0;
        // cuBLAS is column-major, so it makes the transpose from the operands in reverse.
        check(cublasSgemm(handle.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, y.get(), n, x.get(), n,
                          &zero, c.get(), n));
    };
    return Contender{"cuBLAS", timed(call, finish), [=] { return download(c.get(), side * side); }};
}

std::optional<Contender> cublas_matvec(Floats matrix, Floats x, bool transposed) {
    if (!has_gpu()) return std::nullopt;
    const auto handle = open_cublas();
    const auto columns = static_cast<int>(x.size());
    const std::size_t rows = matrix.size() / x.size();
    const auto y = output(rows);
    const auto call = [=, a = upload(matrix), v = upload(x)] {
        const float one = 1;
        const float zero = 0;
        // cuBLAS is column-major, so our rows are its transpose.
        check(cublasSgemv(handle.get(), transposed ? CUBLAS_OP_N : CUBLAS_OP_T, columns,
                          static_cast<int>(rows), &one, a.get(), columns, v.get(), 1, &zero, y.get(), 1));
    };
    return Contender{"cuBLAS", timed(call, finish), [=] { return download(y.get(), rows); }};
}

std::optional<Contender> copy(Floats half_of_the_bytes) {
    if (!has_gpu()) return std::nullopt;
    const auto call = [=, from = upload(half_of_the_bytes), to = output(half_of_the_bytes.size())] {
        check(
            cudaMemcpyAsync(to.get(), from.get(), half_of_the_bytes.size_bytes(), cudaMemcpyDeviceToDevice));
    };
    return Contender{"copy (CUDA)", timed(call, finish)};
}

std::optional<Contender> cub_sum(Floats a) {
    if (!has_gpu()) return std::nullopt;
    std::size_t bytes = 0;
    check(cub_reduce_sum(nullptr, bytes, nullptr, nullptr, a.size()));
    const auto total = output(1);
    const auto call = [=, in = upload(a), scratch = output(bytes / sizeof(float) + 1)]() mutable {
        check(cub_reduce_sum(scratch.get(), bytes, in.get(), total.get(), a.size()));
    };
    return Contender{"CUB", timed(call, finish), [total] { return download(total.get(), 1); }};
}

std::optional<Contender> cub_solve(const Problem& problem) {
    if (!has_gpu()) return std::nullopt;
    std::vector<std::shared_ptr<float>> owned;
    const auto own = [&](std::shared_ptr<float> memory) {
        return owned.emplace_back(std::move(memory)).get();
    };
    CubCall arguments{problem.algorithm, static_cast<int>(problem.count)};
    for (std::size_t i = 0; i < problem.inputs.size(); ++i) arguments.in[i] = own(upload(problem.inputs[i]));
    for (std::size_t i = 0; i < problem.output_bytes.size(); ++i)
        arguments.out[i] = own(output(problem.output_bytes[i] / sizeof(float)));
    arguments.kept = own(output(1));
    std::size_t bytes = 0;
    check(cub_run(nullptr, bytes, arguments));
    void* scratch = own(output(bytes / sizeof(float) + 1));

    const auto call = [arguments, scratch, bytes, owned]() mutable {
        check(cub_run(scratch, bytes, arguments));
    };
    const auto restore = [arguments, sizes = problem.output_bytes] {
        for (std::size_t i = 0; i < sizes.size(); ++i)
            check(cudaMemcpy(arguments.out[i], arguments.in[i], sizes[i], cudaMemcpyDeviceToDevice));
    };
    const auto read = [arguments](std::size_t which, std::span<std::byte> host) -> std::size_t {
        check(cudaMemcpy(host.data(), arguments.out[which], host.size(), cudaMemcpyDeviceToHost));
        if (arguments.algorithm == Algorithm::histogram) {
            std::array<std::int32_t, bin_count> narrow{};
            std::memcpy(narrow.data(), host.data(), sizeof narrow);
            std::copy(narrow.begin(), narrow.end(), reinterpret_cast<std::int64_t*>(host.data()));
            return bin_count;
        }
        int length = arguments.count;
        if (arguments.algorithm == Algorithm::compress)
            check(cudaMemcpy(&length, arguments.kept, sizeof length, cudaMemcpyDeviceToHost));
        return static_cast<std::size_t>(length);
    };
    return Contender{"CUB", problem.timer(restore, call, finish), {}, read};
}

#else

std::optional<Contender> cub_solve(const Problem& /*problem*/) { return std::nullopt; }

std::optional<Contender> cublas_matvec(Floats /*matrix*/, Floats /*x*/, bool /*transposed*/) {
    return std::nullopt;
}

std::optional<Contender> cublas_matmul(Floats /*a*/, Floats /*b*/, std::size_t /*side*/) {
    return std::nullopt;
}

std::optional<Contender> cub_sum(Floats /*a*/) { return std::nullopt; }

std::optional<Contender> copy(Floats /*half_of_the_bytes*/) { return std::nullopt; }

#endif

}  // namespace bench::cuda
