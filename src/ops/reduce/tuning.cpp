#include "ops/reduce/tuning.hpp"

#include <clave/reduce.hpp>

#include "measure/workload.hpp"
#include "runtime/settings.hpp"

namespace clave::detail {
namespace workload {
namespace {

Job sum_job(const Device& device, U64 n) {
    const auto a = tabulated(device, n, first_input);
    const auto y = blank(device, Shape());
    return {count_text(n), words(n), y, [=] { clave::sum(a, out(y)); },
            each(1, [=](const float* got, U64 /*i*/) { return *got == total_of(n, first_input); })};
}

Job column_sums_job(const Device& device, U64 n) {
    const U64 s = side_of(n);
    const auto a = tabulated(device, {s, s}, first_input);
    const auto y = blank(device, s);
    return {square_text(s), words(s * s + s), y, [=] { clave::sum(a, Axis{0}, out(y)); },
            each(
                s,
                [=](const float* got, U64 i) {
                    return got[i] == total_of(s, [=](U64 k) { return first_input(k * s + i); });
                },
                s / 256 | 1)};
}

}  // namespace
}  // namespace workload

const Family reduce_tuning::family({
    .name = "reduce",
    .parameters = {&group_size, &interleaved_rounds, &rounds, &side_by_side, &per_group, &vector_bytes,
                   &strip_bytes, &settings::prefetch_bytes},
    .workloads = {{"sum", workload::sum_job}, {"sum of columns", workload::column_sums_job}},
    .place_in_tune = 2,
    .place_in_bench = 2,
});

}  // namespace clave::detail
