#pragma once

#include <clave/tune.hpp>

#include "measure/workload.hpp"
#include "runtime/context.hpp"

#include <deque>
#include <functional>

namespace clave::detail {

/// Looks for one family's best parameters in one class of sizes, changing one at a time. Each candidate races
/// its rival in turns, so that a machine's changing speed falls on both.
class Search {
public:
    /// Checks the defaults against the host. `may_go_on` is asked before each candidate.
    Search(const Device& device, const Family& family, std::size_t size_class,
           std::function<bool()> may_go_on);

    /// `earlier`, from a former search, is the first candidate. Gives the values that differ from the
    /// defaults: none unless they win clearly, and lose at no size or workload. If time runs out first,
    /// `earlier` stays unless it is wrong.
    TuningValues run(const TuningValues& earlier, TuneResult& result);

private:
    struct Heat {
        Job job;
        AnyArray expected;
        Stopwatch watch;

        Heat(std::string_view name, Job made);
    };
    /// A candidate's speed over its rival's.
    struct Race {
        double overall = 1;  ///< the geometric mean over the heats, in the median round
        double worst = 1;    ///< the median of the slowest heat
        int rounds_won = 0;
    };

    Tuned& tuned_with(const TuningValues& values) const;
    bool is_right(Tuned& candidate) const;
    Race race(Tuned& candidate, Tuned& rival, int rounds) const;

    Context& context_;
    const Family& family_;
    TuningValues defaults_;  ///< those shipped for this very device
    std::function<bool()> may_go_on_;
    std::deque<Heat> heats_;
};

}  // namespace clave::detail
