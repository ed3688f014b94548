#include "support/philox.hpp"
#include "support/support.hpp"

#include <cmath>

namespace clave::test {
namespace {

constexpr std::uint64_t seed = 0x123456789ABCDEF;

std::uint32_t word(std::uint64_t i) {
    return philox({static_cast<std::uint32_t>(i / 4), 0, 0, 0}, seed)[i % 4];
}

TEST(Random, UniformItemsArePhiloxsWordsWhereverTheyAreWritten) {
    constexpr std::size_t size = 1003;
    for (const int at : {0, 1}) {
        Array<float> floats = zeros<float>(dev(), size + 1);
        floats.slice(at, at + size).assign(random_uniform<float>(dev(), size, seed));
        const std::vector<float> got = floats.to_vector();
        for (std::size_t i = 0; i < size; ++i)
            ASSERT_EQ(got[at + i], static_cast<float>(word(i) >> 8) * 0x1p-24F) << i;
    }
    Array<unsigned> words = zeros<unsigned>(dev(), {32, 20});
    words.transpose().assign(random_uniform<unsigned>(dev(), {20, 32}, seed));
    const std::vector<unsigned> got = words.transpose().to_vector();
    for (std::size_t i = 0; i < got.size(); ++i) ASSERT_EQ(got[i], word(i)) << i;
    if (!dev().info().has_double) return;
    const std::vector<double> doubles = random_uniform<double>(dev(), size, seed).to_vector();
    for (std::size_t i = 0; i < size; ++i) {
        const std::uint64_t bits = std::uint64_t{word(2 * i + 1)} << 32 | word(2 * i);
        ASSERT_EQ(doubles[i], static_cast<double>(bits >> 11) * 0x1p-53) << i;
    }
}

TEST(Random, NormalItemsHaveTheirMoments) {
    constexpr int size = 1 << 20;
    const std::vector<float> items = random_normal<float>(dev(), size, seed).to_vector();
    double moments[4] = {};
    double with_uniform = 0;
    for (int i = 0; i < size; ++i) {
        for (int power = 1; power <= 4; ++power) moments[power - 1] += std::pow(items[i], power) / size;
        with_uniform += std::abs(items[i]) * (word(i) * 0x1p-32 - 0.5) / size;
    }
    // Five standard errors each.
    EXPECT_NEAR(moments[0], 0, 0.005);
    EXPECT_NEAR(moments[1], 1, 0.007);
    EXPECT_NEAR(moments[2], 0, 0.02);
    EXPECT_NEAR(moments[3], 3, 0.05);
    EXPECT_NEAR(with_uniform, 0, 0.0015);
}

}  // namespace
}  // namespace clave::test
