#pragma once

// The calls in cub.cu. Each gives CUDA's status, and with null `scratch` only sets `bytes`.

#include "algorithm.hpp"

#include <cstddef>

namespace bench::cuda {

/// A problem in device memory. A sort's outputs start as copies of its inputs.
struct CubCall {
    Algorithm algorithm;
    int count;
    const void* in[2] = {};
    void* out[2] = {};
    void* kept = nullptr;  ///< the length of what `compress` gives, as an int
};

int cub_reduce_sum(void* scratch, std::size_t& bytes, const float* in, float* out, std::size_t count);
/// A histogram's counts have 32 bits, for which CUB is tuned.
int cub_run(void* scratch, std::size_t& bytes, const CubCall& call);

}  // namespace bench::cuda
