#include "ops/linalg/tuning.hpp"

#include <clave/linalg.hpp>
#include <clave/matmul.hpp>

#include "measure/workload.hpp"
#include "runtime/settings.hpp"

namespace clave::detail {
namespace workload {
namespace {

template <bool Transposed>
Job matvec_job(const Device& device, U64 n) {
    const U64 s = side_of(n);
    const auto a = tabulated(device, {s, s}, first_input);
    const auto x = tabulated(device, s, second_input);
    const auto y = blank(device, s);
    const auto holds = [=](const float* got, U64 i) {
        return got[i] == total_of(s, [=](U64 k) {
                   return first_input(Transposed ? k * s + i : i * s + k) * second_input(k);
               });
    };
    return {square_text(s), words(s * s + 2 * s), y,
            [=] { clave::matvec(Transposed ? a.transpose() : a, x, out(y)); }, each(s, holds, s / 256 | 1)};
}

Job matmul_job(const Device& device, U64 n) {
    U64 s =
        static_cast<U64>(std::cbrt(static_cast<double>(n * matmul_tuning::multiplications_per_item)) + 0.01);
    if (std::has_single_bit(n)) s = std::bit_floor(s);
    const auto a = tabulated(device, {s, s}, first_input);
    const auto b = tabulated(device, {s, s}, second_input);
    const auto y = blank(device, {s, s});
    const auto holds = [=](const float* got, U64 i) {
        return got[i] ==
               total_of(s, [=](U64 k) { return first_input(i / s * s + k) * second_input(k * s + i % s); });
    };
    return {fmt::format("{}^3", s), 2 * std::pow(s, 3), y, [=] { clave::matmul(a, b, out(y)); },
            each(s * s, holds, s * s / 1024 | 1)};
}

}  // namespace
}  // namespace workload

const Family matvec_tuning::family({
    .name = "matvec",
    .parameters = {&group_size, &vector_bytes, &rows_at_once, &row_loads, &column_loads, &strip_bytes,
                   &least_groups, &settings::prefetch_bytes},
    .workloads = {{"matvec", workload::matvec_job<false>},
                  {"matvec, transposed", workload::matvec_job<true>}},
    .place_in_tune = 8,
    .place_in_bench = 4,
    .has_long_cpu_loops = true,
});

const Family matmul_tuning::family({
    .name = "matmul",
    .parameters = {&tile_rows, &tile_columns, &slice, &own_rows, &least_tiles},
    .workloads = {{"matmul", workload::matmul_job, true}},
    .place_in_tune = 9,
    .place_in_bench = 11,
    .has_long_cpu_loops = true,
});

}  // namespace clave::detail
