#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace bench {

using Floats = std::span<const float>;

/// Fills `host` from the start of one of several outputs, and gives how many items the last call made.
using Reader = std::function<std::size_t(std::size_t output, std::span<std::byte> host)>;

/// One way of doing a job.
struct Contender {
    std::string name;
    /// Seconds a call, by the wall clock around so many calls and a finish.
    std::function<double(int calls)> time;
    /// The output, which started as NaN. Empty for a contender that checks itself.
    std::function<std::vector<float>()> output{};
    /// Replaces `output` in a job that is checked exactly.
    Reader read{};
};

/// The usual `Contender::time`, by the stopwatch of `clave bench`. A call that consumes its input has a
/// `reset`.
std::function<double(int)> timed(std::function<void()> call, std::function<void()> finish,
                                 std::function<void()> reset = {});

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

struct Unit {
    std::string name = "GB/s";
    double size = 1e9;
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
    Unit unit{};              ///< of `bytes` a second, which for a sort counts keys
    /// Replaces `expected`, and checks every item.
    std::function<bool(const Reader&)> is_right{};
};

/// Runs a contender once, and throws if its output is wrong.
void check_output(const Job& job, const Contender& contender);

/// Checks and times a job, and gives each contender's median in seconds.
std::map<std::string, double> measure(const Job& job);

/// Checks and times jobs, and gathers the table of ratios.
class Suite {
public:
    /// Throws if a contender's output is wrong.
    void run(const Job& job);
    /// A table with columns of its own, printed after the ratios.
    void add_table(std::string table) { tables_.push_back(std::move(table)); }
    void print_table() const;

private:
    std::vector<std::string> rows_;
    std::vector<std::string> tables_;
};

}  // namespace bench
