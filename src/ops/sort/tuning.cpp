#include "ops/sort/tuning.hpp"

#include <clave/sort.hpp>
#include <clave/sources.hpp>

#include "measure/workload.hpp"
#include "runtime/settings.hpp"

#include <utility>

namespace clave::detail {
namespace workload {
namespace {

Job sort_job(const Device& device, U64 n) {
    const auto a = tabulated(device, n, noise);
    const auto y = blank<U32>(device, n);
    const auto holds = [=, balance = U64{0}](const U32* got, U64 i) mutable {
        balance += U64{noise(got[i])} - noise(noise(i));
        return (i == 0 || got[i - 1] <= got[i]) && (i + 1 < n || balance == 0);
    };
    return {count_text(n),           words(2 * n),        y,
            [=] { clave::sort(y); }, each<U32>(n, holds), [=] { y.assign(a); }};
}

Job sort_pairs_job(const Device& device, U64 n) {
    const auto a = tabulated(device, n, noise);
    const auto keys = blank<U32>(device, n);
    const auto y = blank<U32>(device, n);
    const auto holds = [=](const U32* got, U64 i) {
        return got[i] < n &&
               (i == 0 || std::pair(noise(got[i - 1]), got[i - 1]) < std::pair(noise(got[i]), got[i]));
    };
    const auto reset = [=] {
        keys.assign(a);
        y.assign(clave::iota<U32>(device, n));
    };
    return {count_text(n), words(4 * n), y, [=] { clave::sort_by_key(keys, y); }, each<U32>(n, holds), reset};
}

}  // namespace
}  // namespace workload

const Family sort_tuning::family({
    .name = "sort",
    .parameters = {&items, &pair_items, &least_block, &settings::stream_from_bytes},
    .workloads = {{"sort", workload::sort_job, false, 4},
                  {"sort by key", workload::sort_pairs_job, false, 4}},
    .place_in_tune = 5,
    .place_in_bench = 10,
    .has_long_cpu_loops = true,
});

}  // namespace clave::detail
