#include <clave/clave.hpp>

#include "array/storage.hpp"
#include "core/embedded.hpp"
#include "core/fail.hpp"
#include "core/message.hpp"
#include "core/meter.hpp"
#include "measure/workload.hpp"
#include "runtime/compiler.hpp"
#include "tuning/family.hpp"
#include "types/types.hpp"

#include <algorithm>
#include <numeric>

namespace clave {
namespace detail {
namespace {

constexpr std::uint64_t least_bench_items = 4096;

class Bench {
public:
    Bench(Device device, std::uint64_t items, bool is_default, Observer* observer)
        : device_(std::move(device)),
          items_(items),
          shrinks_(is_default && device_.info().kind == DeviceKind::cpu),
          meter_{observer, "measuring", 8} {
        for (const Family* family : families()) meter_.total += family->workloads.size();
    }

    std::vector<Measurement> run() {
        measure_copy();
        measure_arithmetic();
        HostArray<std::uint32_t> pinned(device_, std::min<std::uint64_t>(items_, 1 << 26));
        measure_transfers(pinned, "pinned", false);
        measure_launches();
        for (const Family* family : families(&Family::place_in_bench)) {
            for (const Workload& load : family->workloads) {
                const Job job = load.make(device_, items_ / (shrinks_ ? load.shrink : 1));
                add(load.name, job.size, rate(load.name, job), load.is_arithmetic ? "GFLOP/s" : "GB/s",
                    load.is_arithmetic ? "arithmetic" : "copy");
            }
        }
        std::vector<std::uint32_t> ordinary(pinned.size());
        measure_transfers(ordinary, "ordinary", true);
        return std::move(rows_);
    }

private:
    double seconds(std::string_view name, const Job& job) const {
        run_checked(name, job);
        const Stopwatch watch = stopwatch_for(job, items_ < size_class_starts[0] ? 0.001 : 0.01);
        std::vector<double> times(7);
        for (double& time : times) time = watch.seconds();
        return median_of(times);
    }
    double rate(std::string_view name, const Job& job) const {
        return 1e-9 * job.amount / seconds(name, job);
    }

    void add(std::string_view name, const std::string& size, double value, const char* unit,
             const std::string& limit = "") {
        const auto bound = std::find_if(rows_.begin(), rows_.end(),
                                        [&](const Measurement& row) { return row.name == limit; });
        rows_.push_back(
            {std::string(name), size, value, unit, limit, bound == rows_.end() ? 0 : value / bound->value});
        meter_.report(rows_.size());
    }

    static std::function<bool(const void*)> counts_up_to(std::uint64_t count) {
        return [count](const void* output) {
            const auto* items = static_cast<const std::uint32_t*>(output);
            return std::all_of(items, items + count, [items](const std::uint32_t& item) {
                return item == static_cast<std::uint64_t>(&item - items);
            });
        };
    }

    /// The faster of the driver's copy and a kernel's.
    void measure_copy() {
        const Array<std::uint32_t> from = iota<std::uint32_t>(device_, items_);
        Array<std::uint32_t> to = zeros<std::uint32_t>(device_, items_);
        Job job{size_text(4 * items_), 8 * static_cast<double>(items_), to, [&] { to.assign(from); },
                counts_up_to(items_)};
        const double by_kernel = rate("a copy", job);
        to.assign(0U);
        job.run = [&] {
            context_of(device_, "bench")
                .queue()
                .copy(storage_of(from, "bench").buffer("bench", Use::read), byte_range(from),
                      storage_of(to, "bench").buffer("bench", Use::write), 0);
        };
        add("copy", job.size, std::max(by_kernel, rate("the driver's copy", job)), "GB/s");
    }

    /// The best of the widths that a device's registers may have.
    void measure_arithmetic() {
        constexpr int rounds = 4096;
        const bool is_cpu = device_.info().kind == DeviceKind::cpu;
        const std::uint64_t count = device_.info().compute_units * std::uint64_t{is_cpu ? 256U : 16384U};
        double best = 0;
        for (const int lanes : is_cpu ? std::vector{4, 8, 16} : std::vector{1}) {
            const Kernel kernel = device_
                                      .build(no_warnings + std::string(embedded("measure/arithmetic.cl")),
                                             {.defines = {{"REAL", opencl_name(ScalarType::float32, lanes)}}})
                                      .kernel("arithmetic");
            Array<float> sums = zeros<float>(device_, count * lanes);
            const auto is_right = [&](const void* output) {
                const auto* got = static_cast<const float*>(output);
                return std::all_of(got, got + sums.size(),
                                   [](float total) { return std::abs(total - 24) < 1e-4; });
            };
            const Range range = is_cpu ? Range(count).local(1) : Range(count);
            const Job job{"float32", 2.0 * 12 * rounds * static_cast<double>(sums.size()), sums,
                          [&] { kernel(range, sums, 0.5F, 1.0F, rounds); }, is_right};
            best = std::max(best, rate("arithmetic", job));
        }
        add("arithmetic", "float32", best, "GFLOP/s");
    }

    void measure_transfers(std::span<std::uint32_t> host, std::string_view memory, bool is_bounded) {
        std::iota(host.begin(), host.end(), 0U);
        Array<std::uint32_t> array = zeros<std::uint32_t>(device_, host.size());
        Job job{size_text(host.size_bytes()), static_cast<double>(host.size_bytes()), array,
                [&] { array.copy_from(host); }, counts_up_to(host.size())};
        const auto measure = [&](std::string_view way) {
            add(fmt::format("{}, {}", way, memory), job.size, rate(way, job), "GB/s",
                is_bounded ? fmt::format("{}, pinned", way) : "");
        };
        measure("upload");
        std::fill(host.begin(), host.end(), 0U);
        job.run = [&] { array.copy_to(host); };
        job.is_right = [&](const void* /*output*/) { return counts_up_to(host.size())(host.data()); };
        measure("download");
    }

    void measure_launches() {
        const Kernel kernel =
            device_.build("kernel void number(global uint* a) { a[get_global_id(0)] = get_global_id(0); }")
                .kernel("number");
        Array<std::uint32_t> array = zeros<std::uint32_t>(device_, 4);
        Job job{"4 work-items", 0, array, [&] { kernel(Range(4).local(4), array); }, counts_up_to(4)};
        add("launch, queued", job.size, 1e6 * seconds("a launch", job), "us");
        job.reset = [] {};
        add("launch and wait", job.size, 1e6 * seconds("a launch", job), "us");
    }

    Device device_;
    std::uint64_t items_;
    bool shrinks_;
    Meter meter_;
    std::vector<Measurement> rows_;
};

}  // namespace
}  // namespace detail

std::vector<Measurement> bench(const Device& device, const BenchOptions& options) {
    const DeviceInfo& info = device.info();
    const std::uint64_t most = detail::items_that_fit(info, std::uint64_t{1} << 31);
    if (options.items != 0 && (options.items < detail::least_bench_items || options.items > most)) {
        detail::fail("bench: {} takes from {} to {} items, not {}", info.name, detail::least_bench_items,
                     most, options.items);
    }
    const std::uint64_t usual = std::min<std::uint64_t>(most, info.unified_memory ? 1 << 26 : 1 << 28);
    return detail::Bench(device, options.items != 0 ? options.items : usual, options.items == 0,
                         options.observer)
        .run();
}

}  // namespace clave
