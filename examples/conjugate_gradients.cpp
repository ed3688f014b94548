// Solves Poisson's equation on a square grid by conjugate gradients, with a sparse matrix and with a dense
// one.

#include <clave/clave.hpp>

#include <cstdio>
#include <utility>
#include <vector>

using clave::Array;

/// Solves `a x = b` for a symmetric positive definite matrix. The scalars stay on the device, in arrays of
/// rank 0, so that only the test of convergence waits for it.
template <class Matrix>
void solve(const char* name, const Matrix& a, const Array<float>& b) {
    const clave::Device dev = b.device();
    Array<float> x = clave::zeros<float>(dev, b.size());
    Array<float> residual = b.clone();
    Array<float> direction = b.clone();
    auto image = Array<float>::uninitialized(dev, b.size());
    auto squared = Array<float>::uninitialized(dev, {});
    auto previous = Array<float>::uninitialized(dev, {});
    auto curvature = Array<float>::uninitialized(dev, {});

    dot(residual, residual, out(squared));
    const float enough = 1e-10F * squared.item();
    int iterations = 0;
    for (; iterations < 1000 && squared.item() > enough; ++iterations) {
        matvec(a, direction, out(image));
        dot(direction, image, out(curvature));
        x = x + squared / curvature * direction;
        residual = residual - squared / curvature * image;
        std::swap(squared, previous);
        dot(residual, residual, out(squared));
        direction = residual + squared / previous * direction;
    }
    std::printf("%s: %d iterations, mean %.7g, relative residual %.1e\n", name, iterations, mean(x),
                norm(b - matvec(a, x)) / norm(b));
}

int main() {
    constexpr std::size_t side = 24;
    constexpr std::size_t n = side * side;
    std::vector<std::size_t> rows;
    std::vector<std::size_t> columns;
    std::vector<float> values;
    std::vector<float> dense(n * n);
    const auto add = [&](std::size_t row, std::size_t column, float value) {
        rows.push_back(row);
        columns.push_back(column);
        values.push_back(value);
        dense[row * n + column] = value;
    };
    for (std::size_t i = 0; i < n; ++i) {
        add(i, i, 4);
        for (const std::size_t stride : {std::size_t{1}, side}) {
            if (i / stride % side > 0) add(i, i - stride, -1);
            if (i / stride % side < side - 1) add(i, i + stride, -1);
        }
    }

    const auto dev = clave::Device::best();
    const Array<float> b = clave::full<float>(dev, n, 1);
    const auto sparse = clave::SparseMatrix<float>::from_triplets({n, n}, upload(dev, rows),
                                                                  upload(dev, columns), upload(dev, values));
    solve("sparse", sparse, b);
    solve("dense", upload(dev, dense, {n, n}), b);
}
