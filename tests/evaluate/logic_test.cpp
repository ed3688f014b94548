// The typed forms of the functions that compare and choose. tests/cli/test_numpy.py covers their values at
// large.

#include "support/support.hpp"

#include <cmath>

namespace clave::test {
namespace {

using Bools = std::vector<bool>;
using Floats = std::vector<float>;

TEST(Logic, IntegersMeetPlainNumbersExactly) {
    const Array<std::uint8_t> bytes = upload<std::uint8_t>(dev(), {0, 2, 3, 255});
    EXPECT_EQ((bytes < 2.5).to_vector(), (Bools{true, true, false, false}));
    EXPECT_EQ((2.5 <= bytes).to_vector(), (Bools{false, false, true, true}));
    EXPECT_TRUE(
        all(bytes > -1 && bytes < 256 && bytes != 2.5 && bytes > -0.5 && 255.5 > bytes && bytes != NAN));
    EXPECT_FALSE(any(bytes <= -1 || bytes >= 1e300 || bytes == 258 || bytes < NAN || NAN < bytes));
    EXPECT_TRUE(all(upload<int>(dev(), {16777217}) > 16777216.5));
    EXPECT_TRUE(all(upload<std::int64_t>(dev(), {INT64_MAX}) < 1ULL << 63));
}

TEST(Logic, TypesFollowTheRules) {
    Array<std::int16_t> a = upload<std::int16_t>(dev(), {-3, 0, 9});
    static_assert(std::is_same_v<decltype(where(a, 1.0, 0)), Expr<PromotedDouble>> &&
                  std::is_same_v<decltype(where(a, 1, 0)), Expr<std::int64_t>>);
    static_assert(std::is_same_v<decltype(clip(a, 0, 5)), Expr<std::int16_t>> &&
                  std::is_same_v<decltype(!a), Expr<bool>>);
    EXPECT_EQ(where(a > 0, 1.5, clip(a, -2.5, 5)).to_vector(), (std::vector<double>{-2.5, 0, 1.5}));
    a <<= 1;
    a |= 1;
    EXPECT_EQ(maximum(abs(a) * sign(a), ~a).to_vector(), (std::vector<std::int16_t>{4, 1, 19}));
    const Array<int2> pairs = upload<int2>(dev(), {{1, 2}, {3, 4}, {5, 6}});
    EXPECT_EQ(where(a > 0, pairs, zeros<int2>(dev(), {})).to_vector(),
              (std::vector<int2>{{0, 0}, {3, 4}, {5, 6}}));
    EXPECT_TRUE(refuses([&] { cast<float>(a) & 1; }, {"bitwise_and", "float32"}));
}

TEST(Logic, LinspaceHitsItsEnds) {
    EXPECT_EQ(linspace<float>(dev(), 1, 0, 5).to_vector(), (Floats{1, 0.75, 0.5, 0.25, 0}));
    EXPECT_EQ(linspace<float>(dev(), 3, 4, 1).to_vector(), Floats{3});
    EXPECT_EQ(linspace<float>(dev(), 3, 4, 0).size(), 0U);
    if (!dev().info().has_double) return;
    EXPECT_EQ(linspace<double>(dev(), 0.1, 0.7, 50).eval().at(49), 0.7);
}

TEST(Logic, AGraphRunInPartsKeepsItsValue) {
    Array<int> first = upload<int>(dev(), {1});
    Expr<int> chain = first + 1;
    for (int i = 0; i < 300; ++i) chain = chain + 1;
    EXPECT_EQ(sum(chain), 302);
    first.set(0, 2);
    EXPECT_EQ(chain.item(), 302);
}

}  // namespace
}  // namespace clave::test
