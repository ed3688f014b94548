#include "doctor/self_test.hpp"

#include <clave/clave.hpp>

#include <fmt/core.h>

#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

namespace clave::cli {
namespace {

/// A prime: no vector width or group size divides it, so the code for a remainder runs too.
constexpr std::uint32_t count = 1021;

template <class T>
void compare(const char* subject, const std::vector<T>& results, const auto& on_host) {
    for (std::uint32_t i = 0; i < count; ++i) {
        const T expected = on_host(i);
        if (results.at(i) == expected) continue;
        throw DeviceError(
            fmt::format("{} gave a wrong result: item {} is {}, not {}", subject, i, results[i], expected));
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
    std::vector<std::uint32_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0U);
    const Array<std::uint32_t> in = upload(device, numbers);
    Array<std::uint32_t> out = upload(device, numbers);
    const std::uint32_t factor = 40503;
    device.build(source).kernel("self_test")(count, in, out, factor);
    compare("the kernel", out.to_vector(), [&](std::uint32_t i) { return i * factor + salt; });
}

void test_expression(const Device& device) {
    // Every step is exact in a float, so that fused and separate rounding agree.
    const Array<float> x = iota<float>(device, count);
    const Array<float> y = x * x + 0.5F;
    compare("the expression", y.to_vector(),
            [](std::uint32_t i) { return static_cast<float>(i * i) + 0.5F; });
}

}  // namespace

void self_test(const Device& device) {
    test_kernel(device);
    test_expression(device);
}

}  // namespace clave::cli
