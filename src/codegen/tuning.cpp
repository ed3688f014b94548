#include "codegen/tuning.hpp"

#include <clave/elementwise.hpp>
#include <clave/math.hpp>
#include <clave/sources.hpp>

#include "measure/workload.hpp"
#include "runtime/settings.hpp"

namespace clave::detail {
namespace workload {
namespace {

Job iota_job(const Device& device, U64 n) {
    const auto y = blank<U32>(device, n);
    return {count_text(n), words(n), y, [=] { y.assign(clave::iota<U32>(device, n)); },
            each<U32>(n, [](const U32* got, U64 i) { return got[i] == i; })};
}

Job add_job(const Device& device, U64 n) {
    const auto a = tabulated(device, n, first_input);
    const auto b = tabulated(device, n, second_input);
    const auto y = blank(device, n);
    return {count_text(n), words(3 * n), y, [=] { y.assign(a + b); },
            each(n, [](const float* got, U64 i) { return got[i] == first_input(i) + second_input(i); })};
}

Job sin_job(const Device& device, U64 n) {
    const auto angle = [](U64 i) { return static_cast<float>(noise(i) >> 8) * (10240.0F / (1 << 24)); };
    const auto a = tabulated(device, n, angle);
    const auto y = blank(device, n);
    return {
        count_text(n), words(2 * n), y, [=] { y.assign(clave::sin(a)); },
        each(
            n, [=](const float* got, U64 i) { return std::abs(got[i] - std::sin(double{angle(i)})) < 3e-7; },
            n / 65536 | 1)};
}

Job transpose_job(const Device& device, U64 n) {
    const U64 s = side_of(n);
    const auto a = tabulated(device, {s, s}, noise);
    const auto y = blank<U32>(device, {s, s});
    return {
        square_text(s), words(2 * s * s), y, [=] { y.assign(a.transpose()); },
        each<U32>(
            s * s, [=](const U32* got, U64 i) { return got[i] == noise(i % s * s + i / s); }, n / 65536 | 1)};
}

}  // namespace
}  // namespace workload

const Family elementwise_tuning::family({
    .name = "elementwise",
    .parameters = {&per_group, &settings::stream_from_bytes, &vector_bytes, &settings::prefetch_bytes,
                   &tile_group, &tile_bytes},
    .workloads = {{"iota", workload::iota_job},
                  {"add", workload::add_job},
                  {"sin", workload::sin_job},
                  {"transposed copy", workload::transpose_job}},
    .place_in_tune = 1,
    .place_in_bench = 1,
});

}  // namespace clave::detail
