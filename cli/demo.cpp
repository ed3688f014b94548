// The five jobs at their classic sizes, checked against the host, and then large and timed.

#include "commands.hpp"

#include <clave/clave.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <functional>
#include <numbers>

namespace clave::cli {
namespace {

using Check = std::function<bool(std::uint64_t)>;

constexpr std::string_view add_source = R"(
kernel void VectorAdd(global const float* a, global const float* b, global float* c, int count) {
    const int i = get_global_id(0);
    if (i < count) c[i] = a[i] + b[i];
})";

Mat4 camera() {
    return Mat4::from_rows({0.8F, 0, 0.6F, 1, 0, 1, 0, 2, -0.6F, 0, 0.8F, -5, 0.6F, 0, -0.8F, 5});
}

bool is_sine(float got, float x) {
    const double exact = std::sin(static_cast<double>(x));
    return std::abs(got - exact) <= std::ldexp(4.0, std::max(std::ilogb(exact), -126) - 23);
}

bool is_transformed(float got, int row, float x, float y, float z) {
    const Mat4d m = camera();
    return std::abs(got - (m(row, 0) * x + m(row, 1) * y + m(row, 2) * z + m(row, 3))) <= 1e-5;
}

bool holds_for_all(std::uint64_t count, const Check& check, std::uint64_t step = 1) {
    for (std::uint64_t i = 0; i < count; i += step) {
        if (!check(i)) return false;
    }
    return check(count - 1);
}

std::vector<float> torus_vertices(int rings, int sides) {
    std::vector<float> xyz;
    for (int i = 0; i < rings * sides; ++i) {
        const int ring = i / sides;
        const double around = 2 * std::numbers::pi * ring / rings;
        const double across = 2 * std::numbers::pi * i / sides;
        const double radius = 2 + std::cos(across);
        for (const double value : {radius * std::cos(around), std::sin(across), radius * std::sin(around)}) {
            xyz.push_back(static_cast<float>(value));
        }
    }
    return xyz;
}

class Demo {
public:
    explicit Demo(Device device) : device_(std::move(device)) {}

    bool run() {
        fmt::print("{} ({})\n\n", device_.info().name, device_.info().platform);
        classic_sizes();
        fmt::print("\n{:<20}{:<30}{:>8}{:>9}\n", "large", "", "GB/s", "of copy");
        large_sizes();
        return right_;
    }

private:
    void report(std::string_view job, std::string_view result, bool right) {
        fmt::print("{:<20}{:<47}  {}\n", job, result, right ? "ok" : "WRONG");
        right_ = right_ && right;
    }

    void classic_sizes() {
        const Array<std::uint32_t> ids = iota<std::uint32_t>(device_, 512);
        const auto numbers = ids.map_read();
        report("512 numbers",
               fmt::format("{} {} {} ... {}", numbers[0], numbers[1], numbers[2], numbers[511]),
               holds_for_all(512, [&](auto i) { return numbers[i] == i; }));

        const auto y =
            matvec(2 * iota<float>(device_, {4, 4}), upload<float>(device_, {0, 3, 6, 9})).to_vector();
        report("4x4 product", fmt::format("{}", fmt::join(y, " ")), holds_for_all(4, [&](auto row) {
                   std::uint64_t sum = 0;
                   for (std::uint64_t i = 0; i < 4; ++i) sum += 2 * (4 * row + i) * 3 * i;
                   return y[row] == static_cast<float>(sum);
               }));

        Array<float> a(device_);
        Array<float> b(device_);
        for (int i = 0; i < 32; ++i) {
            a.push_back(static_cast<float>(i));
            b.push_back(static_cast<float>(i));
        }
        Array<float> c = zeros<float>(device_, a.size());
        device_.build(add_source).kernel("VectorAdd")(a.size(), a, b, c, a.size());
        const auto sums = c.to_vector();
        report("32 sums", fmt::format("{} {} {} ... {}", sums[0], sums[1], sums[2], sums[31]),
               holds_for_all(32, [&](auto i) { return sums[i] == static_cast<float>(2 * i); }));

        Array<float> data = iota<float>(device_, 10240);
        data = sin(data);
        const auto sines = data.to_vector();
        report("10,240 sines", fmt::format("{} {} {} ... {}", sines[0], sines[1], sines[2], sines.back()),
               holds_for_all(10240, [&](auto i) { return is_sine(sines[i], static_cast<float>(i)); }));

        const std::vector<float> xyz = torus_vertices(96, 32);
        std::vector<float> xyzw(xyz.size() / 3 * 4);
        transform_vertices(device_, camera(), xyz, xyzw);
        report("3,072 vertices",
               fmt::format("a torus, the first at ({:.3g})", fmt::join(xyzw.data(), &xyzw[4], ", ")),
               holds_for_all(xyzw.size(), [&](auto i) {
                   const float* v = &xyz[i / 4 * 3];
                   return is_transformed(xyzw[i], static_cast<int>(i % 4), v[0], v[1], v[2]);
               }));
    }

    /// The median of five batches, after a call that compiles.
    double seconds_for(const std::function<void()>& job) const {
        constexpr int batch = 4;
        job();
        device_.finish();
        std::vector<double> times;
        while (times.size() < 5) {
            const auto start = std::chrono::steady_clock::now();
            for (int i = 0; i < batch; ++i) job();
            device_.finish();
            times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
                            batch);
        }
        std::sort(times.begin(), times.end());
        return times[2];
    }

    /// Times a job that moves so many floats, and checks a sample of it. The first job is the yardstick.
    void measure(std::string_view name, const std::string& size, std::uint64_t floats,
                 const std::function<void()>& job, std::uint64_t results, const Check& check) {
        const double speed = 4e-9 * static_cast<double>(floats) / seconds_for(job);
        if (copy_speed_ == 0) copy_speed_ = speed;
        report(name, fmt::format("{:<30}{:>8.1f}{:>8.0f}%", size, speed, 100 * speed / copy_speed_),
               holds_for_all(results, check, results / 61 | 1));
    }

    /// How many sines take a quarter of a second. A software rasteriser would need minutes for the usual
    /// sizes.
    std::uint64_t affordable_items() const {
        constexpr std::uint64_t sample = 1 << 18;
        Array<float> items = iota<float>(device_, sample);
        return static_cast<std::uint64_t>(0.25 * sample / seconds_for([&] { items = sin(items); }));
    }

    void large_sizes() {
        // A square number of items, far past the caches, of which three arrays fit with ease.
        const DeviceInfo& info = device_.info();
        const std::uint64_t most =
            std::min({std::uint64_t{1} << (info.unified_memory ? 26 : 28), info.global_memory / 32,
                      info.max_allocation / 4, std::max<std::uint64_t>(affordable_items(), 1 << 16)});
        const std::uint64_t side = std::bit_floor(static_cast<std::uint64_t>(std::sqrt(most)));
        const std::uint64_t n = side * side;
        const std::string floats = fmt::format("2^{} floats", std::countr_zero(n));

        const Array<float> angles = iota<float>(device_, n) * (10240.0 / static_cast<double>(n));
        const Array<float> waves = sin(angles);
        auto result = Array<float>::uninitialized(device_, n);

        measure(
            "copy", floats, 2 * n, [&] { result.assign(waves); }, n,
            [&](auto i) { return result.at(i) == waves.at(i); });
        measure(
            "iota", floats, n, [&] { result = iota<float>(device_, n); }, n,
            [&](auto i) { return result.at(i) == static_cast<float>(i); });

        const View<const float> matrix = waves.reshape({side, side});
        const View<const float> x = waves.slice(0, side);
        const std::vector<float> host_x = x.to_vector();
        measure(
            "matvec", fmt::format("{0} x {0}", side), n + 2 * side,
            [&] { matvec(matrix, x, out(result.slice(0, side))); }, side,
            [&](auto row) {
                const std::vector<float> line = matrix.slice(row, row + 1).to_vector();
                double sum = 0;
                double size = 0;
                for (std::size_t i = 0; i < side; ++i) {
                    sum += static_cast<double>(line[i]) * host_x[i];
                    size += std::abs(line[i] * host_x[i]);
                }
                return std::abs(result.at(row) - sum) <= 1e-5 * size;
            });
        measure(
            "add", floats, 3 * n, [&] { result = angles + waves; }, n,
            [&](auto i) { return result.at(i) == angles.at(i) + waves.at(i); });
        measure(
            "sin", floats, 2 * n, [&] { result = sin(angles); }, n,
            [&](auto i) { return is_sine(result.at(i), angles.at(i)); });

        const View<const float> xyz = waves.slice(0, n / 4 * 3);
        measure(
            "vertex transform", fmt::format("2^{} vertices", std::countr_zero(n / 4)), n / 4 * 7,
            [&] { transform_vertices(camera(), xyz, out(result)); }, n,
            [&](auto i) {
                const std::vector<float> v = xyz.slice(i / 4 * 3, i / 4 * 3 + 3).to_vector();
                return is_transformed(result.at(i), static_cast<int>(i % 4), v[0], v[1], v[2]);
            });
    }

    Device device_;
    double copy_speed_ = 0;
    bool right_ = true;
};

}  // namespace

bool run_demo(const Device& device) { return Demo(device).run(); }

}  // namespace clave::cli
