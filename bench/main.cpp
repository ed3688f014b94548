// clave_bench [JOB ...] : times Clave beside its peers on the device that
// CLAVE_DEVICE names, and prints the table of ratios.

#include "jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <string_view>

namespace {

using bench::Jobs;

using Run = void (*)(const Jobs&, bench::Suite&);

struct NamedJob {
    std::string_view name;
    Run run;
};

template <bench::Job (Jobs::*Make)() const>
void one(const Jobs& jobs, bench::Suite& suite) {
    suite.run((jobs.*Make)());
}

template <void (Jobs::*Each)(bench::Suite&) const>
void several(const Jobs& jobs, bench::Suite& suite) {
    (jobs.*Each)(suite);
}

constexpr NamedJob all_jobs[] = {{"iota", one<&Jobs::iota>},
                                 {"add", one<&Jobs::add>},
                                 {"sin", one<&Jobs::sin>},
                                 {"cos", one<&Jobs::cos>},
                                 {"exp", one<&Jobs::exp>},
                                 {"log", one<&Jobs::log>},
                                 {"tanh", one<&Jobs::tanh>},
                                 {"pow", one<&Jobs::pow>},
                                 {"sum", one<&Jobs::sum>},
                                 {"fused", one<&Jobs::fused>},
                                 {"axes", several<&Jobs::axes>},
                                 {"layouts", several<&Jobs::layouts>},
                                 {"vertices", one<&Jobs::vertices>},
                                 {"transfers", several<&Jobs::transfers>},
                                 {"frames", several<&Jobs::frames>},
                                 {"matvec", one<&Jobs::matvec>},
                                 {"matvec_shapes", several<&Jobs::matvec_shapes>},
                                 {"scan", one<&Jobs::scan>},
                                 {"compress", one<&Jobs::compress>},
                                 {"sort", several<&Jobs::sorts>},
                                 {"histogram", several<&Jobs::histograms>},
                                 {"sparse", several<&Jobs::sparse>},
                                 {"sizes", several<&Jobs::sizes>},
                                 {"memory", several<&Jobs::memory>},
                                 {"growth", several<&Jobs::growth>},
                                 {"graphs", several<&Jobs::graphs>},
                                 {"matmul", several<&Jobs::matmul>},
                                 {"launch", one<&Jobs::launch>},
                                 {"small_add", one<&Jobs::small_add>},
                                 {"push_back", one<&Jobs::push_back>},
                                 {"compile", one<&Jobs::compile>},
                                 {"start", one<&Jobs::start>}};

const NamedJob& find_job(std::string_view name) {
    std::string names;
    for (const NamedJob& job : all_jobs) {
        if (job.name == name) return job;
        names += fmt::format(" {}", job.name);
    }
    throw std::runtime_error(fmt::format("there is no job '{}'; there are:{}", name, names));
}

void run(int argc, char** argv) {
    std::vector<NamedJob> chosen(static_cast<std::size_t>(argc - 1));
    std::transform(argv + 1, argv + argc, chosen.begin(), find_job);
    if (chosen.empty()) chosen.assign(std::begin(all_jobs), std::end(all_jobs));

    const clave::Device device = clave::Device::best();
    const Jobs jobs(device);
    bench::Suite suite;
    fmt::print("{} ({}, driver {})\n\n", device.info().name, device.info().platform,
               device.info().driver_version);
    try {
        for (const NamedJob& job : chosen) job.run(jobs, suite);
    } catch (...) {
        suite.print_table();  // what was measured before the fault
        throw;
    }
    suite.print_table();
}

}  // namespace

int main(int argc, char** argv) {
    try {
        run(argc, argv);
    } catch (const std::exception& error) {
        static_cast<void>(std::fprintf(stderr, "clave_bench: %s\n", error.what()));
        return 1;
    }
}
