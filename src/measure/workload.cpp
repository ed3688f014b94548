#include "measure/workload.hpp"

#include "core/fail.hpp"

#include <algorithm>

namespace clave::detail {

std::uint64_t items_that_fit(const DeviceInfo& info, std::uint64_t wanted) {
    return std::bit_floor(std::min({wanted, info.global_memory / 64, info.max_allocation / 4}));
}

void run_checked(std::string_view name, const Job& job) {
    if (job.reset) job.reset();
    job.run();
    if (job.is_right(job.output.map_read().data())) return;
    fail<DeviceError>("{} of {} gives a wrong result on {}; 'clave doctor' may say why", name, job.size,
                      job.output.device().info().name);
}

Stopwatch stopwatch_for(const Job& job, double batch_seconds) {
    Stopwatch watch{job.run, [device = job.output.device()] { device.finish(); }, job.reset};
    watch.fit_batch(batch_seconds);
    return watch;
}

}  // namespace clave::detail
