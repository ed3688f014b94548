#pragma once

// The vertex stage in long double on the host, for the tests to compare with.

#include "support/support.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

namespace clave::test {

using Exact = std::array<long double, 4>;

/// `count` vertices of `width` numbers, the first at `at` and each `stride` after the last.
template <class T>
std::vector<Exact> pick(const std::vector<T>& numbers, std::size_t count, std::size_t width,
                        std::ptrdiff_t stride, std::size_t at = 0) {
    std::vector<Exact> vertices(count, {0, 0, 0, 1});
    for (std::size_t i = 0; i < count * width; ++i) {
        vertices[i / width][i % width] = numbers.at(at + i / width * stride + i % width);
    }
    return vertices;
}

template <class T>
std::vector<BasicMat4<T>> random_matrices(std::size_t count) {
    std::vector<BasicMat4<T>> matrices(count);
    for (std::size_t i = 0; i < count; ++i)
        matrices[i] = BasicMat4<T>::from_rows(random_values<T>(16, 100 + i));
    return matrices;
}

/// With a last row of 0 0 0 1, as an xyz output needs.
template <class T>
std::vector<BasicMat4<T>> random_affine_matrices(std::size_t count) {
    std::vector<BasicMat4<T>> matrices = random_matrices<T>(count);
    for (BasicMat4<T>& matrix : matrices) {
        for (int column = 0; column < 4; ++column) matrix(3, column) = column == 3 ? 1 : 0;
    }
    return matrices;
}

inline Exact product(const Mat4d& m, const Exact& v) {
    Exact result{};
    for (int i = 0; i < 16; ++i) result[i / 4] += m(i / 4, i % 4) * v[i % 4];
    return result;
}

/// The unit normal by cofactors, where the library eliminates.
inline Exact normal(const Mat4d& m, const Exact& v) {
    Exact result{};
    long double determinant = 0;
    for (int i = 0; i < 9; ++i) {
        const auto at = [&](int r, int c) -> long double { return m((i / 3 + r) % 3, (i + c) % 3); };
        const long double cofactor = at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
        result[i / 3] += cofactor * v[i % 3];
        if (i < 3) determinant += cofactor * at(0, 0);
    }
    const long double length = std::copysign(std::hypot(result[0], result[1], result[2]), determinant);
    for (long double& number : result) number = length == 0 ? 0 : number / length;
    return result;
}

/// Whether `numbers` are `rule` of the mesh under each matrix in turn, to within so many epsilons.
template <class T, class M>
testing::AssertionResult follows(Exact (*rule)(const Mat4d&, const Exact&), const std::vector<M>& matrices,
                                 const std::vector<Exact>& mesh, std::span<const T> numbers,
                                 std::size_t width, double epsilons = 8) {
    if (numbers.size() != matrices.size() * mesh.size() * width)
        return testing::AssertionFailure() << numbers.size() << " numbers";
    for (std::size_t i = 0; i < numbers.size() / width; ++i) {
        const Exact exact = rule(matrices[i / mesh.size()], mesh[i % mesh.size()]);
        for (std::size_t k = 0; k < width; ++k) {
            if (!(std::abs(numbers[i * width + k] - exact[k]) <=
                  epsilons * std::numeric_limits<T>::epsilon())) {
                return testing::AssertionFailure()
                       << "number " << k << " of result " << i << " of " << mesh.size() << " is "
                       << numbers[i * width + k] << ", not " << exact[k];
            }
        }
    }
    return testing::AssertionSuccess();
}

}  // namespace clave::test
