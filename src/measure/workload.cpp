#include "measure/workload.hpp"

#include <clave/clave.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <memory>

namespace clave::detail {
namespace {

using U32 = std::uint32_t;
using U64 = std::uint64_t;

/// Inputs follow from their positions, so the host needs no copy to check against.
U32 noise(U64 position) {
    const U64 mixed = (position + 1) * 0x9E3779B97F4A7C15;
    return static_cast<U32>((mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9 >> 32);
}

/// -3, -1, 1 or 3. Their sums stay far within the whole numbers that a float holds.
float first_input(U64 position) { return static_cast<float>(static_cast<int>(noise(position) & 6) - 3); }
float second_input(U64 position) { return first_input(~position); }

template <class Function, class T = std::invoke_result_t<Function, U64>>
View<T> tabulated(const Device& device, const Shape& shape, Function function) {
    Array<T> array = Array<T>::uninitialized(device, shape);
    U64 position = 0;
    for (T& item : array.map_write()) item = function(position++);
    return array.reshape(shape);
}

template <class T = float>
View<T> blank(const Device& device, const Shape& shape) {
    return View<T>(AnyArray::uninitialized(device, dtype_of<T>(), shape).view());
}

/// A check that `holds(output, i)` for each `step`th position below `count`, in order.
template <class T = float>
auto each(U64 count, auto holds, U64 step = 1) {
    return [=](const void* output) {
        auto fresh = holds;
        for (U64 i = 0; i < count; i += step) {
            if (!fresh(static_cast<const T*>(output), i)) return false;
        }
        return true;
    };
}

std::string count_text(U64 count) {
    return std::has_single_bit(count) ? fmt::format("2^{}", std::countr_zero(count)) : std::to_string(count);
}
U64 side_of(U64 items) { return static_cast<U64>(std::sqrt(static_cast<double>(items))); }
std::string square_text(U64 side) { return fmt::format("{0} x {0}", side); }
double words(U64 count) { return 4 * static_cast<double>(count); }

Job iota_job(const Device& device, U64 n) {
    const auto y = blank<U32>(device, n);
    return {count_text(n), words(n), y, [=] { y.assign(iota<U32>(device, n)); },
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
        count_text(n), words(2 * n), y, [=] { y.assign(sin(a)); },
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

/// The exact sum of `term(0)` to `term(count - 1)`.
float total_of(U64 count, auto term) {
    std::int64_t total = 0;
    for (U64 i = 0; i < count; ++i) total += static_cast<std::int64_t>(term(i));
    return static_cast<float>(total);
}

Job sum_job(const Device& device, U64 n) {
    const auto a = tabulated(device, n, first_input);
    const auto y = blank(device, Shape());
    return {count_text(n), words(n), y, [=] { sum(a, out(y)); },
            each(1, [=](const float* got, U64 /*i*/) { return *got == total_of(n, first_input); })};
}

Job column_sums_job(const Device& device, U64 n) {
    const U64 s = side_of(n);
    const auto a = tabulated(device, {s, s}, first_input);
    const auto y = blank(device, s);
    return {square_text(s), words(s * s + s), y, [=] { sum(a, Axis{0}, out(y)); },
            each(
                s,
                [=](const float* got, U64 i) {
                    return got[i] == total_of(s, [=](U64 k) { return first_input(k * s + i); });
                },
                s / 256 | 1)};
}

Job scan_job(const Device& device, U64 n) {
    const auto a = tabulated(device, n, noise);
    const auto y = blank<U32>(device, n);
    return {count_text(n), words(2 * n), y, [=] { inclusive_scan(a, out(y)); },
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
            [=] { compress((a & 1U) != 0U, a, out(y)); },
            each<U32>(n, [next = U64{0}](const U32* got, U64 i) mutable {
                return (noise(i) & 1) == 0 || got[next++] == noise(i);
            })};
}

Job sort_job(const Device& device, U64 n) {
    const auto a = tabulated(device, n, noise);
    const auto y = blank<U32>(device, n);
    const auto holds = [=, balance = U64{0}](const U32* got, U64 i) mutable {
        balance += U64{noise(got[i])} - noise(noise(i));
        return (i == 0 || got[i - 1] <= got[i]) && (i + 1 < n || balance == 0);
    };
    return {count_text(n), words(2 * n), y, [=] { sort(y); }, each<U32>(n, holds), [=] { y.assign(a); }};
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
        y.assign(iota<U32>(device, n));
    };
    return {count_text(n), words(4 * n), y, [=] { sort_by_key(keys, y); }, each<U32>(n, holds), reset};
}

Job histogram_job(const Device& device, U64 n) {
    const auto a = tabulated(device, n, [](U64 i) { return static_cast<float>(noise(i) >> 16); });
    const auto y = blank<std::int64_t>(device, 256);
    const auto is_right = [=](const void* got) {
        std::array<std::int64_t, 256> counts{};
        for (U64 i = 0; i < n; ++i) ++counts[noise(i) >> 24];
        return std::equal(counts.begin(), counts.end(), static_cast<const std::int64_t*>(got));
    };
    return {count_text(n) + " into 256", words(n), y, [=] { histogram(a, 256, 0, 65536, out(y)); }, is_right};
}

Job gather_job(const Device& device, U64 n) {
    const auto index = [n](U64 i) { return static_cast<U32>(noise(~i) * n >> 32); };
    const auto a = tabulated(device, n, noise);
    const auto indices = tabulated(device, n, index);
    const auto y = blank<U32>(device, n);
    return {count_text(n) + " at random", words(3 * n), y, [=] { gather(a, indices, out(y)); },
            each<U32>(n, [=](const U32* got, U64 i) { return got[i] == noise(index(i)); })};
}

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
            [=] { matvec(Transposed ? a.transpose() : a, x, out(y)); }, each(s, holds, s / 256 | 1)};
}

Job matmul_job(const Device& device, U64 n) {
    U64 s = static_cast<U64>(std::cbrt(static_cast<double>(n * multiplications_per_item)) + 0.01);
    if (std::has_single_bit(n)) s = std::bit_floor(s);
    const auto a = tabulated(device, {s, s}, first_input);
    const auto b = tabulated(device, {s, s}, second_input);
    const auto y = blank(device, {s, s});
    const auto holds = [=](const float* got, U64 i) {
        return got[i] ==
               total_of(s, [=](U64 k) { return first_input(i / s * s + k) * second_input(k * s + i % s); });
    };
    return {fmt::format("{}^3", s), 2 * std::pow(s, 3), y, [=] { matmul(a, b, out(y)); },
            each(s * s, holds, s * s / 1024 | 1)};
}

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
        *matrix = SparseMatrix<float>::from_csr({rows, rows}, 7 * iota<std::int64_t>(device, rows + 1),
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
            [=] { matvec(*matrix, x, out(y)); },
            each(rows, holds, rows / 65536 | 1),
            {},
            rebuild};
}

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
    return {count_text(count), words(7 * count), y, [=] { transform_vertices(matrix, xyz, out(y)); },
            each(4 * count, holds, n / 65536 | 1)};
}

constexpr std::array all_workloads{
    Workload{"iota", Family::elementwise, iota_job},
    Workload{"add", Family::elementwise, add_job},
    Workload{"sin", Family::elementwise, sin_job},
    Workload{"transposed copy", Family::elementwise, transpose_job},
    Workload{"sum", Family::reduce, sum_job},
    Workload{"sum of columns", Family::reduce, column_sums_job},
    Workload{"vertex transform", Family::vertices, vertices_job},
    Workload{"matvec", Family::matvec, matvec_job<false>},
    Workload{"matvec, transposed", Family::matvec, matvec_job<true>},
    Workload{"sparse matvec", Family::sparse, sparse_job, false, 2},
    Workload{"scan", Family::scan, scan_job},
    Workload{"compress", Family::compress, compress_job},
    Workload{"histogram", Family::histogram, histogram_job},
    Workload{"gather", Family::indexing, gather_job, false, 4},
    Workload{"sort", Family::sort, sort_job, false, 4},
    Workload{"sort by key", Family::sort, sort_pairs_job, false, 4},
    Workload{"matmul", Family::matmul, matmul_job, true},
};

}  // namespace

std::span<const Workload> workloads() { return all_workloads; }

std::uint64_t items_that_fit(const DeviceInfo& info, std::uint64_t wanted) {
    return std::bit_floor(std::min({wanted, info.global_memory / 64, info.max_allocation / 4}));
}

}  // namespace clave::detail
