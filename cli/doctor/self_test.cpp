#include "doctor/self_test.hpp"

#include <clave/clave.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace clave::cli {
namespace {

/// A prime: no vector width or group size divides it, so the code for a remainder runs too. It is more than
/// one tile of a scan or a sort, in either shape of kernel.
constexpr std::uint32_t count = 70001;

/// Multiples of a large odd number lie all over the 32 bits.
std::uint32_t scattered(std::size_t i) { return static_cast<std::uint32_t>(i) * 2654435761U; }

std::vector<std::uint32_t> scattered_numbers() {
    std::vector<std::uint32_t> numbers(count);
    for (std::size_t i = 0; i < count; ++i) numbers[i] = scattered(i);
    return numbers;
}

template <class T>
void compare(const std::vector<T>& results, const auto& on_host, double margin = 0) {
    for (std::size_t i = 0; i < results.size(); ++i) {
        const auto expected = on_host(i);
        if (std::abs(static_cast<double>(results[i]) - static_cast<double>(expected)) <= margin) continue;
        throw DeviceError(fmt::format("a wrong result: item {} is {}, not {}", i, results[i], expected));
    }
}

void test_kernel(const Device& device) {
    // With a new number in the source, no cache can hide a compiler or linker that is broken.
    const std::uint32_t salt = std::random_device()();
    const std::string source = fmt::format(
        "kernel void self_test(global const uint* in, global uint* out, uint factor) {{\n"
        "    const size_t i = get_global_id(0);\n"
        "    out[i] = in[i] * factor + {}u;\n"
        "}}\n",
        salt);
    const Array<std::uint32_t> in = upload(device, scattered_numbers());
    Array<std::uint32_t> out = upload(device, scattered_numbers());
    const std::uint32_t factor = 40503;
    device.build(source).kernel("self_test")(count, in, out, factor);
    compare(out.to_vector(), [&](std::size_t i) { return scattered(i) * factor + salt; });
}

void test_sine(const Device& device) {
    const Array<float> sines = sin(iota<float>(device, count) * 0.125F);
    const auto on_host = [](std::size_t i) { return std::sin(static_cast<double>(i) * 0.125); };
    compare(sines.to_vector(), on_host, 0x1p-22);  // 4 ULP of the largest results
}

void test_sum(const Device& device) {
    const std::vector<std::uint32_t> numbers = scattered_numbers();
    const std::vector<std::uint64_t> total{sum(upload(device, numbers))};
    compare(total,
            [&](std::size_t) { return std::accumulate(numbers.begin(), numbers.end(), std::uint64_t{0}); });
}

void test_scan(const Device& device) {
    std::vector<std::uint32_t> expected = scattered_numbers();
    Array<std::uint32_t> items = upload(device, expected);
    exclusive_scan(items, out(items));
    std::exclusive_scan(expected.begin(), expected.end(), expected.begin(), 0U);
    compare(items.to_vector(), [&](std::size_t i) { return expected[i]; });
}

void test_sort(const Device& device) {
    std::vector<std::uint32_t> expected = scattered_numbers();
    Array<std::uint32_t> items = upload(device, expected);
    sort(items);
    std::ranges::sort(expected);
    compare(items.to_vector(), [&](std::size_t i) { return expected[i]; });
}

void test_product(const Device& device) {
    // Small whole numbers, whose sums are exact in any order.
    constexpr std::size_t side = 67;
    std::vector<float> a(side * side);
    for (std::size_t i = 0; i < a.size(); ++i) a[i] = static_cast<float>(scattered(i) >> 28);
    const Array<float> matrix = upload(device, a, {side, side});
    compare(matmul(matrix, matrix).to_vector(), [&](std::size_t i) {
        float total = 0;
        for (std::size_t k = 0; k < side; ++k) total += a[i - i % side + k] * a[k * side + i % side];
        return total;
    });
}

}  // namespace

std::span<const SelfTest> self_tests() {
    static constexpr std::array<SelfTest, 6> tests{{{"a new kernel", test_kernel},
                                                    {"sin", test_sine},
                                                    {"sum", test_sum},
                                                    {"exclusive_scan", test_scan},
                                                    {"sort", test_sort},
                                                    {"matmul", test_product}}};
    return tests;
}

bool cuts_loops_short(const Device& device) {
    constexpr std::uint32_t turns = 100000;
    std::uint32_t expected = 0;
    for (std::uint32_t i = 0; i < turns; ++i) expected = expected * 3 + i;
    const std::string source =
        "kernel void long_loop(global uint* x, uint turns) {\n"
        "    for (uint i = 0; i < turns; ++i) *x = *x * 3 + i;\n"
        "}\n";
    Array<std::uint32_t> result = upload<std::uint32_t>(device, {0});
    device.build(source).kernel("long_loop")(1, result, turns);
    return result.at(0) != expected;
}

}  // namespace clave::cli
