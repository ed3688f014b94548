// The typed forms, and a sweep that runs on every driver. tests/python compares many more cases with
// pocketfft.

#include "support/signals.hpp"

#include <numeric>

namespace clave::test {
namespace {

using Complex = std::complex<float>;

/// Pocketfft's error is about the root of the length's logarithm times 3.5e-8, and more for a large prime
/// factor.
double most_fft_error(std::size_t length) {
    return 3 * 3.5e-8 * std::sqrt(std::log2(2.0 * static_cast<double>(length)));
}

void check_transforms(const Shape& shape) {
    SCOPED_TRACE(testing::Message() << "length " << shape[1] << ", inner " << shape[2]);
    const std::vector<float> parts = random_values<float>(2 * shape.size(), shape[1]);
    const auto items = tabulate<Complex>(
        shape.size(), [&](std::size_t i) { return Complex(parts[2 * i], parts[2 * i + 1]); });
    EXPECT_LE(fft_error(items, fft(upload(dev(), items, shape), Axis{1}).to_vector(), shape),
              most_fft_error(shape[1]));
}

void check_real_transforms(const Shape& shape) {
    SCOPED_TRACE(testing::Message() << "length " << shape[1] << ", inner " << shape[2]);
    const std::vector<float> items = random_values<float>(shape.size(), shape[1]);
    const Array<float> a = upload(dev(), items, shape);
    const Array<Complex> half = rfft(a, Axis{1});
    EXPECT_LE(fft_error(items, half.to_vector(), shape), most_fft_error(shape[1]));
    const auto back = irfft(half, {.axes = Axis{1}, .lengths = {static_cast<std::int64_t>(shape[1])}});
    EXPECT_LE(norm(back - a), 2 * most_fft_error(shape[1]) * norm(a));
}

TEST(Fft, Lengths) {
    std::vector<std::size_t> lengths{30, 127};
    if (is_thorough()) {
        lengths.resize(130);
        std::iota(lengths.begin(), lengths.end(), 1);
        lengths.insert(lengths.end(), {1000, 1009, 1331, 4096, 5003, 59049, 65537, 720720});
    }
    for (const std::size_t length : lengths) check_transforms({length < 200 ? 37U : 2U, length, 1});
}

TEST(Fft, RealItemsThereAndBack) {
    check_real_transforms({3, 45, 19});
    if (!is_thorough()) return;
    for (const Shape& shape : {Shape(19, 64, 1), Shape(2, 30000, 1), Shape(1, 19683, 9), Shape(3, 101, 1)})
        check_real_transforms(shape);
}

TEST(Fft, TypesScalesAndFusion) {
    const Array<float> a = upload<float>(dev(), {1, 2, 3, 5}, {2, 2});
    static_assert(std::is_same_v<decltype(fft(a)), Pending<Complex>>);
    static_assert(std::is_same_v<decltype(irfft(cast<double>(a))), Pending<double>>);
    Array<float> result;
    EXPECT_EQ(launches_in([&] {
                  result = real(ifft(2 * a, {.axes = Axes{0, 1}, .norm = FftNorm::ortho}));
              }),
              2U);
    EXPECT_EQ(result.to_vector(), (std::vector<float>{11, -3, -5, 1}));
    EXPECT_TRUE(refuses([&] { fft(a, {.lengths = {-1}}); }, {"fft", "not -1"}));
}

TEST(Convolve, Boxes) {
    const auto whole = [](const Shape& shape) {
        return tabulate<float>(shape.size(), [](std::size_t i) { return static_cast<float>(i * i % 7) - 3; });
    };
    for (const auto& [shape, window] :
         {std::pair{Shape(1, 70, 150), Shape(1, 5, 5)}, {Shape(13, 30, 70), Shape(3, 2, 3)}}) {
        const auto result = convolve(upload(dev(), whole(shape), shape), upload(dev(), whole(window), window),
                                     {.method = ConvolveMethod::direct});
        EXPECT_EQ(result.to_vector(), host_convolution(whole(shape), shape, whole(window), window));
    }
}

TEST(Convolve, Options) {
    const Array<int> a = upload<int>(dev(), {1, 2, 4});
    const auto slopes = correlate(a, upload<int>(dev(), {-1, 0, 1}), {ConvolveMode::same, PadMode::edge});
    EXPECT_EQ(slopes.to_vector(), (std::vector<int>{1, 3, 2}));
}

}  // namespace
}  // namespace clave::test
