#include "ops/geometry/tuning.hpp"

#include <clave/geometry.hpp>

#include "measure/workload.hpp"
#include "runtime/settings.hpp"

namespace clave::detail {
namespace workload {
namespace {

Job vertices_job(const Device& device, U64 n) {
    const U64 count = n / 4;
    const auto xyz = tabulated(device, {count, 3}, first_input);
    const auto y = blank(device, {count, 4});
    Mat4 matrix;
    for (int i = 0; i < 16; ++i) matrix(i / 4, i % 4) = second_input(i);
    const auto holds = [](const float* got, U64 i) {
        return got[i] == total_of(4, [=](U64 k) {
                   return second_input(i % 4 * 4 + k) * (k == 3 ? 1 : first_input(i / 4 * 3 + k));
               });
    };
    return {count_text(count), words(7 * count), y, [=] { clave::transform_vertices(matrix, xyz, out(y)); },
            each(4 * count, holds, n / 65536 | 1)};
}

}  // namespace
}  // namespace workload

const Family vertices_tuning::family({
    .name = "vertices",
    .parameters = {&per_group, &settings::stream_from_bytes, &settings::prefetch_bytes},
    .workloads = {{"vertex transform", workload::vertices_job}},
    .place_in_tune = 11,
    .place_in_bench = 3,
});

}  // namespace clave::detail
