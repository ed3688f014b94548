#pragma once

#include <clave/compare.hpp>
#include <clave/device.hpp>
#include <clave/dtype.hpp>
#include <clave/program.hpp>

#include <atomic>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace clave::cli {

enum ExitCode : int { success = 0, check_failed = 1, bad_input = 2, device_failed = 3 };

/// With a selector, just the device that it chooses.
void list_devices(const std::string& selector, bool as_json);

/// Reports on the loader, the drivers and the devices, and gives whether there is a device and every
/// self-test passed. Each step gets `timeout` seconds. It forks, so no device may have been opened or listed.
bool run_doctor(const std::string& selector, double timeout);

/// Whether every result was right.
bool run_demo(const Device& device);

struct EvalRequest {
    std::string expression;
    std::vector<std::string> bindings;  ///< NAME=VALUE
    std::string output;                 ///< empty to print
    ScalarType real = ScalarType::float64;
    bool explain = false;
    std::uint64_t memory = 0;  ///< a budget, or 0 to work in chunks only where the arrays do not fit
    bool on_ranks = false;

    bool prints() const { return output.empty() || output == "-"; }
};
void run_eval(const Device& device, const EvalRequest& request);
/// `argv` is the whole command line, for handing over to another program.
void run_eval_on_ranks(const std::string& selector, const EvalRequest& request, char** argv);

struct TransformRequest {
    struct Step {
        std::string option;
        std::string value;
    };
    std::string input;
    std::string output;
    std::vector<Step> steps;  ///< in the order given
};
void run_transform(const Device& device, const TransformRequest& request);

struct SourceRequest {
    std::string file;
    std::vector<std::string> include_folders;
    std::vector<std::string> defines;  ///< NAME or NAME=VALUE
    std::vector<std::string> flags;
};
BuildOptions build_options(const SourceRequest& request);
/// Shows the compiler's warnings.
Program build_program(const Device& device, const SourceRequest& request);
/// `name(global float* a, int n)`.
std::string signature_of(const Kernel& kernel);
void run_build(const Device& device, const SourceRequest& request, bool as_json);

struct RunRequest {
    SourceRequest source;
    std::vector<std::string> words;  ///< perhaps the kernel's name, and then NAME=VALUE
    std::string global;
    std::optional<std::string> local;
    std::optional<std::string> offset;
    std::vector<std::string> prints;
    std::vector<std::string> saves;
    std::vector<std::string> expects;
    std::optional<double> rtol;
    double atol = 0;
    bool check = false;
    bool time = false;
};
/// What --rtol and --atol ask for.
Tolerance tolerance_of(const auto& request) {
    return {request.rtol.value_or(Tolerance().relative), request.atol};
}
/// Whether every expectation held.
bool run_kernel(const Device& device, const RunRequest& request);

/// On a CPU a stray access kills this very process, and would leave only "Segmentation fault".
void explain_crashes();

struct TuneRequest {
    RunRequest run;
    std::vector<std::string> tries;  ///< NAME=A,B,C
    std::vector<std::string> only;   ///< built-in operations
    double budget = 120;
};
/// Tunes the built-in kernels until `stop`, and prints each search's outcome.
void run_tune_device(const Device& device, const TuneRequest& request, const std::atomic<bool>& stop,
                     bool as_json);
/// Tunes a user's kernel until `stop`, and prints the ranking.
ExitCode run_tune_kernel(const Device& device, const TuneRequest& request, const std::atomic<bool>& stop,
                         bool as_json);

struct ReplayRequest {
    std::string folder;
    std::optional<double> rtol;
    double atol = 0;
    bool check = false;
};
/// Goes on past a capture that fails, and gives the worst outcome.
ExitCode run_replay(const Device& device, const ReplayRequest& request);

void run_cache(bool clear);

struct BenchRequest {
    std::uint64_t items = 0;
    bool as_json = false;
    std::string plot;
    std::string beside;
};
void run_bench(const Device& device, const BenchRequest& request);

/// For bash, zsh or fish.
void print_completion(const CLI::App& app, const std::string& shell);

/// From now on Ctrl-C sets this flag, and only a second one ends the process. Call it before any device is
/// listed or opened.
const std::atomic<bool>& catch_interrupt();

}  // namespace clave::cli
