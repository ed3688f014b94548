#include "types/types.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace clave::detail {
namespace {

using enum ScalarType;

std::string converted(Number number, ScalarType to) {
    const auto result = convert_exactly(number, to);
    return result ? result->to_string() : "refused";
}

TEST(Conversion, KeepsTheValueOrRefuses) {
    EXPECT_EQ(converted(255, uint8), "255");
    EXPECT_EQ(converted(256, uint8), "refused");
    EXPECT_EQ(converted(-1, uint64), "refused");
    EXPECT_EQ(converted(UINT64_MAX, int64), "refused");
    EXPECT_EQ(converted(2.0, int32), "2");
    EXPECT_EQ(converted(2.5, int32), "refused");
    EXPECT_EQ(converted(NAN, int32), "refused");
    EXPECT_EQ(converted(0x1p63, int64), "refused");
    EXPECT_EQ(converted(-0x1p63, int64), "-9223372036854775808");
    EXPECT_EQ(converted(16777216, float32), "16777216");
    EXPECT_EQ(converted(16777217, float32), "refused");
    EXPECT_EQ(converted(INT64_MAX, float64), "refused");
    EXPECT_EQ(converted(UINT64_MAX, float32), "refused");
    EXPECT_EQ(converted(true, float32), "1");
    EXPECT_EQ(converted(2, boolean), "refused");
}

}  // namespace
}  // namespace clave::detail
