#include "evaluate/sources.hpp"

#include "core/embedded.hpp"
#include "support/philox.hpp"
#include "support/support.hpp"

#include <cmath>

namespace clave::detail {
namespace {

using test::dev;
using test::PhiloxWords;

// The known answers that the generator's authors publish with Random123.
TEST(Philox, GivesThePublishedVectors) {
    struct Known {
        PhiloxWords counter;
        std::uint64_t seed;
        PhiloxWords answer;
    };
    const Known vectors[] = {{{0, 0, 0, 0}, 0, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
                             {{~0U, ~0U, ~0U, ~0U}, ~0ULL, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
                             {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
                              0x299f31d0a4093822,
                              {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}};
    const Kernel rounds = dev()
                              .build(std::string(embedded("codegen/philox.cl")) + R"(
kernel void k(global uint* c, ulong seed) {
    ulong x = c[0], y = c[1], z = c[2], w = c[3];
    PHILOX_ROUNDS(ulong, x, y, z, w, seed)
    vstore4((uint4)(x, y, z, w), 0, c);
})",
                                     {.defines = {{"ALWAYS_INLINE", "static"},
                                                  {"LANES", "1"},
                                                  {"TYPE", "ulong"},
                                                  {"NAME(f)", "f"}}})
                              .kernel("k");
    for (const auto& [counter, seed, answer] : vectors) {
        EXPECT_EQ(test::philox(counter, seed), answer);
        Array<std::uint32_t> words = upload(dev(), counter);
        rounds(1, words, seed);
        EXPECT_EQ(words.to_vector(), std::vector(answer.begin(), answer.end()));
    }
}

template <class T, class Bits>
void expect_safe_end_points() {
    const Bits ones = ~Bits{0};
    const Array<Bits> first = upload<Bits>(dev(), {0, ones, 0, ones});
    const Array<Bits> second = upload<Bits>(dev(), {0, 0, ones, ones});
    const std::vector<T> uniform = Expr<T>(uniform_from_bits(first, dtype_of<T>())).to_vector();
    EXPECT_EQ(uniform[0], 0);
    EXPECT_EQ(uniform[1], std::nextafter(T{1}, T{0}));
    for (const T item : Expr<T>(normal_from_bits(first, second, dtype_of<T>())).to_vector())
        EXPECT_TRUE(std::isfinite(item));
}

TEST(Philox, EndPointsStayInRange) {
    expect_safe_end_points<float, std::uint32_t>();
    expect_safe_end_points<double, std::uint64_t>();
}

}  // namespace
}  // namespace clave::detail
