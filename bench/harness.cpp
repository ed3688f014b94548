#include "harness.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <stdexcept>
#include <thread>

namespace bench {
namespace {

/// Keeps each contender's median, in seconds.
class Medians : public benchmark::BenchmarkReporter {
public:
    bool ReportContext(const Context& /*context*/) override { return true; }
    void ReportRuns(const std::vector<Run>& runs) override {
        for (const Run& run : runs) {
            if (run.aggregate_name == "median")
                seconds[run.run_name.function_name] = run.GetAdjustedRealTime();
        }
    }

    std::map<std::string, double> seconds;
};

std::string figure(const Job& job, double seconds) {
    if (const double rate = job.bytes / seconds / job.unit.size; rate != 0)
        return fmt::format("{:.{}f}", rate, rate < 100 ? 1 : 0);
    if (seconds < 1e-4) return fmt::format("{:.2f} us", seconds * 1e6);
    return seconds < 0.1 ? fmt::format("{:.2f} ms", seconds * 1e3) : fmt::format("{:.2f} s", seconds);
}

std::string table_row(const Job& job, const std::map<std::string, double>& seconds) {
    const double own = seconds.at(job.contenders.front().name);
    std::vector<std::string> peers;
    double best = INFINITY;
    for (const Contender& peer : std::span(job.contenders).subspan(1)) {
        peers.push_back(fmt::format("{} {}", peer.name, figure(job, seconds.at(peer.name))));
        if (peer.name.starts_with(job.target.peer)) best = std::min(best, seconds.at(peer.name));
    }
    const bool speed = job.bytes != 0 || job.as_speedup;
    const double ratio = speed ? best / own : own / best;
    const bool met = speed ? ratio >= job.target.ratio : ratio <= job.target.ratio;
    return fmt::format(
        "| {}{} | {} | {} | {} {} x {} | {} |", job.name, job.bytes != 0 ? ", " + job.unit.name : "",
        figure(job, own), fmt::join(peers, "; "), speed ? ">=" : "<=", job.target.ratio, job.target.peer,
        std::isinf(best) ? "no peer" : fmt::format("{:.3f}, {}", ratio, met ? "met" : "short"));
}

}  // namespace

std::function<double(int)> timed(std::function<void()> call, std::function<void()> finish) {
    return [call = std::move(call), finish = std::move(finish)](int calls) {
        call();
        finish();
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < calls; ++i) call();
        finish();
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
    };
}

std::function<double(int)> timed_afresh(std::function<void()> restore, std::function<void()> call,
                                        std::function<void()> finish) {
    return [restore = std::move(restore), call = std::move(call), finish = std::move(finish)](int calls) {
        std::chrono::duration<double> total{};
        for (int i = 0; i < calls; ++i) {
            restore();
            finish();
            const auto start = std::chrono::steady_clock::now();
            call();
            finish();
            total += std::chrono::steady_clock::now() - start;
        }
        return total.count() / calls;
    };
}

void check_output(const Job& job, const Contender& contender) {
    if (job.is_right) {
        contender.time(1);
        if (job.is_right(contender.read)) return;
        throw std::runtime_error(fmt::format("{}: {} gives a wrong result", job.name, contender.name));
    }
    if (!contender.output) return;
    contender.time(1);
    const std::vector<float> output = contender.output();
    const auto check = [&](std::size_t i) {
        const Expected expected = job.expected(i);
        if (std::abs(output.at(i) - expected.value) <= expected.tolerance) return;
        throw std::runtime_error(fmt::format("{}: {} gives {} at {}, not {}", job.name, contender.name,
                                             output[i], i, expected.value));
    };
    for (std::size_t i = 0; i < output.size(); i += output.size() / 4001 | 1) check(i);
    check(output.size() - 1);
}

std::map<std::string, double> measure(const Job& job) {
    for (const Contender& contender : job.contenders) {
        check_output(job, contender);
        const auto repetition = [&](benchmark::State& state) {
            // OpenMP's and OpenBLAS's threads spin for a while after their work, on the cores that the next
            // contender needs.
            if (job.cooling) std::this_thread::sleep_for(std::chrono::milliseconds(150));
            while (state.KeepRunning()) state.SetIterationTime(contender.time(job.calls));
        };
        benchmark::RegisterBenchmark(contender.name.c_str(), repetition)
            ->UseManualTime()
            ->Iterations(1)
            ->Repetitions(job.repetitions)
            ->Unit(benchmark::kSecond);
    }
    Medians medians;
    benchmark::RunSpecifiedBenchmarks(&medians);
    benchmark::ClearRegisteredBenchmarks();
    fmt::print(stderr, "done: {}\n", job.name);
    return medians.seconds;
}

void Suite::run(const Job& job) { rows_.push_back(table_row(job, measure(job))); }

void Suite::print_table() const {
    if (!rows_.empty()) {
        fmt::print("| job | Clave | peers | target | ratio |\n|---|---|---|---|---|\n{}\n",
                   fmt::join(rows_, "\n"));
    }
    for (const std::string& table : tables_) fmt::print("\n{}", table);
}

}  // namespace bench
