// The suite `builds_ahead` runs these with a rehearsal before each new schedule, as on NVIDIA.

#include "support/support.hpp"

#include <numeric>

namespace clave::test {
namespace {

TEST(BuildAhead, EachKernelRunsOnce) {
    std::vector<std::int32_t> expected(3001);
    std::iota(expected.begin(), expected.end(), -70);
    Array<std::int32_t> x = upload(dev(), expected);
    // A scan keeps the kernels apart, and a second run of any would show, since the last works in place.
    x += inclusive_scan(x % 3) * cast<std::int32_t>(max(x ^ 5, Axis{0}));
    std::int32_t largest = 0;
    for (const std::int32_t item : expected) largest = std::max(largest, item ^ 5);
    std::int32_t total = 0;
    for (std::int32_t& item : expected) item += (total += (item % 3 + 3) % 3) * largest;
    EXPECT_EQ(x.to_vector(), expected);
}

TEST(BuildAhead, AFailedBuildIsTheCallersError) {
    const Function<float(float)> broken("float f(float x) { return y; }", "f");
    const Array<float> x = iota<float>(dev(), {3, 5});
    EXPECT_THROW(compute(broken(x), x.slice(0, 1) + 1), BuildError);
}

}  // namespace
}  // namespace clave::test
