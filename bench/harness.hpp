#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace bench {

using Floats = std::span<const float>;

/// One way of doing a job.
struct Contender {
    std::string name;
    /// Seconds a call, by the wall clock around so many calls and a finish.
    std::function<double(int calls)> time;
    /// The output, which started as NaN. Empty for a contender that checks itself.
    std::function<std::vector<float>()> output{};
};

/// The usual `Contender::time`, with a warm-up call first.
std::function<double(int)> timed(std::function<void()> call, std::function<void()> finish);

/// What an output item should be.
struct Expected {
    double value = 0;
    double tolerance = 0;
};

struct Target {
    /// Every contender whose name starts so is a candidate, and the fastest counts.
    std::string peer;
    /// Of Clave's speed to the peer's, at least; for a job without bytes, of its time, at most.
    double ratio = 1;
};

struct Job {
    std::string name;
    double bytes = 0;  ///< each input read once and each output written once; 0 to report time
    int calls = 1;     ///< in a batch
    Target target;
    std::function<Expected(std::size_t)> expected;
    std::vector<Contender> contenders{};  ///< Clave first
    bool cooling = false;                 ///< pauses before each batch
    int repetitions = 9;
    bool as_speedup = false;  ///< reports times, but a ratio of speeds
};

/// Checks and times jobs under Google Benchmark, and gathers the table of ratios.
class Suite {
public:
    /// Throws if a contender's output is wrong.
    void run(const Job& job);
    void print_table() const;

private:
    std::vector<std::string> rows_;
};

}  // namespace bench
