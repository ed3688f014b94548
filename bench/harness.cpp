#include "harness.hpp"

#include "measure/stopwatch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <random>
#include <stdexcept>
#include <thread>

namespace bench {
namespace {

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

std::function<double(int)> timed(std::function<void()> call, std::function<void()> finish,
                                 std::function<void()> reset) {
    clave::detail::Stopwatch watch{std::move(call), std::move(finish), std::move(reset)};
    return [watch = std::move(watch)](int calls) mutable {
        watch.calls = calls;
        return watch.warm_seconds();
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
    std::vector<const Contender*> turns;
    for (const Contender& contender : job.contenders) {
        check_output(job, contender);
        turns.insert(turns.end(), job.repetitions, &contender);
    }
    // A random order spreads a machine's drift over all contenders alike.
    std::shuffle(turns.begin(), turns.end(), std::mt19937(std::random_device()()));
    std::map<std::string, std::vector<double>> times;
    for (const Contender* contender : turns) {
        // OpenMP's and OpenBLAS's threads spin for a while after their work, on the cores that the next
        // contender needs.
        if (job.cooling) std::this_thread::sleep_for(std::chrono::milliseconds(150));
        times[contender->name].push_back(contender->time(job.calls));
    }
    std::map<std::string, double> medians;
    for (const auto& [name, seconds] : times) medians[name] = clave::detail::median_of(seconds);
    fmt::print(stderr, "done: {}\n", job.name);
    return medians;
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
