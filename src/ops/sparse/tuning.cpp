#include "ops/sparse/tuning.hpp"

#include <clave/elementwise.hpp>
#include <clave/sources.hpp>
#include <clave/sparse.hpp>

#include "measure/workload.hpp"
#include "runtime/settings.hpp"

#include <array>
#include <memory>

namespace clave::detail {
namespace workload {
namespace {

/// A band like that of a seven-point stencil on a cube.
Job sparse_job(const Device& device, U64 n) {
    const U64 rows = n / 7;
    const auto s = static_cast<U64>(std::cbrt(static_cast<double>(rows)));
    const auto column = [=](U64 i) {
        const std::array<U64, 7> steps{rows - s * s, rows - s, rows - 1, 0, 1, s, s * s};
        return static_cast<U32>((i / 7 + steps[i % 7]) % rows);
    };
    const auto columns = tabulated(device, 7 * rows, column);
    const auto values = tabulated(device, 7 * rows, first_input);
    const auto x = tabulated(device, rows, second_input);
    const auto y = blank(device, rows);
    const auto matrix = std::make_shared<SparseMatrix<float>>();
    const auto rebuild = [=] {
        *matrix = SparseMatrix<float>::from_csr({rows, rows}, 7 * clave::iota<std::int64_t>(device, rows + 1),
                                                columns, values);
    };
    rebuild();
    const auto holds = [=](const float* got, U64 i) {
        return got[i] ==
               total_of(7, [=](U64 k) { return first_input(7 * i + k) * second_input(column(7 * i + k)); });
    };
    return {fmt::format("{} rows of 7", rows),
            words(17 * rows),
            y,
            [=] { clave::matvec(*matrix, x, out(y)); },
            each(rows, holds, rows / 65536 | 1),
            {},
            rebuild};
}

}  // namespace
}  // namespace workload

const Family sparse_tuning::family({
    .name = "sparse",
    .parameters = {&group_size, &items, &settings::prefetch_bytes},
    .workloads = {{"sparse matvec", workload::sparse_job, false, 2}},
    .place_in_tune = 10,
    .place_in_bench = 5,
});

}  // namespace clave::detail
