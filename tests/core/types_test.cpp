#include "support/support.hpp"

#include <complex>

namespace clave::test {
namespace {

struct Particle {
    float x, y, z;
};
enum class Colour : std::uint16_t { red };

static_assert(Element<bool> && Element<long long> && Element<float4> && Element<Particle> && Element<Colour>);
static_assert(!Element<std::complex<long double>> && !Element<long double> && !Element<float*> &&
              !Element<std::string>);
static_assert(!Element<std::span<float>> && !Element<std::string_view> &&
              !Element<std::initializer_list<int>>);
static_assert(sizeof(float3) == 16);
static_assert(alignof(float3) == 16 && alignof(double16) == 128 && sizeof(char2) == 2);

TEST(DType, NamesEveryKindOfElement) {
    EXPECT_EQ(dtype_of<bool>().name(), "bool");
    EXPECT_EQ(dtype_of<signed char>().name(), "int8");
    EXPECT_EQ(dtype_of<long long>().name(), "int64");
    EXPECT_EQ(dtype_of<unsigned>().name(), "uint32");
    EXPECT_EQ(dtype_of<Colour>().name(), "uint16");
    EXPECT_EQ(dtype_of<float3>().name(), "float32x3");
    EXPECT_EQ(dtype_of<float3>().size(), 16U);
    EXPECT_EQ(dtype_of<Particle>().name(), "struct of 12 bytes");
    EXPECT_TRUE(refuses([] { DType::vector(ScalarType::float32, 5); }, {"not 5"}));
}

TEST(Number, PrintsDigitsThatReadBack) {
    EXPECT_EQ(Number(0.1F).to_string(), "0.1");
    EXPECT_EQ(Number(0.1 + 0.2).to_string(), "0.30000000000000004");
    EXPECT_EQ(Number(84.0).to_string(), "84");
    EXPECT_EQ(Number(UINT64_MAX).to_string(), "18446744073709551615");
    EXPECT_EQ(Number(std::int8_t{-5}).to_string(), "-5");
    EXPECT_EQ(Number(-NAN).to_string(), "nan");
}

TEST(Shape, TakesAnyIntegers) {
    const Shape shape{std::uint8_t{2}, 3L, std::size_t{4}};
    EXPECT_EQ(shape.rank(), 3);
    EXPECT_EQ(shape.size(), 24U);
    EXPECT_EQ(shape[2], 4U);
    EXPECT_EQ(shape.to_string(), "(2, 3, 4)");
    EXPECT_EQ(Shape{}.size(), 1U);
    EXPECT_EQ(Shape{}.rank(), 0);
    EXPECT_EQ(Shape(0).size(), 0U);
    EXPECT_EQ(Shape(3).to_string(), "(3,)");
}

TEST(Shape, RefusesWhatCannotBe) {
    EXPECT_TRUE(refuses([] { return Shape(2, -3); }, {"negative", "-3"}));
    EXPECT_TRUE(refuses([] { return Shape(1L << 32, 1L << 32); }, {"too large"}));
    EXPECT_TRUE(refuses([] { return Shape(0, 1L << 32, 1L << 32); }, {"too large"}));
    EXPECT_TRUE(refuses([] { return Shape(UINT64_MAX); }, {"too large"}));
    EXPECT_TRUE(refuses([] { return Shape(1, 1, 1, 1, 1, 1, 1, 1, 1); }, {"at most 8"}));
    EXPECT_TRUE(refuses([] { return Shape(2)[1]; }, {"no axis 1"}));
}

}  // namespace
}  // namespace clave::test
