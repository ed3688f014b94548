#include "ops/fft/tuning.hpp"

#include <clave/fft.hpp>

#include "measure/workload.hpp"

#include <complex>

namespace clave::detail {
namespace workload {
namespace {

/// Each row has one item, so its transform is a wave of that height.
Job fft_job(const Device& device, U64 n) {
    using Item = std::complex<float>;
    const U64 side = std::min<U64>(std::bit_floor(side_of(n / 2)), 1024);
    const Shape shape(n / 2 / side / side, side, side);
    const auto a = tabulated(device, shape, [=](U64 i) {
        return Item(i % (side * side) == side + 1 ? first_input(i / side / side) : 0);
    });
    const auto y = blank<Item>(device, shape);
    const auto is_wave = [=](const Item* got, U64 i) {
        const double turns = static_cast<double>(i / side % side + i % side) / static_cast<double>(side);
        const std::complex<double> wave = std::polar(1.0, -2 * std::acos(-1.0) * turns);
        return std::abs(std::complex<double>(got[i]) - wave * double{first_input(i / side / side)}) < 1e-5;
    };
    return {fmt::format("{} of {}", shape[0], square_text(side)), words(4 * shape.size()), y,
            [=] {
                y.assign(clave::fft(a, Axes{1, 2}));
            },
            each<Item>(shape.size(), is_wave, 97)};
}

}  // namespace
}  // namespace workload

const Family fft_tuning::family({
    .name = "fft",
    .parameters = {&column_bytes, &group_size},
    .workloads = {{"fft", workload::fft_job}},
    .has_long_cpu_loops = true,
});

}  // namespace clave::detail
