#include "measure/search.hpp"

#include <clave/logic.hpp>
#include <clave/reduce.hpp>

#include <algorithm>
#include <cmath>

namespace clave::detail {
namespace {

/// Below this, a gain is within the noise of a quiet machine.
constexpr double least_gain = 1.03;
constexpr int final_rounds = 15;

/// Both ends of a class, one of them awkward, so that a winner serves all of it and its edges are checked.
std::array<std::uint64_t, 2> sizes_in(std::size_t size_class, const DeviceInfo& info, std::uint64_t shrink) {
    // A search holds up to four workloads at once, each at two sizes and with a copy of its output.
    const std::uint64_t largest = std::min<std::uint64_t>(items_that_fit(info, UINT64_MAX) / 4,
                                                          info.unified_memory ? (1 << 25) / shrink : 1 << 27);
    const auto [medium, large] = size_class_starts;
    if (size_class == 0)
        return {std::min<std::uint64_t>(1 << 13, largest), std::min(medium - medium / 16 + 1, largest)};
    if (size_class == 1) return {std::min(medium, largest), std::min(large - large / 16 + 1, largest)};
    return {std::min(large + large / 16 + 1, largest), largest};
}

}  // namespace

Search::Heat::Heat(std::string_view name, Job made)
    : job(std::move(made)),
      expected((run_checked(name, job), job.output.clone())),
      watch(stopwatch_for(job, 0.001)) {}

Search::Search(const Device& device, const Family& family, std::size_t size_class,
               std::function<bool()> may_go_on)
    : context_(context_of(device, "tune")),
      family_(family),
      defaults_(family.shipped_values(device.info(), context_.tuning().gpu_shape, size_class)),
      may_go_on_(std::move(may_go_on)) {
    const TuningTrial trial(family, tuned_with({}));
    for (const Workload& load : family.workloads) {
        for (const std::uint64_t items : sizes_in(size_class, device.info(), load.shrink))
            heats_.emplace_back(load.name, load.make(device, items));
    }
}

Tuned& Search::tuned_with(const TuningValues& values) const {
    TuningValues all = values;
    all.insert(defaults_.begin(), defaults_.end());
    return context_.tuned_with(all);
}

bool Search::is_right(Tuned& candidate) const {
    try {
        for (const auto& [job, expected, watch] : heats_) {
            // No item may pass by being left over from an earlier run.
            job.output.assign(AnyExpr::call("add", {expected, 1}));
            {
                const TuningTrial trial(family_, candidate);
                if (job.rebuild) job.rebuild();
                if (job.reset) job.reset();
                job.run();
            }
            if (any(Expr<bool>(AnyExpr::call("not_equal", {job.output, expected})))) return false;
        }
        return true;
    } catch (const DeviceError&) {
        return false;
    } catch (const OutOfMemory&) {
        return false;
    }
}

Search::Race Search::race(Tuned& candidate, Tuned& rival, int rounds) const {
    Race race{1, HUGE_VAL, 0};
    std::vector<double> overall(rounds, 1.0);
    for (const Heat& heat : heats_) {
        const auto seconds = [&](Tuned& tuned) {
            const TuningTrial trial(family_, tuned);
            if (heat.job.rebuild) heat.job.rebuild();
            return heat.watch.seconds();
        };
        std::vector<double> ratios(rounds);
        for (int round = 0; round < rounds; ++round) {
            const bool leads = round % 2 == 0;
            const double first = seconds(leads ? candidate : rival);
            const double second = seconds(leads ? rival : candidate);
            ratios[round] = leads ? second / first : first / second;
            overall[round] *= std::pow(ratios[round], 1.0 / static_cast<double>(heats_.size()));
        }
        race.worst = std::min(race.worst, median_of(ratios));
    }
    race.overall = median_of(overall);
    race.rounds_won = static_cast<int>(
        std::count_if(overall.begin(), overall.end(), [](double ratio) { return ratio > 1; }));
    return race;
}

TuningValues Search::run(const TuningValues& earlier, TuneResult& result) {
    const bool gpu_shape = context_.tuning().gpu_shape;
    TuningValues usual = defaults_;
    for (const Tunable* each : family_.parameters)
        usual.emplace(each->name(), each->choices(gpu_shape).usual);
    TuningValues best;
    TuningValues kept = earlier;
    const auto consider = [&](TuningValues values) {
        std::erase_if(values, [&](const auto& each) { return usual.at(each.first) == each.second; });
        if (values == best) return;
        result.complete = result.complete && (result.tried == 0 || may_go_on_());
        if (!result.complete) return;
        ++result.tried;
        Tuned& candidate = tuned_with(values);
        if (!is_right(candidate)) {
            ++result.skipped;
            if (values == earlier) kept.clear();
            return;
        }
        // One round turns away what is far behind.
        if (race(candidate, tuned_with(best), 1).overall < 0.9) return;
        const Race close = race(candidate, tuned_with(best), 5);
        if (close.overall > 1.015 && close.worst > 0.95 && close.rounds_won >= 4) best = values;
    };
    result.complete = true;
    consider(earlier);
    for (const Tunable* parameter : family_.parameters) {
        const std::string name(parameter->name());
        const std::uint64_t held = best.contains(name) ? best[name] : usual.at(name);
        for (const std::uint64_t choice : parameter->choices(gpu_shape).candidates) {
            TuningValues values = best;
            values[name] = choice;
            if (choice != held) consider(values);
        }
    }
    // A search that was cut short has no right to undo a whole one.
    if (result.complete) kept.clear();
    if (best.empty()) return kept;

    // Fresh timings, since the best of many noisy ones flatters its candidate.
    const Race last = race(tuned_with(best), tuned_with({}), final_rounds);
    if (last.overall < least_gain || last.worst < 0.98 || last.rounds_won < final_rounds - 2) return kept;
    result.gain = last.overall;
    return best;
}

}  // namespace clave::detail
