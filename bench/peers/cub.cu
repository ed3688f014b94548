// The calls of CUB, which only nvcc compiles.

#include <cub/device/device_reduce.cuh>

namespace bench::cuda {

int cub_reduce_sum(void* scratch, std::size_t& bytes, const float* in, float* out, std::size_t count) {
    return cub::DeviceReduce::Sum(scratch, bytes, in, out, static_cast<int>(count));
}

}  // namespace bench::cuda
