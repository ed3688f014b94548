#include "support/signals.hpp"

#include "oclgrind/small_sizes.hpp"

namespace clave::test {
namespace {

// Short rows, columns, Bluestein's method, and two passes.
TEST(Signals, Transforms) {
    for (const Shape& shape : {Shape(11, 12, 1), Shape(1, 24, 9), Shape(1, 37, 1), Shape(1, 1280, 1)}) {
        const auto items = whole_numbers<float>(shape.size(), 10, 1);
        EXPECT_LE(fft_error(items, fetch(rfft(upload(dev(), items, shape), Axis{1})), shape), 5e-7);
    }
}

TEST(Signals, Convolutions) {
    const Shape shape(1, 19, 21);
    const Shape window(1, 3, 2);
    const auto a = whole_numbers<float>(shape.size(), 10, 1);
    const auto weights = whole_numbers<float>(window.size(), 10, 2);
    EXPECT_EQ(fetch(convolve(upload(dev(), a, shape), upload(dev(), weights, window))),
              host_convolution(a, shape, weights, window));
    const auto many = whole_numbers<int>(260, 10, 3);
    const Array<int> both = upload(dev(), many);
    EXPECT_EQ(fetch(convolve(both, both, {ConvolveMode::valid}))[0],
              host_convolution(many, {1, 1, 260}, many, {1, 1, 260})[259]);
}

}  // namespace
}  // namespace clave::test
