#include "ops/histogram/tuning.hpp"

#include <clave/histogram.hpp>

#include "measure/workload.hpp"

#include <algorithm>
#include <array>

namespace clave::detail {
namespace workload {
namespace {

Job histogram_job(const Device& device, U64 n) {
    const auto a = tabulated(device, n, [](U64 i) { return static_cast<float>(noise(i) >> 16); });
    const auto y = blank<std::int64_t>(device, 256);
    const auto is_right = [=](const void* got) {
        std::array<std::int64_t, 256> counts{};
        for (U64 i = 0; i < n; ++i) ++counts[noise(i) >> 24];
        return std::equal(counts.begin(), counts.end(), static_cast<const std::int64_t*>(got));
    };
    return {count_text(n) + " into 256", words(n), y, [=] { clave::histogram(a, 256, 0, 65536, out(y)); },
            is_right};
}

}  // namespace
}  // namespace workload

const Family histogram_tuning::family({
    .name = "histogram",
    .parameters = {&group_size, &groups_per_unit, &copies, &in_flight, &one_group_items},
    .workloads = {{"histogram", workload::histogram_job}},
    .place_in_tune = 6,
    .place_in_bench = 8,
    .has_long_cpu_loops = true,
});

}  // namespace clave::detail
