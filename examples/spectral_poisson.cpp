// Solves Poisson's equation on a periodic square. In Fourier space the Laplacian is a multiplication by
// -|k|^2, so the solution is a transform, a division and the inverse transform.

#include <clave/clave.hpp>

#include <cstdio>
#include <numbers>

using clave::Array;

/// The u of mean 0 whose Laplacian is f, on a square of side 2 pi. The division runs inside the transforms.
Array<float> solve_poisson(const Array<float>& f) {
    const auto n = static_cast<int>(f.shape()[0]);
    const auto row = clave::iota<float>(f.device(), {n, 1});
    const auto ky = minimum(row, n - row);
    const auto kx = clave::iota<float>(f.device(), n / 2 + 1);
    const auto squared = kx * kx + ky * ky;
    const auto spectrum = rfft(f, clave::Axes{0, 1}) * where(squared == 0, 0, -1 / squared);
    return irfft(spectrum, {.lengths = {n, n}});
}

int main() {
    const auto device = clave::Device::best();
    constexpr int n = 250;
    const auto x = clave::iota<float>(device, n) * (2 * std::numbers::pi_v<float> / n);
    const auto y = x.reshape({n, 1});

    // A solution that is known, and its Laplacian.
    const Array<float> u = exp(sin(x)) * cos(3 * y);
    const Array<float> f = u * (cos(x) * cos(x) - sin(x) - 9);
    std::printf("largest error: %.1e\n", max(abs(solve_poisson(f) - u)));
}
