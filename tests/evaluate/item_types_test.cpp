// Halves and complex numbers in typed C++, and in each skeleton. tests/python compares their values with
// NumPy's.

#include "support/fused_programs.hpp"

#include <clave/compile.hpp>

#include <sstream>

namespace clave::test {
namespace {

using Complex = std::complex<float>;
using WideComplex = std::complex<double>;
using namespace std::complex_literals;

template <class T>
Array<T> some();

template <class X, class T>
constexpr bool gives = std::is_same_v<X, Expr<T>>;

static_assert(gives<decltype(some<half>() * 2.5), half>);
static_assert(gives<decltype(some<half>() + some<std::int8_t>()), half>);
static_assert(gives<decltype(some<half>() + some<bfloat16>()), float>);
static_assert(gives<decltype(some<half>() + some<int>()), float>);
static_assert(gives<decltype(some<float>() * 1i), Complex>);
static_assert(gives<decltype(some<int>() / 2 * some<Complex>()), Complex>);
static_assert(gives<decltype(some<Complex>() + some<double>()), WideComplex>);
static_assert(gives<decltype(abs(some<WideComplex>())), double>);
static_assert(gives<decltype(angle(some<Complex>())), float>);
static_assert(std::is_same_v<decltype(var(some<Complex>())), float> &&
              std::is_same_v<decltype(sum(some<half>())), half>);
static_assert(OperandOf<Array<half>, Complex> && !OperandOf<Array<Complex>, double> &&
              !OperandOf<Array<half>, bfloat16>);
static_assert(!OperandOf<Array<double>, Complex> && !OperandOf<Expr<PromotedDouble>, half>);

static_assert(half(65519.9) == 65504 && half(65520).bits() == 0x7C00 && half(0x1p-25) == 0 &&
              half(0x1.01p-25) == 0x1p-24F);
static_assert(half(1 + 0x1p-11 + 0x1p-40) > 1 && half(1 + 0x1p-11) == 1 && bfloat16(-1.5).bits() == 0xBFC0);
static_assert(std::numeric_limits<half>::max() == 65504 &&
              std::numeric_limits<bfloat16>::epsilon() == 0x1p-7F);

template <class Half>
void check_host_against_device() {
    std::vector<float> floats;
    for (const std::uint32_t bits : random_values<std::uint32_t>(1 << 16, 1)) {
        // Many are ties, for one type or the other.
        const auto value =
            std::bit_cast<float>(bits % 3 == 0 ? bits : bits & (bits % 3 == 1 ? ~0xFFFU : ~0x7FFFU));
        if (std::isnormal(value)) floats.push_back(value);
    }
    const Array<Half> halves = cast<Half>(upload(dev(), floats));
    const std::vector<Half> narrow = halves.to_vector();
    const std::vector<float> wide = cast<float>(halves).to_vector();
    for (std::size_t i = 0; i < floats.size(); ++i) {
        ASSERT_EQ(narrow[i].bits(), Half(floats[i]).bits()) << floats[i];
        ASSERT_EQ(wide[i], static_cast<float>(narrow[i])) << floats[i];
    }
}

TEST(ItemTypes, HalvesRoundAlikeOnTheHostAndTheDevice) {
    check_host_against_device<half>();
    check_host_against_device<bfloat16>();
}

TEST(ItemTypes, NumbersConvertOnlyIfTheyKeepTheirValue) {
    EXPECT_EQ(Number(half(0.1)).to_string(), "0.1");
    EXPECT_EQ(Number(bfloat16(3e38)).to_string(), "3e+38");
    EXPECT_EQ(Number(Complex(1.5F, -0.0F)).to_string(), "1.5-0j");
    EXPECT_EQ(Number(0.1 + 2i).as(ScalarType::complex64).value().to_complex(), WideComplex(0.1F, 2));
    EXPECT_EQ(Number(3.0 + 0i).as(ScalarType::int8).value().to_double(), 3);
    EXPECT_EQ(Number(2048).as(ScalarType::float16).value().to_double(), 2048);
    EXPECT_FALSE(Number(2049).as(ScalarType::float16) || Number(1e5).as(ScalarType::float16));
    EXPECT_FALSE(Number(1i).as(ScalarType::float64) || Number(1e300i).as(ScalarType::complex64));
    EXPECT_TRUE(refuses([] { DType::vector(ScalarType::float16, 4); }, {"float16"}));
}

TEST(ItemTypes, HostAccessPrintingAndComparing) {
    Array<Complex> z = upload<Complex>(dev(), {1, 2if, {3, -4}});
    z.set(0, {0.5F, 1});
    EXPECT_EQ(z.at(2), Complex(3, -4));
    EXPECT_EQ((std::ostringstream() << z << upload<half>(dev(), {0.1, -2})).str(),
              "[0.5+1j   0+2j   3-4j][0.1  -2]");
    EXPECT_EQ(describe_differences("z", z, upload<Complex>(dev(), {{0.5F, 1}, {1e-6F, 2}, {3, -4}})), "");
    EXPECT_TRUE(contains(describe_differences("z", z, upload<Complex>(dev(), {{0.5F, 1}, 2if, {3, 4}})),
                         {"z[2] is 3-4j, expected 3+4j"}));
    EXPECT_TRUE(refuses([&] { cast<float>(z); }, {"cast", "complex64", "imaginary"}));
}

TEST(ItemTypes, AComplexVariableNeedsNoNewTrace) {
    int traces = 0;
    const auto turn = compile([&](const Array<Complex>& z, Variable<Complex> by) {
        ++traces;
        return z * -by;
    });
    const Array<Complex> z = upload<Complex>(dev(), {2});
    EXPECT_EQ(turn(z, Variable(1if)).item(), -2if);
    EXPECT_EQ(turn(z, Variable(3if)).item(), -6if);
    EXPECT_EQ(traces, 1);
}

struct Wave {
    Complex amplitude;
    half weight;
    std::uint16_t flags;
    float phase;
};
CLAVE_STRUCT(Wave, amplitude, weight, flags, phase);

TEST(ItemTypes, AKernelSeesThemInAStruct) {
    const Array<Wave> waves = upload<Wave>(dev(), {{{1, 2}, 0.5, 0, 0}});
    Array<Complex> result = zeros<Complex>(dev(), 1);
    const Program program = dev().build(opencl_definition(dtype_of<Wave>()) + R"(
kernel void weigh(global float2* result, global const Wave* waves) {
    *result = waves->amplitude * vload_half(0, (global const half*)&waves->weight);
})");
    program.kernel("weigh")(1, result, waves);
    EXPECT_EQ(result.item(), Complex(0.5F, 1));
}

// A GPU's load takes eight halves, and four floats.
TEST(ItemTypes, TheWidthOfALoadChangesNoSum) {
    const Array<half> halves = cast<half>(exp(8 * upload(dev(), random_values<float>(80, 2))));
    const Array<float> floats = cast<float>(halves);
    for (int n = 1; n <= 80; ++n)
        EXPECT_EQ(sum(cast<float>(halves.slice(0, n))), sum(floats.slice(0, n))) << n;
}

std::vector<std::byte> bytes_from(const Device& device, std::string_view text, DType dtype,
                                  const Shape& shape) {
    const std::vector<float> parts = random_values<float>(2 * shape.size(), 3);
    std::vector<std::byte> items(shape.size() * dtype.size());
    for (std::size_t i = 0; i < shape.size(); ++i) {
        const Complex value(1 + std::round(8 * parts[2 * i]) / 64,
                            dtype.is_complex() ? parts[2 * i + 1] / 8 : 0);
        std::memcpy(&items[i * dtype.size()], Number(value).as(dtype.scalar()).value().data(), dtype.size());
    }
    const AnyView x = AnyArray::uninitialized(device, dtype, shape);
    x.copy_from(items);
    const AnyView result = eval(text, {{"x", x}});
    std::vector<std::byte> bytes(result.size() * result.dtype().size());
    result.copy_to(bytes);
    return bytes;
}

TEST(ItemTypes, FusingChangesNoBit) {
    using enum ScalarType;
    const std::pair<std::string_view, Shape> programs[] = {
        {"x * prod(x, 1, keepdims=True) - mean(x, 1, keepdims=True)", {9, 101}},
        {"x - max(x, 0) * argmin(x, 0)", {20, 44}},
        {"x * x / sum(x, 1, keepdims=True)", {5, 96}},
        {"sum(sum((x[:, None] - x) * x, 2), 1)", {70, 3}},
        {"x[2:] * x[1:-1] + x[:-2]", {40, 36}},
        {"softmax(x, 0) * var(x, 0)", {33, 17}}};
    const ScalarType types[] = {complex64, dev().info().has_double ? complex128 : bfloat16, float16};
    for (std::size_t i = 0; i < (is_thorough() ? std::size(programs) : 3); ++i) {
        for (std::size_t t = 0; t < std::size(types); ++t) {
            if (!is_thorough() && t != i) continue;
            const auto& [text, shape] = programs[i];
            EXPECT_EQ(bytes_from(dev(), text, types[t], shape),
                      bytes_from(unfused_device(), text, types[t], shape))
                << text << " in " << DType(types[t]).name();
        }
    }
}

}  // namespace
}  // namespace clave::test
