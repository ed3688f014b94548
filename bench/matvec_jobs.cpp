// Matrix times vector, in the shapes and layouts other than the plain square.

#include "contenders.hpp"
#include "jobs.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>

namespace bench {
namespace {

/// A stored matrix, or a batch of them, and whether its transpose is the operand.
struct Case {
    std::size_t height = 0;
    std::size_t width = 0;
    bool transposed = false;
    std::size_t batches = 1;

    std::size_t rows() const { return transposed ? width : height; }
    std::size_t columns() const { return transposed ? height : width; }
    std::size_t items() const { return batches * height * width; }
    std::size_t moved() const { return items() + batches * (height + width); }
    std::string name() const {
        return fmt::format("matvec of {}{} x {}{}", batches > 1 ? fmt::format("{} times ", batches) : "",
                           height, width, transposed ? ", transposed" : "");
    }
};

/// Roundings of random terms grow as the root of their number, and so does the tolerance.
Expected expected_item(const Case& c, Floats a, Floats x, std::size_t item) {
    const std::size_t columns = c.columns();
    double value = 0;
    double squares = 0;
#pragma omp parallel for reduction(+ : value, squares) if (columns > 1 << 12)
    for (std::size_t i = 0; i < columns; ++i) {
        const double term = double{a[c.transposed ? i * c.width + item : item * columns + i]} *
                            x[item / c.rows() * columns + i];
        value += term;
        squares += term * term;
    }
    return {value, 1e-4 * std::sqrt(squares)};
}

Contender clave_product(const clave::Device& device, const Case& c, Floats matrix, Floats vector) {
    const auto shaped = [c](auto... extents) {
        return c.batches > 1 ? clave::Shape(c.batches, extents...) : clave::Shape(extents...);
    };
    const auto call = [=](auto& y, auto& a, auto& x) {
        const auto stored = a.reshape(shaped(c.height, c.width));
        clave::matvec(c.transposed ? stored.transpose() : stored, x.reshape(shaped(c.columns())), out(y));
    };
    return with_clave(device, shaped(c.rows()), call, matrix, vector);
}

}  // namespace

void Jobs::matvec_shapes(Suite& suite) const {
    const std::size_t side = std::size_t{1} << (std::countr_zero(count_) / 2);
    const std::size_t length = 1 << 24;
    const std::array<Case, 10> cases{{{side, side, true},
                                      {side - 1, side + 1, false},
                                      {side - 1, side + 1, true},
                                      {length, 4, false},
                                      {length, 4, true},
                                      {4, length, false},
                                      {4, length, true},
                                      {length, 3, false},
                                      {length, 3, true},
                                      {4, 4, false, length / 4}}};
    for (const Case& c : cases) {
        const Floats a = units(c.items());
        const Floats x = Floats(units_).last(c.batches * c.columns());
        Job job;
        if (c.height == side) {
            job = large(c.name(), c.moved(), {"cuBLAS", 0.98}, {"OpenBLAS", 0.85});
            enter(job, clave_product(device_, c, a, x));
            enter(job, clblast_matvec(cl_, a, x, c.transposed));
            if (on_cpu_) enter(job, native::openblas_matvec(a, x, c.transposed));
            if (on_nvidia_) enter(job, cuda::cublas_matvec(a, x, c.transposed));
        } else {
            job = beside_copy(c.name(), c.moved(), clave_product(device_, c, a, x));
        }
        job.expected = [=](std::size_t item) { return expected_item(c, a, x, item); };
        suite.run(job);
    }
}

}  // namespace bench
