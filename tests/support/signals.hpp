#pragma once

// Transforms and convolutions by their definitions.

#include "support/support.hpp"

#include <complex>
#include <numbers>

namespace clave::test {

using Wide = std::complex<long double>;

/// Result k of the transform of `length` items, which lie `step` apart from `first`.
template <class T>
Wide dft_item(const std::vector<T>& items, std::size_t first, std::size_t step, std::size_t length,
              std::size_t k) {
    Wide total;
    for (std::size_t j = 0; j < length; ++j) {
        const long double turns = static_cast<long double>(j * k % length) / static_cast<long double>(length);
        total +=
            Wide(items[first + j * step]) * std::polar(1.0L, -2 * std::numbers::pi_v<long double> * turns);
    }
    return total;
}

/// Of a sample of the transform along the middle axis of (outer, length, inner), relative to that sample's
/// norm. The result may end early along that axis.
template <class T, class Result>
double fft_error(const std::vector<T>& items, const std::vector<Result>& result, const Shape& shape) {
    const std::size_t length = shape[1];
    const std::size_t inner = shape[2];
    const std::size_t kept = result.size() / shape[0] / inner;
    long double error = 0;
    long double norm = 0;
    for (std::size_t i = 0; i < result.size(); i += (result.size() * length >> 19) | 1) {
        const Wide exact =
            dft_item(items, i / inner / kept * length * inner + i % inner, inner, length, i / inner % kept);
        error += std::norm(Wide(result[i]) - exact);
        norm += std::norm(exact);
    }
    return static_cast<double>(std::sqrt(error / norm));
}

/// The full convolution of a box of items, with zeros beyond its ends.
template <class T>
std::vector<T> host_convolution(const std::vector<T>& a, const Shape& shape, const std::vector<T>& weights,
                                const Shape& window) {
    const Shape full(shape[0] + window[0] - 1, shape[1] + window[1] - 1, shape[2] + window[2] - 1);
    const auto place = [&](std::size_t i, const Shape& box) {
        return (i / box[2] / box[1] * full[1] + i / box[2] % box[1]) * full[2] + i % box[2];
    };
    std::vector<T> sums(full.size());
    for (std::size_t i = 0; i < a.size(); ++i) {
        for (std::size_t k = 0; k < weights.size(); ++k)
            sums[place(i, shape) + place(k, window)] += a[i] * weights[k];
    }
    return sums;
}

}  // namespace clave::test
