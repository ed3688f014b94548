#include "core/int128.hpp"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace clave::detail {
namespace {

__extension__ using Native128 = __int128;
__extension__ using Unsigned128 = unsigned __int128;

Int128 from_native(Unsigned128 bits) {
    return Int128(static_cast<std::uint64_t>(bits >> 64)) << 64 | static_cast<std::uint64_t>(bits);
}

/// Numbers of every length and either sign, and those around the edges of the two words.
std::vector<Native128> numbers_of_128_bits() {
    std::mt19937_64 engine(1);
    std::vector<Native128> numbers;
    for (int bits = 0; bits < 128; bits += 3)
        numbers.push_back(static_cast<Native128>(Unsigned128{engine()} << 64 | engine()) >> bits);
    for (const int bit : {0, 63, 64, 127}) {
        for (const int step : {-1, 0, 1}) {
            numbers.push_back(static_cast<Native128>((Unsigned128{1} << bit) + step));
            numbers.push_back(static_cast<Native128>(step - (Unsigned128{1} << bit)));
        }
    }
    numbers.push_back((Native128{1} << 100) + (Native128{1} << 47) + 1);  // just past a tie of doubles
    return numbers;
}

TEST(Int128, AgreesWithTheCompilers) {
    const std::vector<Native128> numbers = numbers_of_128_bits();
    for (const Native128 a : numbers) {
        const Int128 x = from_native(a);
        const auto bits = static_cast<Unsigned128>(a);
        EXPECT_EQ(static_cast<double>(x), static_cast<double>(a));
        if (a >= INT64_MIN && a <= Native128{1} << 64) {
            EXPECT_TRUE(Int128(static_cast<long double>(a)) == x);
            EXPECT_EQ(static_cast<long double>(x), static_cast<long double>(a));
        }
        for (int shift = 0; shift < 128; ++shift)
            ASSERT_TRUE((x << shift) == from_native(bits << shift) &&
                        (x >> shift) == from_native(a >> shift));
        for (const Native128 b : numbers) {
            const Int128 y = from_native(b);
            ASSERT_EQ(x < y, a < b);
            ASSERT_TRUE(x + y == from_native(bits + b) && x - y == from_native(bits - b));
            ASSERT_TRUE(x * y == from_native(bits * b));
            ASSERT_TRUE(b == 0 || b == -1 || (x / y == from_native(a / b) && x % y == from_native(a % b)));
        }
    }
}

}  // namespace
}  // namespace clave::detail
