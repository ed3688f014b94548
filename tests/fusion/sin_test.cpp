#include "support/support.hpp"

#include <atomic>
#include <bit>
#include <cmath>
#include <future>
#include <iostream>
#include <limits>
#include <numbers>
#include <thread>

namespace clave::test {
namespace {

/// The largest error of `sin` over these inputs, in ULP, against a wider host type.
template <class T, class Wide = std::conditional_t<std::is_same_v<T, float>, double, long double>>
double worst_error(const std::vector<T>& inputs) {
    using Limits = std::numeric_limits<T>;
    const std::vector<T> got = sin(upload(dev(), inputs)).to_vector();
    double worst = 0;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        const Wide exact = std::sin(static_cast<Wide>(inputs[i]));
        if (std::isnan(exact) != std::isnan(got[i])) return INFINITY;
        if (std::isnan(exact)) continue;
        if (std::signbit(exact) != std::signbit(got[i])) return INFINITY;
        const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1) - Limits::digits + 1;
        worst = std::max(worst, static_cast<double>(std::ldexp(std::abs(got[i] - exact), -exponent)));
    }
    return worst;
}

/// Takes every `step`th bit pattern, on all cores, since the host's reference is the slow part.
double sweep_floats(std::uint64_t step) {
    constexpr std::uint64_t block = 1 << 20;
    std::atomic<std::uint64_t> next = 0;
    const auto sweep = [&] {
        double worst = 0;
        for (std::uint64_t bits = 0; (bits = next.fetch_add(block * step)) <= UINT32_MAX;) {
            std::vector<float> inputs;
            for (; bits <= UINT32_MAX && inputs.size() < block; bits += step) {
                inputs.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
            }
            worst = std::max(worst, worst_error(inputs));
        }
        return worst;
    };
    std::vector<std::future<double>> parts(std::max(std::thread::hardware_concurrency(), 1U));
    for (auto& part : parts) part = std::async(std::launch::async, sweep);
    double worst = 0;
    for (auto& part : parts) worst = std::max(worst, part.get());
    return worst;
}

/// The values beside multiples of pi, where the reduction cancels most.
template <class T>
std::vector<T> near_zeros(int count) {
    std::vector<T> inputs;
    for (int k = 1; k <= count; ++k) {
        const auto x = static_cast<T>(k * std::numbers::pi_v<long double>);
        inputs.insert(inputs.end(), {x, -std::nextafter(x, T{0})});
    }
    return inputs;
}

TEST(Sin, FloatsKeepWithin4Ulp) {
    EXPECT_LE(sweep_floats(2039), 4);
    EXPECT_LE(worst_error(near_zeros<float>(200000)), 4);
    EXPECT_LE(worst_error<float>({0, -0.0F, 1e-45F, -1e-39F, INFINITY, -INFINITY, NAN, 3.4e38F}), 4);
}

// Minutes long: run it with --gtest_also_run_disabled_tests after any change to sin.cl.
TEST(Sin, DISABLED_EveryFloat) {
    const double worst = sweep_floats(1);
    std::cout << "worst error: " << worst << " ULP\n";
    EXPECT_LE(worst, 4);
}

TEST(Sin, DoublesKeepWithin4Ulp) {
    std::vector<double> inputs = random_values<double>(300000, 1);
    for (std::size_t i = 0; i < inputs.size(); ++i)
        inputs[i] = std::ldexp(inputs[i], static_cast<int>(i % 37) - 6);
    for (const std::uint64_t bits : random_values<std::uint64_t>(50000, 2))
        inputs.push_back(std::bit_cast<double>(bits));
    inputs.insert(inputs.end(), {0.0, -0.0, 5e-324, INFINITY});
    EXPECT_LE(worst_error(inputs), 4);
    EXPECT_LE(worst_error(near_zeros<double>(2700000)), 4);
}

TEST(Sin, NeighboursAndPositionChangeNothing) {
    const std::vector<float> calm = random_values<float>(203, 3);
    const std::vector<float> alone = sin(upload(dev(), calm) * 100).to_vector();
    for (const float loud : {1e5F, 1e30F, INFINITY, NAN}) {
        std::vector<float> mixed;
        for (const float x : calm) mixed.insert(mixed.end(), {loud, x, 1e-6F});
        const std::vector<float> got = sin(upload(dev(), mixed) * 100).to_vector();
        for (std::size_t i = 0; i < calm.size(); ++i)
            ASSERT_EQ(got[3 * i + 1], alone[i]) << "beside " << loud;
    }
    std::vector<float> pairs;
    for (int i = 0; i < 64; ++i) pairs.insert(pairs.end(), {1e-4F, 1e7F});
    EXPECT_LE(worst_error(pairs), 4);
    EXPECT_LE(worst_error(std::vector<double>(pairs.begin(), pairs.end())), 4);
}

}  // namespace
}  // namespace clave::test
