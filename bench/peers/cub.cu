// The calls of CUB, which only nvcc compiles.

#include "peers/cub.hpp"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

namespace bench::cuda {
namespace {

struct IsKept {
    __device__ bool operator()(std::uint32_t item) const { return item < kept_below; }
};

struct Before {
    __device__ bool operator()(std::uint32_t a, std::uint32_t b) const { return a < b; }
};

}  // namespace

int cub_reduce_sum(void* scratch, std::size_t& bytes, const float* in, float* out, std::size_t count) {
    return cub::DeviceReduce::Sum(scratch, bytes, in, out, static_cast<int>(count));
}

int cub_run(void* scratch, std::size_t& bytes, const CubCall& call) {
    const auto* in = static_cast<const std::uint32_t*>(call.in[0]);
    auto* out = static_cast<std::uint32_t*>(call.out[0]);
    switch (call.algorithm) {
        case Algorithm::scan: return cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, call.count);
        case Algorithm::compress:
            return cub::DeviceSelect::If(scratch, bytes, in, out, static_cast<int*>(call.kept), call.count,
                                         IsKept{});
        case Algorithm::histogram:
            return cub::DeviceHistogram::HistogramEven(scratch, bytes, static_cast<const float*>(call.in[0]),
                                                       static_cast<int*>(call.out[0]), bin_count + 1, -1.0F,
                                                       1.0F, call.count);
        case Algorithm::sort: return cub::DeviceRadixSort::SortKeys(scratch, bytes, in, out, call.count);
        case Algorithm::sort_wide:
            return cub::DeviceRadixSort::SortKeys(scratch, bytes,
                                                  static_cast<const std::uint64_t*>(call.in[0]),
                                                  static_cast<std::uint64_t*>(call.out[0]), call.count);
        case Algorithm::sort_pairs:
            return cub::DeviceRadixSort::SortPairs(scratch, bytes, in, out,
                                                   static_cast<const std::uint32_t*>(call.in[1]),
                                                   static_cast<std::uint32_t*>(call.out[1]), call.count);
        case Algorithm::merge_sort:
            return cub::DeviceMergeSort::StableSortKeys(scratch, bytes, out, call.count, Before{});
        default: return cudaErrorNotSupported;
    }
}

}  // namespace bench::cuda
