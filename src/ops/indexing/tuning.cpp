#include "ops/indexing/tuning.hpp"

#include <clave/indexing.hpp>

#include "measure/workload.hpp"

namespace clave::detail {
namespace workload {
namespace {

Job gather_job(const Device& device, U64 n) {
    const auto index = [n](U64 i) { return static_cast<U32>(noise(~i) * n >> 32); };
    const auto a = tabulated(device, n, noise);
    const auto indices = tabulated(device, n, index);
    const auto y = blank<U32>(device, n);
    return {count_text(n) + " at random", words(3 * n), y, [=] { clave::gather(a, indices, out(y)); },
            each<U32>(n, [=](const U32* got, U64 i) { return got[i] == noise(index(i)); })};
}

}  // namespace
}  // namespace workload

const Family indexing_tuning::family({
    .name = "indexing",
    .parameters = {&group_size, &in_flight, &groups_per_unit, &one_group_items},
    .workloads = {{"gather", workload::gather_job, false, 4}},
    .place_in_tune = 7,
    .place_in_bench = 9,
    .has_long_cpu_loops = true,
});

}  // namespace clave::detail
