#include "jobs.hpp"

#include "contenders.hpp"
#include "process.hpp"

#include <clave/clave.hpp>

#include <fmt/core.h>

#include <bit>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <random>
#include <stdexcept>

namespace bench {
namespace {

constexpr std::size_t vertex_count = 1 << 26;

std::vector<float> random_floats(std::size_t count, float low, float high, unsigned seed) {
    std::vector<float> values(count);
    constexpr std::size_t block = 1 << 20;
#pragma omp parallel for
    for (std::size_t first = 0; first < count; first += block) {
        std::mt19937 engine(seed + first);
        for (std::size_t i = first; i < first + block; ++i) {
            values[i] = low + (high - low) * 0x1p-24F * static_cast<float>(engine() >> 8);
        }
    }
    return values;
}

Contender clave_add(const clave::Device& device, Floats first, Floats second) {
    return with_clave(
        device, first.size(), [](auto& c, auto& a, auto& b) { c = a + b; }, first, second);
}

Contender compiler(std::string name, const std::string& file) {
    const auto time = [file](int /*calls*/) {
        const auto start = std::chrono::steady_clock::now();
        if (!Process({"g++", "-std=c++20", "-O2", "-Iinclude", "-c", file, "-o", "/dev/null"}).wait()) {
            throw std::runtime_error("cannot compile " + file + "; run this from the project's root");
        }
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    return {std::move(name), time};
}

/// A new process that builds and runs one kernel. A cold one has source that nothing has seen.
Contender starter(std::string name, const char* mode, bool cold) {
    const auto time = [mode, cold](int /*calls*/) {
        const auto program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("bench_start");
        Process child({program, mode, std::to_string(cold ? std::random_device()() : 0)});
        const std::string seconds = child.read_line();
        if (!child.wait()) throw std::runtime_error("bench_start failed");
        return std::stod(seconds);
    };
    time(1);
    return {std::move(name), time};
}

}  // namespace

Jobs::Jobs(clave::Device device)
    : device_(std::move(device)),
      cl_(open_opencl(device_.info())),
      on_cpu_(device_.info().kind == clave::DeviceKind::cpu),
      on_nvidia_(device_.info().vendor.starts_with("NVIDIA")),
      count_(on_cpu_ ? 1 << 26 : 1 << 28),
      angles_(random_floats(count_, 0, 10240, 1)),
      units_(random_floats(std::max(count_ + count_ / 4, 7 * vertex_count / 2), -1, 1, 2)) {}

Job Jobs::large(std::string name, std::size_t floats, Target on_gpu, Target on_cpu) const {
    return {std::move(name),
            4.0 * static_cast<double>(floats),
            on_cpu_ ? 3 : 20,
            std::move(on_cpu_ ? on_cpu : on_gpu),
            {},
            {},
            on_cpu_};
}

Job Jobs::small(std::string name, Target target) const {
    Job job{std::move(name), 0, 5000, std::move(target),
            [this](std::size_t i) { return Expected{angles_[i] + units_[i]}; }};
    job.repetitions = 201;  // a launch's time depends on how the driver's threads happen to be scheduled
    return job;
}

Job Jobs::iota() const {
    Job job = large("iota", count_, {"Boost.Compute", 1.0}, {"native", 1.0});
    job.expected = [](std::size_t i) { return Expected{static_cast<float>(i)}; };
    enter(job, with_clave(device_, count_, [this](auto& out) { out = clave::iota<float>(device_, count_); }));
    enter(job, tutorial::iota(cl_, count_));
    enter(job, boost_compute::iota(cl_, count_));
    if (on_cpu_) enter(job, native::iota(count_));
    return job;
}

Job Jobs::add() const {
    Job job = large("add", 3 * count_, {"PyTorch", 0.99}, {"native", 1.1});
    job.expected = [this](std::size_t i) { return Expected{angles_[i] + units_[i]}; };
    enter(job, clave_add(device_, angles(count_), units(count_)));
    enter(job, tutorial::add(cl_, angles(count_), units(count_)));
    enter(job, boost_compute::add(cl_, angles(count_), units(count_)));
    if (on_cpu_) enter(job, native::add(angles(count_), units(count_)));
    if (on_nvidia_) enter(job, cuda::pytorch("add", count_));
    return job;
}

Job Jobs::sin() const {
    Job job = large("sin", 2 * count_, {"PyTorch", 0.99}, {"native", 3.0});
    job.expected = [this](std::size_t i) {
        const double exact = std::sin(static_cast<double>(angles_[i]));
        return Expected{exact, 0x1p-21 * std::abs(exact)};
    };
    enter(job, with_clave(
                   device_, count_, [](auto& out, auto& a) { out = clave::sin(a); }, angles(count_)));
    enter(job, tutorial::sin(cl_, angles(count_)));
    enter(job, boost_compute::sin(cl_, angles(count_)));
    if (on_cpu_) enter(job, native::sin(angles(count_)));
    if (on_nvidia_) enter(job, cuda::pytorch("sin", count_));
    return job;
}

Job Jobs::vertices() const {
    Job job = large("vertex transform", 7 * vertex_count, {"copy", 0.97}, {"native", 0.95});
    const Floats xyz = units(3 * vertex_count);
    const auto m = clave::Mat4::from_rows(units(16));
    job.expected = [=](std::size_t i) { return transformed(m, xyz, i); };
    const auto call = [m](auto& result, auto& in) { clave::transform_vertices(m, in, clave::out(result)); };
    enter(job, with_clave(device_, {vertex_count, 4}, call, xyz));
    enter(job, tutorial::vertices(cl_, m, xyz));
    if (on_cpu_) enter(job, native::vertices(m, xyz));
    if (!on_cpu_) enter(job, tutorial::copy(cl_, units(7 * vertex_count / 2)));
    if (on_nvidia_) enter(job, cuda::copy(units(7 * vertex_count / 2)));
    return job;
}

Job Jobs::matvec() const {
    const std::size_t side = std::size_t{1} << (std::countr_zero(count_) / 2);
    Job job = large("matvec", count_ + 2 * side, {"cuBLAS", 1.02}, {"OpenBLAS", 0.85});
    const Floats matrix = units(count_);
    const Floats x = matrix.last(side);
    job.expected = [=](std::size_t row) {
        Expected expected;
        for (std::size_t i = 0; i < side; ++i) {
            const double term = static_cast<double>(matrix[row * side + i]) * x[i];
            expected.value += term;
            expected.tolerance += 1e-5 * std::abs(term);
        }
        return expected;
    };
    const auto call = [side](auto& y, auto& a, auto& v) {
        clave::matvec(a.reshape({side, side}), v, clave::out(y));
    };
    enter(job, with_clave(device_, side, call, matrix, x));
    enter(job, tutorial::matvec(cl_, matrix, x));
    enter(job, clblast_matvec(cl_, matrix, x));
    if (on_cpu_) enter(job, native::openblas_matvec(matrix, x));
    if (on_nvidia_) enter(job, cuda::cublas_matvec(matrix, x));
    return job;
}

Job Jobs::launch() const {
    Job job = small("checked launch", {"tutorial", 1.15});
    const auto call = [add = device_.build(vector_add_source).kernel("VectorAdd")](
                          auto& c, auto& a, auto& b) { add(a.size(), a, b, c, a.size()); };
    enter(job, with_clave(device_, 32, call, angles(32), units(32)));
    enter(job, tutorial::launch(cl_, angles(32), units(32)));
    enter(job, tutorial::add(cl_, angles(32), units(32)));
    job.contenders.back().name = "enqueue alone";
    return job;
}

Job Jobs::small_add() const {
    Job job = small("c = a + b on 32 items", {"tutorial", 1.5});
    enter(job, clave_add(device_, angles(32), units(32)));
    enter(job, tutorial::launch(cl_, angles(32), units(32)));
    enter(job, boost_compute::add(cl_, angles(32), units(32)));
    return job;
}

Job Jobs::push_back() const {
    const Floats items = units(1000000);
    Job job{"a million push_back, then one use", 0, 10, {"std::vector", 3.0}, [items](std::size_t i) {
                return Expected{items[i]};
            }};
    const auto use = [](Array<float>& array) { array.at(0); };
    enter(job, with_clave(device_, 0, [=, this](auto& array) {
              array = Array<float>(device_);
              for (const float item : items) array.push_back(item);
              use(array);
          }));
    enter(job, with_clave(device_, 0, [=, this](auto& array) {
              std::vector<float> host;
              for (const float item : items)
                  host.push_back(item);  // NOLINT(performance-inefficient-vector-operation)
              array = clave::upload(device_, host);
              use(array);
          }));
    job.contenders.back().name = "std::vector and one upload";
    return job;
}

Job Jobs::compile() const {
    Job job{"compiling the vector-add example", 0, 1, {"OpenCL-CLHPP", 1.0}, {}};
    enter(job, compiler("Clave", "examples/vector_add.cpp"));
    enter(job, compiler("OpenCL-CLHPP", "bench/compile/clhpp_vector_add.cpp"));
    return job;
}

Job Jobs::start() const {
    // Intel's runtime has no cache of its own.
    const bool on_intel = device_.info().platform.starts_with("Intel");
    Job job{"warm start", 0, 1, on_intel ? Target{"cold build", 0.1} : Target{"driver's cache", 1.0}, {}};
    enter(job, starter("Clave", "clave", false));
    enter(job, starter("driver's cache", "raw", false));
    enter(job, starter("cold build", "raw", true));
    enter(job, starter("Clave, cold", "clave", true));
    return job;
}

}  // namespace bench
