// Tries each candidate of a user's kernel, and then races the fastest again.

#include <clave/tune_kernel.hpp>

#include "core/fail.hpp"
#include "core/meter.hpp"
#include "tune_kernel/candidates.hpp"
#include "tune_kernel/trial.hpp"
#include "tune_kernel/vote.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <map>

namespace clave {
namespace detail {
namespace {

using Status = KernelCandidate::Status;

class Search {
public:
    Search(Device device, std::string_view text, std::string path, std::string_view kernel,
           const MakeKernelCall& make_call, const KernelTuneOptions& options)
        : device_(std::move(device)),
          text_(text),
          path_(std::move(path)),
          name_(kernel),
          make_call_(make_call),
          options_(options),
          candidates_(list_candidates(text_, path_, options)),
          vote_(options) {
        context_of(device_, "tune").queue().require_profiling("tune");
        if (!make_call) fail("tune: the function that makes each call is empty");
    }

    std::vector<KernelCandidate> run() {
        const Meter meter{options_.observer, "tuning " + (name_.empty() ? path_ : name_),
                          candidates_.size() + 1};
        for (std::size_t i = 0; i < candidates_.size(); ++i) {
            // Whichever is nearer ends the search: the last candidate or the budget.
            const double spent = std::min(elapsed() / options_.budget_seconds, 1.0);
            meter.report(
                std::max(i, static_cast<std::size_t>(spent * static_cast<double>(candidates_.size()))));
            if (is_stopped() || (i > 0 && must_end())) break;
            if (i % std::max<std::size_t>(options_.locals.size(), 1) == 0) build(candidates_[i]);
            if (!is_stopped()) try_candidate(candidates_[i]);
        }
        for (KernelCandidate& candidate : candidates_) {
            if (candidate.status == Status::untried)
                candidate.reason = is_stopped() ? "the search was stopped" : "the budget ran out";
        }
        vote_.decide();
        race_finalists();
        meter.report(meter.total);

        for (KernelCandidate& candidate : candidates_) {
            if (candidate.status != Status::ok) candidate.seconds = 0;
            if (candidate.status != Status::ok) candidate.runs = 0;
        }
        std::stable_sort(candidates_.begin(), candidates_.end(), [](const auto& a, const auto& b) {
            return std::pair(a.status, a.seconds) < std::pair(b.status, b.seconds);
        });
        return std::move(candidates_);
    }

private:
    double elapsed() const {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    }
    bool is_stopped() const { return options_.stop != nullptr && *options_.stop; }
    bool must_end() const { return is_stopped() || elapsed() >= options_.budget_seconds; }

    void check_warnings(const KernelCandidate& candidate) {
        const std::string& log = program_.log();
        for (const Define& define : candidate.defines) {
            if (log.find(fmt::format("'{}' macro redefined", define.name)) != std::string::npos)
                fail(
                    "tune: the source defines {0} itself, so no tried value would count; put that under "
                    "#ifndef {0}",
                    define.name);
        }
        if (!log.empty() && options_.observer != nullptr && !std::exchange(has_warned_, true))
            options_.observer->warn(fmt::format("with {}:\n{}", candidate.to_string(), log));
    }

    /// A kernel that is missing before any has run is the caller's mistake, and no candidate's.
    void build(const KernelCandidate& candidate) {
        BuildOptions options = options_.build;
        options.defines.insert(options.defines.end(), candidate.defines.begin(), candidate.defines.end());
        kernel_ = {};
        try {
            program_ = path_.empty() ? device_.build(text_, options) : device_.build_file(path_, options);
        } catch (const Error& error) {
            build_failure_ = error.what();
            return;
        }
        check_warnings(candidate);
        const std::vector<std::string> names = program_.kernel_names();
        if (!kernels_.empty() && !name_.empty() && std::ranges::count(names, name_) == 0) {
            build_failure_ = "this build has no kernel " + name_;
            return;
        }
        if (name_.empty() && names.empty()) fail("tune: the source has no kernels");
        if (name_.empty() && names.size() > 1)
            fail("tune: the source has several kernels, so name one: {}", fmt::join(names, ", "));
        kernel_ = program_.kernel(name_.empty() ? names.front() : name_);
    }

    static void reject(KernelCandidate& candidate, Status status, std::string reason) {
        candidate.status = status;
        candidate.reason = std::move(reason);
    }

    void try_candidate(KernelCandidate& candidate) {
        if (!kernel_) return reject(candidate, Status::failed, build_failure_);
        try {
            check_and_time(candidate);
        } catch (const CheckError& error) {
            reject(candidate, Status::wrong, error.what());
        } catch (const Error& error) {
            reject(candidate, Status::failed, error.what());
        }
    }

    void check_and_time(KernelCandidate& candidate) {
        Trial trial(kernel_, make_call_(kernel_, candidate), candidate);
        trial.run_guarded(*find_kernel(program_, kernel_.name()));
        Outputs first = trial.outputs();
        std::string difference = first_difference(first, trial.expected(), options_.tolerance);
        if (!difference.empty()) return reject(candidate, Status::wrong, difference);

        constexpr double seconds_each = 0.05;
        const double until = elapsed() + seconds_each;
        std::vector<double> times{trial.time()};
        while (!must_end() && (times.size() < 3 || (times.size() < 25 && elapsed() < until)))
            times.push_back(trial.time());
        // A race, or a read outside an array, may have gone well once.
        const bool by_vote = trial.expected().empty();
        difference =
            first_difference(trial.outputs(), by_vote ? first : trial.expected(), options_.tolerance);
        if (!difference.empty())
            return reject(candidate, Status::wrong, "its output changes from run to run: " + difference);

        if (by_vote) vote_.add(candidate, std::move(first));
        candidate.status = Status::ok;
        set_time(candidate, times);
        kernels_[&candidate] = kernel_;
    }

    static void set_time(KernelCandidate& candidate, std::vector<double> times) {
        std::sort(times.begin(), times.end());
        candidate.seconds = times[(times.size() - 1) / 2];
        candidate.runs = times.size();
    }

    std::vector<KernelCandidate*> finalists() {
        constexpr std::size_t most = 5;
        std::vector<KernelCandidate*> best;
        for (KernelCandidate& candidate : candidates_) {
            if (candidate.status == Status::ok) best.push_back(&candidate);
        }
        std::sort(best.begin(), best.end(),
                  [](const auto* a, const auto* b) { return a->seconds < b->seconds; });
        while (best.size() > most || (best.size() > 1 && best.back()->seconds > 2 * best[0]->seconds))
            best.pop_back();
        return best;
    }

    /// Clocks and load drift during a search, so the fastest take turns, and get those times instead.
    void race_finalists() {
        constexpr int rounds = 7;
        constexpr int runs_a_turn = 5;
        const std::vector<KernelCandidate*> racing = finalists();
        if (racing.size() < 2) return;
        std::vector<std::vector<double>> times(racing.size());
        const double until = elapsed() + 2;
        try {
            for (int round = 0; round < rounds && (round == 0 || elapsed() < until); ++round) {
                for (std::size_t i = 0; i < racing.size(); ++i) {
                    const Kernel& kernel = kernels_.at(racing[i]);
                    if (must_end()) return;
                    Trial trial(kernel, make_call_(kernel, *racing[i]), *racing[i]);
                    for (int run = 0; run < runs_a_turn && !must_end(); ++run)
                        times[i].push_back(trial.time());
                }
                if (must_end()) return;
                for (std::size_t i = 0; i < racing.size(); ++i) set_time(*racing[i], times[i]);
            }
        } catch (const Error& error) {
            if (options_.observer != nullptr)
                options_.observer->warn(
                    fmt::format("the fastest could not be timed again: {}", error.what()));
        }
    }

    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    Device device_;
    std::string_view text_;
    std::string path_;
    std::string name_;
    const MakeKernelCall& make_call_;
    const KernelTuneOptions& options_;
    std::vector<KernelCandidate> candidates_;
    Vote vote_;
    std::map<const KernelCandidate*, Kernel> kernels_;

    // The present build. The kernel is empty if it failed.
    Program program_;
    Kernel kernel_;
    std::string build_failure_;
    bool has_warned_ = false;
};

}  // namespace
}  // namespace detail

std::vector<KernelCandidate> tune_kernel(const Device& device, std::string_view source,
                                         std::string_view kernel, const MakeKernelCall& make_call,
                                         const KernelTuneOptions& options) {
    detail::require_source_size("the source", source.size());
    return detail::Search(device, source, "", kernel, make_call, options).run();
}

std::vector<KernelCandidate> tune_kernel_file(const Device& device, const std::string& path,
                                              std::string_view kernel, const MakeKernelCall& make_call,
                                              const KernelTuneOptions& options) {
    const std::string text = detail::read_source(path);
    return detail::Search(device, text, path, kernel, make_call, options).run();
}

}  // namespace clave
