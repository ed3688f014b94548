// Scans, selections, sorts and histograms: their speed, their speed at each size, and their memory.

#include "contenders.hpp"
#include "jobs.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace bench {
namespace {

struct Row {
    const char* name;
    Algorithm algorithm;
    Data data = Data::random;
};

constexpr Row common_rows[] = {{"scan", Algorithm::scan},
                               {"compress", Algorithm::compress},
                               {"unique_consecutive", Algorithm::unique_consecutive},
                               {"reduce_by_key", Algorithm::reduce_by_key},
                               {"gather", Algorithm::gather},
                               {"scatter", Algorithm::scatter},
                               {"sort", Algorithm::sort}};

constexpr Row other_sorts[] = {{"sort of 64-bit keys", Algorithm::sort_wide},
                               {"sort of key-value pairs", Algorithm::sort_pairs},
                               {"sort with a comparison", Algorithm::merge_sort}};

constexpr Row other_data[] = {{"sort of sorted keys", Algorithm::sort, Data::sorted},
                              {"sort of equal keys", Algorithm::sort, Data::constant},
                              {"sort of skewed keys", Algorithm::sort, Data::skewed}};

constexpr std::size_t keys_on_cpu = 1 << 22;

}  // namespace

Job Jobs::beside_boost(std::string name, const Problem& problem) const {
    Job job{std::move(name), 0, 1, {"Boost.Compute", 1.0}, {}};
    job.repetitions = 5;
    job.is_right = problem.is_solved;
    enter(job, solve_with_clave(device_, problem));
    enter(job, boost_compute::solve(cl_, problem));
    return job;
}

Job Jobs::beside_all(std::string name, const Problem& problem, std::size_t words, Target on_gpu,
                     Target on_cpu) const {
    Job job = large(std::move(name), words, std::move(on_gpu), std::move(on_cpu));
    job.calls = on_cpu_ ? 3 : 10;
    job.repetitions = 5;
    job.is_right = problem.is_solved;
    job.contenders = beside_boost({}, problem).contenders;
    if (on_cpu_) enter(job, native::solve(problem));
    if (on_nvidia_) enter(job, cuda::cub_solve(problem));
    return job;
}

Job Jobs::scan() const {
    return beside_all("scan", problems_.make(Algorithm::scan, count_), 2 * count_, {"CUB", 0.9},
                      {"Boost.Compute", 1.5});
}

Job Jobs::compress() const {
    return beside_all("compress, half kept", problems_.make(Algorithm::compress, count_), count_ + count_ / 2,
                      {"CUB", 0.85}, {"Boost.Compute", 6.0});
}

void Jobs::sorts(Suite& suite) const {
    const auto run = [&](const Row& row, const Target& on_gpu, const Target& on_cpu) {
        // Boost.Compute's merge sort of the full size would take most of this job's time.
        const std::size_t on_device = row.algorithm == Algorithm::merge_sort ? count_ / 4 : count_;
        const std::size_t count = on_cpu_ ? keys_on_cpu : on_device;
        Job job = beside_all(row.name, problems_.make(row.algorithm, count, row.data), 0, on_gpu, on_cpu);
        job.bytes = static_cast<double>(count);
        job.unit = on_cpu_ ? Unit{"Mkey/s", 1e6} : Unit{"Gkey/s", 1e9};
        job.calls = 1;
        suite.run(job);
    };
    const Target boost{"Boost.Compute", 1.0};
    run({"sort", Algorithm::sort}, {"CUB", 0.75}, {"std::sort", 10.0});
    for (const Row& row : other_data) run(row, boost, boost);
    for (const Row& row : other_sorts) run(row, boost, boost);
}

void Jobs::histograms(Suite& suite) const {
    for (const Data data : {Data::random, Data::constant}) {
        suite.run(beside_all(data == Data::random ? "histogram" : "histogram, all in one bin",
                             problems_.make(Algorithm::histogram, count_, data), count_, {"CUB", 0.8},
                             {"native", 1.0}));
    }
}

void Jobs::sizes(Suite& suite) const {
    std::vector<int> powers;
    std::string table = "| Clave's speed over Boost.Compute's |";
    std::string rule = "|---|";
    for (int power = 10; std::size_t{1} << power <= count_; power += 3) {
        powers.push_back(power);
        table += fmt::format(" 2^{} |", power);
        rule += "---|";
    }
    table += " target >= 1 |\n" + rule + "---|\n";
    for (const Row& row : common_rows) {
        table += fmt::format("| {} |", row.name);
        bool met = true;
        for (const int power : powers) {
            const std::size_t count = std::size_t{1} << power;
            if (on_cpu_ && row.algorithm == Algorithm::sort && count > keys_on_cpu) {
                table += " |";
                continue;
            }
            Job job = beside_boost(fmt::format("{} of 2^{}", row.name, power),
                                   problems_.make(row.algorithm, count));
            job.calls = static_cast<int>(std::clamp<std::size_t>(count_ / 64 / count, 1, 20));
            const auto seconds = measure(job);
            const double ratio = seconds.at("Boost.Compute") / seconds.at("Clave");
            table += fmt::format(" {:.2f} |", ratio);
            met = met && ratio >= 1;
        }
        table += met ? " met |\n" : " short |\n";
    }
    suite.add_table(table);
}

void Jobs::memory(Suite& suite) const {
    const std::size_t count = count_ / 16;
    std::string table = fmt::format(
        "| extra device memory for {} items | bytes | of the inputs | target |\n|---|---|---|---|\n", count);
    const auto add_row = [&](const Row& row) {
        const Problem problem = problems_.make(row.algorithm, count);
        Job job{row.name, 0, 1, {}, {}};
        job.is_right = problem.is_solved;
        const Contender clave = solve_with_clave(device_, problem);
        device_.trim_memory();
        const std::uint64_t before = device_.memory_use().in_use;
        check_output(job, clave);
        // The pool still holds whatever the call freed, so this is at least its peak.
        const clave::MemoryUse after = device_.memory_use();
        const std::uint64_t extra = after.in_use + after.cached - before;

        double inputs = 0;
        for (const auto input : problem.inputs) inputs += static_cast<double>(input.size());
        const double percent = 100 * static_cast<double>(extra) / inputs;
        const double limit = problem.is_sort() ? 115 : 2;
        table += fmt::format("| {} | {} | {:.3f}% | <= {}%, {} |\n", row.name, extra, percent, limit,
                             percent <= limit ? "met" : "short");
    };
    add_row({"histogram", Algorithm::histogram});
    for (const Row& row : common_rows) add_row(row);
    for (const Row& row : other_sorts) add_row(row);
    suite.add_table(table);
}

}  // namespace bench
