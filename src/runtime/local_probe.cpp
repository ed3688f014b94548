#include "runtime/local_probe.hpp"

#include "runtime/compiler.hpp"
#include "runtime/context.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/trace/span.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace clave::detail {
namespace {

/// Each work-item adds up words that another has written, so the compiler cannot drop the array.
constexpr std::string_view probe_source = R"(
kernel void probe(global uint* sums) {
    local uint words[WORDS];
    const uint own = get_local_id(0), step = get_local_size(0);
    for (uint i = own; i < WORDS; i += step) words[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint sum = 0;
    for (uint i = own; i < WORDS; i += step) sum += words[WORDS - 1 - i];
    sums[own] = sum;
})";

bool works_with(Context& context, std::uint64_t bytes, cl_command_queue queue, cl_mem sums) {
    const std::uint64_t words = bytes / sizeof(cl_uint);
    const Compilation compiled = compile(
        context, fmt::format("{}#define WORDS {}{}", no_warnings, words, probe_source), "-cl-std=CL1.2");
    if (!compiled.program) return false;
    const KernelHandle kernel(clCreateKernel(compiled.program.get(), "probe", nullptr));
    std::array<cl_uint, 32> got{};
    const std::size_t group = got.size();
    return kernel &&
           clSetKernelArg(kernel.get(), 0, sizeof(cl_mem), static_cast<void*>(&sums)) == CL_SUCCESS &&
           clEnqueueNDRangeKernel(queue, kernel.get(), 1, nullptr, &group, &group, 0, nullptr, nullptr) ==
               CL_SUCCESS &&
           clEnqueueReadBuffer(queue, sums, CL_TRUE, 0, sizeof got, got.data(), 0, nullptr, nullptr) ==
               CL_SUCCESS &&
           std::accumulate(got.begin(), got.end(), cl_uint{0}) ==
               static_cast<cl_uint>(words * (words - 1) / 2);
}

}  // namespace

std::uint64_t probe_local_memory(Context& context, std::span<const std::uint64_t> sizes) {
    const BuildSpan span("probe of local memory");
    const std::string key = cache_key(context, {probe_source, fmt::format("{}", fmt::join(sizes, " "))});
    if (const std::optional<CacheEntry> entry = load_entry(key)) {
        span.succeed(BuildSpan::Outcome::cached);
        return std::strtoull(entry->facts.c_str(), nullptr, 10);
    }
    require_compiler();
    const QueueHandle queue(clCreateCommandQueue(context.handle(), context.device(), 0, nullptr));
    const MemoryHandle sums(clCreateBuffer(context.handle(), CL_MEM_READ_WRITE, 4096, nullptr, nullptr));
    if (!queue || !sums) return 0;
    try {
        const auto found = std::ranges::find_if(
            sizes, [&](std::uint64_t bytes) { return works_with(context, bytes, queue.get(), sums.get()); });
        span.succeed(BuildSpan::Outcome::compiled);
        // Where nothing works, the cause may be one that passes, such as a full device.
        if (found == sizes.end()) return 0;
        if (cache_accepts_entries()) store_entry(key, {std::to_string(*found), {}});
        return *found;
    } catch (const Error&) {
        return 0;
    }
}

}  // namespace clave::detail
