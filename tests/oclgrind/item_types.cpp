#include "oclgrind/small_sizes.hpp"

#include <algorithm>
#include <complex>
#include <numeric>

namespace clave::test {
namespace {

using Complex = std::complex<float>;

TEST(ItemTypes, Halves) {
    const auto host = whole_numbers<float>(67, 50, 1);
    const Array<half> x = cast<half>(upload(dev(), host));
    EXPECT_EQ(fetch(Array<float>(cast<bfloat16>(x + x))),
              tabulate<float>(67, [&](int i) { return 2 * host[i]; }));
    EXPECT_EQ(cast<bfloat16>(upload<int>(dev(), {0x1010001})).item(), 0x1020000);
    EXPECT_EQ(sum(x), half(std::reduce(host.begin(), host.end())));
    if (dev().info().has_double) {
        EXPECT_EQ(cast<half>(upload<double>(dev(), {1 + 0x1p-11 + 0x1p-40})).item(), 1 + 0x1p-10F);
    }
}

TEST(ItemTypes, ComplexNumbers) {
    const auto parts = random_values<float>(38, 1);
    const auto host = tabulate<Complex>(19, [&](int i) { return Complex(parts[i], parts[i + 19]); });
    const Array<Complex> z = upload(dev(), host);
    const auto got = fetch(Array<Complex>(sqrt(z) / z + tanh(z) + asin(z) + pow(z, z)));
    for (std::size_t i = 0; i < host.size(); ++i) {
        const Complex w = host[i];
        EXPECT_LT(std::abs(got[i] - (std::sqrt(w) / w + std::tanh(w) + std::asin(w) + std::pow(w, w))), 1e-4)
            << w;
    }
    EXPECT_LT(std::abs(sum(z) - std::reduce(host.begin(), host.end())), 1e-4);
    const Array<Complex> sorted = upload<Complex>(dev(), {{0, 1}, {1, -1}, {1, 2}});
    EXPECT_EQ(fetch(searchsorted(sorted, upload<Complex>(dev(), {1, 2}))), (std::vector<std::int64_t>{2, 3}));
}

}  // namespace
}  // namespace clave::test
