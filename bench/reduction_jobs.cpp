// Reductions, and operands that do not lie as the output does.

#include "contenders.hpp"
#include "jobs.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>

namespace bench {
namespace {

/// A pairwise sum is within a few roundings of the sum of the terms' sizes, and so are the peers' on random
/// data.
Expected sum_of(std::size_t count, auto term) {
    double value = 0;
    double size = 0;
#pragma omp parallel for reduction(+ : value, size) if (count > 1 << 20)
    for (std::size_t i = 0; i < count; ++i) {
        const double each = term(i);
        value += each;
        size += std::abs(each);
    }
    return {value, 1e-6 * size / std::max(std::sqrt(static_cast<double>(count)) / 1024, 1.0)};
}

}  // namespace

Job Jobs::beside_copy(std::string name, std::size_t floats, Contender clave) const {
    Job job = large(std::move(name), floats, {"copy", 0.85}, {"copy", 0.85});
    enter(job, std::move(clave));
    enter(job, on_cpu_ ? native::copy(units(floats / 2)) : tutorial::copy(cl_, units(floats / 2)));
    return job;
}

Job Jobs::sum() const {
    Job job = large("sum", count_, {"CUB", 0.98}, {"Boost.Compute", 4.0});
    job.expected = [expected = sum_of(count_, [this](std::size_t i) { return units_[i]; })](std::size_t) {
        return expected;
    };
    enter(job, with_clave(
                   device_, {}, [](auto& total, auto& a) { clave::sum(a, out(total)); }, units(count_)));
    enter(job, boost_compute::sum(cl_, units(count_)));
    if (on_nvidia_) enter(job, cuda::cub_sum(units(count_)));
    return job;
}

Job Jobs::fused() const {
    Job job = large("sum(sin(a) * b + a * a)", 2 * count_, {"PyTorch", 5.0}, {"native", 1.0});
    const Floats a = units(count_);
    const Floats b = angles(count_);
    const Expected expected =
        sum_of(count_, [=](std::size_t i) { return std::sin(double{a[i]}) * b[i] + double{a[i]} * a[i]; });
    job.expected = [expected](std::size_t) { return expected; };
    enter(job, with_clave(
                   device_, {},
                   [](auto& total, auto& x, auto& y) { clave::sum(clave::sin(x) * y + x * x, out(total)); },
                   a, b));
    if (on_cpu_) enter(job, native::fused(a, b));
    if (on_nvidia_) enter(job, cuda::pytorch("fused", count_));
    return job;
}

void Jobs::axes(Suite& suite) const {
    const std::size_t side = std::size_t{1} << (std::countr_zero(count_) / 2);
    const std::array<std::array<std::size_t, 2>, 5> shapes{
        {{side, side}, {side - 1, side + 1}, {count_ / 4, 4}, {4, count_ / 4}, {count_ / 4, 3}}};
    for (const auto& extents : shapes) {
        const clave::Shape shape(extents[0], extents[1]);
        for (const int axis : {0, 1}) {
            const auto call = [=](auto& sums, auto& a) {
                clave::sum(a.reshape(shape), clave::Axis{axis}, out(sums));
            };
            Job job = beside_copy(fmt::format("sum of {} x {} along {}", extents[0], extents[1], axis),
                                  shape.size() + extents[1 - axis],
                                  with_clave(device_, extents[1 - axis], call, units(shape.size())));
            job.expected = [=, this](std::size_t k) {
                return sum_of(extents[axis], [=, this](std::size_t i) {
                    return units_[axis == 0 ? i * extents[1] + k : k * extents[1] + i];
                });
            };
            suite.run(job);
        }
    }
}

void Jobs::layouts(Suite& suite) const {
    const std::size_t side = std::size_t{1} << (std::countr_zero(count_) / 2);
    using Extents = std::array<std::size_t, 2>;
    for (const Extents& from :
         {Extents{side, side}, Extents{side - 1, side + 1}, Extents{count_ / 4, 4}, Extents{4, count_ / 4}}) {
        const clave::Shape shape(from[0], from[1]);
        const auto call = [shape](auto& copy, auto& a) { copy.assign(a.reshape(shape).transpose()); };
        Job job = beside_copy(fmt::format("transposed copy of {} x {}", from[0], from[1]), 2 * shape.size(),
                              with_clave(device_, {from[1], from[0]}, call, units(shape.size())));
        job.expected = [=, this](std::size_t i) {
            return Expected{units_[i % from[0] * from[1] + i / from[0]]};
        };
        suite.run(job);
    }
    for (const Extents& extents : {Extents{side - 1, side + 1}, Extents{count_ / 4, 3}}) {
        const clave::Shape shape(extents[0], extents[1]);
        for (const int axis : {0, 1}) {
            const clave::Shape line = axis == 0 ? clave::Shape(1, extents[1]) : clave::Shape(extents[0], 1);
            const auto call = [=](auto& result, auto& a, auto& b) {
                result.assign(a.reshape(shape) + b.reshape(line));
            };
            Job job = beside_copy(
                fmt::format("{} x {} plus a {}", extents[0], extents[1], axis == 0 ? "row" : "column"),
                2 * shape.size() + line.size(),
                with_clave(device_, shape, call, units(shape.size()), angles(line.size())));
            job.expected = [=, this](std::size_t i) {
                return Expected{units_[i] + angles_[axis == 0 ? i % extents[1] : i / extents[1]]};
            };
            suite.run(job);
        }
    }
}

}  // namespace bench
