#pragma once

// What the CUDA peers share.

#include <cuda_runtime.h>
#include <fmt/core.h>

#include <memory>
#include <span>
#include <stdexcept>

namespace bench::cuda {

inline void check(int status) {
    if (status != 0) throw std::runtime_error(fmt::format("a CUDA call failed with status {}", status));
}

/// Room for so many floats, filled with NaN.
inline std::shared_ptr<float> output(std::size_t count) {
    float* memory = nullptr;
    check(cudaMalloc(&memory, count * sizeof(float)));
    check(cudaMemset(memory, 0xFF, count * sizeof(float)));
    return {memory, cudaFree};
}

/// Of any type whose size is a multiple of a float's.
template <class T>
std::shared_ptr<float> upload(std::span<const T> host) {
    auto memory = output(host.size_bytes() / sizeof(float));
    check(cudaMemcpy(memory.get(), host.data(), host.size_bytes(), cudaMemcpyHostToDevice));
    return memory;
}

}  // namespace bench::cuda
