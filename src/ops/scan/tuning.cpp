#include "ops/scan/tuning.hpp"

#include <clave/logic.hpp>
#include <clave/scan.hpp>
#include <clave/select.hpp>

#include "measure/workload.hpp"
#include "runtime/settings.hpp"

namespace clave::detail {
namespace workload {
namespace {

Job scan_job(const Device& device, U64 n) {
    const auto a = tabulated(device, n, noise);
    const auto y = blank<U32>(device, n);
    return {count_text(n), words(2 * n), y, [=] { clave::inclusive_scan(a, out(y)); },
            each<U32>(n, [total = U32{0}](const U32* got, U64 i) mutable {
                return got[i] == (total += noise(i));
            })};
}

Job compress_job(const Device& device, U64 n) {
    const auto a = tabulated(device, n, noise);
    U64 kept = 0;
    for (U64 i = 0; i < n; ++i) kept += noise(i) & 1;
    const auto y = blank<U32>(device, n);  // with room for all, which spares a pass that counts
    return {count_text(n) + ", half kept", words(n + kept), y.slice(0, kept),
            [=] { clave::compress((a & 1U) != 0U, a, out(y)); },
            each<U32>(n, [next = U64{0}](const U32* got, U64 i) mutable {
                return (noise(i) & 1) == 0 || got[next++] == noise(i);
            })};
}

}  // namespace
}  // namespace workload

const Family scan_tuning::family({
    .name = "scan",
    .parameters = {&group_size, &rounds, &look_back_tuning::first_pause, &fan, &tile_bytes,
                   &settings::stream_from_bytes},
    .workloads = {{"scan", workload::scan_job}},
    .place_in_tune = 3,
    .place_in_bench = 6,
});

const Family scan_tuning::compress_family({
    .name = "compress",
    .parameters = {&compress_group_size, &compress_rounds, &look_back_tuning::first_pause, &tile_bytes,
                   &settings::stream_from_bytes},
    .workloads = {{"compress", workload::compress_job}},
    .place_in_tune = 4,
    .place_in_bench = 7,
});

}  // namespace clave::detail
