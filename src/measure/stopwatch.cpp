#include "core/fail.hpp"
#include "measure/workload.hpp"

#include <algorithm>
#include <chrono>

namespace clave::detail {

void run_checked(std::string_view name, const Job& job) {
    if (job.reset) job.reset();
    job.run();
    if (job.is_right(job.output.map_read().data())) return;
    fail<DeviceError>("{} of {} gives a wrong result on {}; 'clave doctor' may say why", name, job.size,
                      job.output.device().info().name);
}

Stopwatch::Stopwatch(Device device, const Job& job, double batch_seconds)
    : device_(std::move(device)), job_(job) {
    while (runs_ < 4096 && batch(runs_) < batch_seconds) runs_ *= 4;
}

double Stopwatch::seconds() const { return batch(runs_) / static_cast<double>(runs_); }

double Stopwatch::batch(std::uint64_t runs) const {
    std::chrono::duration<double> total{};
    const std::uint64_t together = job_.reset ? 1 : runs;
    for (std::uint64_t done = 0; done < runs; done += together) {
        if (job_.reset) job_.reset();
        device_.finish();
        const auto start = std::chrono::steady_clock::now();
        for (std::uint64_t i = 0; i < together; ++i) job_.run();
        device_.finish();
        total += std::chrono::steady_clock::now() - start;
    }
    return total.count();
}

double median_of(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

}  // namespace clave::detail
