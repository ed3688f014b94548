// clave run: one launch of a user's kernel, with no host code.

#include "commands.hpp"
#include "items.hpp"
#include "run/arguments.hpp"
#include "values.hpp"

#include <clave/compare.hpp>
#include <clave/error.hpp>
#include <clave/io.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>

namespace clave::cli {
namespace {

Kernel choose_kernel(const Program& program, const std::string& file, std::span<const std::string>& words) {
    if (const std::string name = take_kernel_name(words); !name.empty()) return program.kernel(name);
    const std::vector<std::string> names = program.kernel_names();
    if (names.empty()) throw UsageError(fmt::format("{} has no kernels", file));
    if (names.size() > 1) {
        throw UsageError(fmt::format("{} has several kernels, so name one after the file: {}", file,
                                     fmt::join(names, ", ")));
    }
    return program.kernel(names.front());
}

/// Each run starts from the same inputs, and they are left as they were.
std::string time_kernel(const Kernel& kernel, const Range& range, const Arguments& arguments) {
    std::vector<std::pair<const Argument*, AnyArray>> inputs;
    for (std::size_t i = 0; i < kernel.parameters().size(); ++i) {
        if (arguments[i].has_items() && !kernel.parameters()[i].is_const)
            inputs.emplace_back(&arguments[i], arguments[i].contents());
    }
    const auto run = [&] {
        const double seconds = kernel.time(range, arguments.args());
        for (const auto& [argument, contents] : inputs) argument->restore(contents);
        return seconds;
    };
    run();  // the driver may still compile
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    std::vector<double> times;
    while (times.size() < 5 || times.size() % 2 == 0 ||
           (times.size() < 101 && std::chrono::steady_clock::now() < deadline)) {
        times.push_back(run());
    }
    std::sort(times.begin(), times.end());
    return fmt::format("{}: median {:.4g} ms of {} runs, from {:.4g} to {:.4g}", kernel.name(),
                       1e3 * times[times.size() / 2], times.size(), 1e3 * times.front(), 1e3 * times.back());
}

}  // namespace

void explain_crashes() {
    for (const int signal : {SIGSEGV, SIGBUS, SIGABRT}) {
        static_cast<void>(std::signal(signal, [](int /*signal*/) {
            constexpr std::string_view message =
                "clave: the kernel or its driver crashed, most often from an index outside an array; "
                "--check finds those that are near\n";
            const auto written = write(STDERR_FILENO, message.data(), message.size());
            static_cast<void>(written);
            _exit(device_failed);
        }));
    }
}

bool run_kernel(const Device& device, const RunRequest& request) {
    const Range range = range_of(request);
    std::span<const std::string> words = request.words;
    const Kernel kernel = choose_kernel(build_program(device, request.source), request.source.file, words);
    const Arguments arguments(device, kernel, words);

    // Everything that can be refused is, before the kernel runs.
    for (const std::string& name : request.prints) arguments.result("--print", name);
    for (const std::string& word : request.saves) arguments.result("--save", name_and_value(word).first);
    std::vector<std::pair<std::string, AnyArray>> expectations;
    for (const std::string& word : request.expects) {
        const auto [name, text] = name_and_value(word);
        expectations.emplace_back(name, arguments.expected(name, text));
    }

    explain_crashes();
    const std::string timing = request.time ? time_kernel(kernel, range, arguments) : "";
    kernel.launch(range, arguments.args());
    device.finish();

    for (const std::string& word : request.saves) {
        const auto [name, path] = name_and_value(word);
        save(path, arguments.result("--save", name).contents());
    }
    for (const std::string& name : request.prints) print_array(arguments.result("--print", name).contents());
    if (request.time) fmt::print("{}\n", timing);
    Tolerance tolerance = tolerance_of(request);
    tolerance.relative_for_integers = request.rtol.value_or(0);
    bool agreed = true;
    for (const auto& [name, expected] : expectations) {
        const std::string report =
            describe_differences(name, arguments.result("--expect", name).contents(), expected, tolerance);
        if (!report.empty()) fmt::print(stderr, "clave: {}\n", report);
        agreed = agreed && report.empty();
    }
    if (request.prints.size() + request.saves.size() + request.expects.size() == 0 && !request.time &&
        !request.check) {
        fmt::print(stderr, "clave: {} ran; --print NAME or --save NAME=FILE would show its results\n",
                   kernel.name());
    }
    return agreed;
}

}  // namespace clave::cli
