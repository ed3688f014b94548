#pragma once

// Each dense solver's factors, multiplied out on the host.

#include "support/support.hpp"

#include <complex>

namespace clave::test {

class HostMatrix {
public:
    using Item = std::complex<double>;

    /// A vector becomes a diagonal.
    template <class T>
    HostMatrix(const Array<T>& array) : HostMatrix(array.shape()[0], array.shape().end()[-1]) {
        const std::vector<T> items = array.to_vector();
        for (std::size_t i = 0; i < items.size(); ++i)
            items_[array.shape().rank() == 1 ? i * (rows_ + 1) : i] = items[i];
    }

    HostMatrix operator*(const HostMatrix& other) const {
        return made(rows_, other.columns_, [&](std::size_t i, std::size_t j) {
            Item sum = 0;
            for (std::size_t k = 0; k < columns_; ++k) sum += at(i, k) * other.at(k, j);
            return sum;
        });
    }
    HostMatrix adjoint() const {
        return made(columns_, rows_, [&](std::size_t i, std::size_t j) { return std::conj(at(j, i)); });
    }
    HostMatrix rows(const std::vector<std::int64_t>& picked) const {
        return made(rows_, columns_, [&](std::size_t i, std::size_t j) { return at(picked[i], j); });
    }
    /// The largest difference of two items, or NaN.
    double distance(const HostMatrix& other) const {
        double largest = 0;
        for (std::size_t i = 0; i < items_.size() && !std::isnan(largest); ++i)
            largest = std::max(std::abs(items_[i] - other.items_.at(i)), largest);
        return largest;
    }

private:
    HostMatrix(std::size_t rows, std::size_t columns)
        : rows_(rows), columns_(columns), items_(rows * columns) {}
    Item at(std::size_t i, std::size_t j) const { return items_[i * columns_ + j]; }
    static HostMatrix made(std::size_t rows, std::size_t columns,
                           const std::function<Item(std::size_t, std::size_t)>& item) {
        HostMatrix result(rows, columns);
        for (std::size_t i = 0; i < rows * columns; ++i) result.items_[i] = item(i / columns, i % columns);
        return result;
    }

    std::size_t rows_;
    std::size_t columns_;
    std::vector<Item> items_;
};

/// Its items are below 1, and a square one is far from singular.
template <class T>
Array<T> test_matrix(std::size_t rows, std::size_t columns) {
    const auto item = [&](std::size_t at) {
        const std::complex<double> z =
            std::polar(1.0, static_cast<double>(at * at % 101)) / (2.0 * static_cast<double>(rows));
        const double large = (at / columns + 1) % rows == at % columns ? 0.6 : 0;
        if constexpr (std::is_floating_point_v<T>) {
            return static_cast<T>(z.real() + large);
        } else {
            return static_cast<T>(z + large);
        }
    };
    return upload(dev(), tabulate<T>(rows * columns, item), {rows, columns});
}

#define EXPECT_SAME_MATRIX(got, wanted) EXPECT_LE(HostMatrix(got).distance(wanted), 1e-5)

template <class T>
void check_eliminations(std::size_t n) {
    const Array<T> a = test_matrix<T>(n, n);
    const Array<T> b = test_matrix<T>(n, 3);
    EXPECT_SAME_MATRIX(HostMatrix(a) * solve(a, b), b);
    const auto [permutation, lower, upper] = lu(a);
    EXPECT_SAME_MATRIX((HostMatrix(lower) * upper).rows(permutation.to_vector()), a);
    std::complex<double> product = 1;
    for (std::size_t i = 0; i < n; ++i) product *= upper.at(i * (n + 1));
    EXPECT_NEAR(slogdet(a).log.item(), std::log(std::abs(product)), 1e-4);
    const HostMatrix root = cholesky(matmul(a, conj(a.transpose())));
    EXPECT_SAME_MATRIX(root * root.adjoint(), HostMatrix(a) * HostMatrix(a).adjoint());
}

template <class T>
void check_qr(std::size_t rows, std::size_t columns) {
    const Array<T> a = test_matrix<T>(rows, columns);
    const auto [q, r] = qr(a);
    EXPECT_SAME_MATRIX(HostMatrix(q) * r, a);
    EXPECT_SAME_MATRIX(HostMatrix(q).adjoint() * a, r);
}

template <class T>
void check_svd(std::size_t rows, std::size_t columns) {
    const Array<T> a = test_matrix<T>(rows, columns);
    const auto [u, s, vh] = svd(a, Basis::thin);
    EXPECT_SAME_MATRIX(HostMatrix(u) * s * vh, a);
    EXPECT_SAME_MATRIX(HostMatrix(u).adjoint() * a * HostMatrix(vh).adjoint(), s);
}

}  // namespace clave::test
