// clave run: one launch of a user's kernel, with no host code.

#include "commands.hpp"
#include "items.hpp"
#include "run/argument.hpp"
#include "run/expect.hpp"
#include "values.hpp"

#include <clave/error.hpp>
#include <clave/io.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <csignal>
#include <map>

namespace clave::cli {
namespace {

Range counts_of(const char* option, const std::string& text) {
    std::vector<std::uint64_t> counts;
    for (const std::string& word : comma_separated(text)) {
        const auto [end, error] =
            std::from_chars(word.data(), word.data() + word.size(), counts.emplace_back());
        if (error != std::errc() || *end != '\0' || counts.size() > 3) {
            throw UsageError(fmt::format(
                "{} takes 1 to 3 whole numbers, x first, such as 1024 or 640,480, not '{}'", option, text));
        }
    }
    return Range(counts);
}

Range range_of(const RunRequest& request) {
    const std::optional<std::string> inner = call_argument(request.global, "padded");
    Range range = counts_of("--global", inner.value_or(request.global));
    if (request.local) range = range.local(counts_of("--local", *request.local));
    if (request.offset) range = range.offset(counts_of("--offset", *request.offset));
    return inner ? padded(range) : range;
}

/// Takes the kernel's name from the front of the words, if it is there.
Kernel choose_kernel(const Program& program, const std::string& file, std::span<const std::string>& words) {
    if (!words.empty() && words.front().find('=') == std::string::npos) {
        return program.kernel(std::exchange(words, words.subspan(1)).front());
    }
    const std::vector<std::string> names = program.kernel_names();
    if (names.empty()) throw UsageError(fmt::format("{} has no kernels", file));
    if (names.size() > 1) {
        throw UsageError(fmt::format("{} has several kernels, so name one after the file: {}", file,
                                     fmt::join(names, ", ")));
    }
    return program.kernel(names.front());
}

/// On a CPU a stray access kills this very process, and would leave only "Segmentation fault".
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

class Run {
public:
    Run(Device device, Kernel kernel, std::span<const std::string> words)
        : device_(std::move(device)), kernel_(std::move(kernel)) {
        std::map<std::size_t, std::string> texts;
        for (const std::string& word : words) {
            const auto [name, text] = name_and_value(word);
            if (!texts.emplace(index_of(name), text).second)
                throw UsageError(fmt::format("'{}' is given a value twice", name));
        }
        std::string missing;
        for (std::size_t i = 0; i < kernel_.parameters().size(); ++i) {
            const Parameter& parameter = kernel_.parameters()[i];
            if (texts.contains(i)) continue;
            missing +=
                fmt::format("\n  {} {}: {}", parameter.type_name, parameter.name, example_value(parameter));
        }
        if (!missing.empty())
            throw UsageError(
                fmt::format("{}: give NAME=VALUE for each of these:{}", kernel_.name(), missing));
        try {
            for (const auto& [index, text] : texts)
                args_.push_back(arguments_.emplace_back(device_, kernel_, index, text).arg());
        } catch (const UsageError& error) {
            throw UsageError(fmt::format("{}: {}", kernel_.name(), error.what()));
        }
    }

    /// The array or image that an option names.
    const Argument& result(const char* option, const std::string& name) const {
        const std::size_t index = index_of(name);
        if (arguments_[index].has_items()) return arguments_[index];
        throw UsageError(fmt::format("{} takes an array or an image, and '{}' is '{}' and holds none", option,
                                     name, kernel_.parameters()[index].type_name));
    }

    /// A VALUE in which each parameter's name stands for what it holds now.
    AnyArray evaluate(const std::string& name, const std::string& text) const {
        std::vector<Binding> bindings;
        for (std::size_t i = 0; i < arguments_.size(); ++i) {
            const std::string& parameter = kernel_.parameters()[i].name;
            if (text.find(parameter) == std::string::npos) continue;
            if (arguments_[i].has_items()) bindings.push_back({parameter, arguments_[i].contents()});
            if (arguments_[i].number()) bindings.push_back({parameter, *arguments_[i].number()});
        }
        return read_array("--expect " + name, text, bindings, {device_});
    }

    void launch(const Range& range) const {
        kernel_.launch(range, args_);
        device_.finish();
    }

    /// Each run starts from the same inputs, and they are left as they were.
    std::string time(const Range& range) const {
        std::vector<std::pair<const Argument*, AnyArray>> inputs;
        for (std::size_t i = 0; i < arguments_.size(); ++i) {
            if (arguments_[i].has_items() && !kernel_.parameters()[i].is_const)
                inputs.emplace_back(&arguments_[i], arguments_[i].contents());
        }
        const auto run = [&] {
            const double seconds = kernel_.time(range, args_);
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
        return fmt::format("{}: median {:.4g} ms of {} runs, from {:.4g} to {:.4g}", kernel_.name(),
                           1e3 * times[times.size() / 2], times.size(), 1e3 * times.front(),
                           1e3 * times.back());
    }

private:
    std::size_t index_of(const std::string& name) const {
        const auto& parameters = kernel_.parameters();
        for (std::size_t i = 0; i < parameters.size(); ++i) {
            if (parameters[i].name == name) return i;
        }
        throw UsageError(fmt::format("there is no parameter '{}' in {}", name, signature_of(kernel_)));
    }

    Device device_;
    Kernel kernel_;
    std::vector<Argument> arguments_;
    std::vector<Arg> args_;
};

}  // namespace

bool run_kernel(const Device& device, const RunRequest& request) {
    const Range range = range_of(request);
    std::span<const std::string> words = request.words;
    const Kernel kernel = choose_kernel(build_program(device, request.source), request.source.file, words);
    const Run run(device, kernel, words);

    // Everything that can be refused is, before the kernel runs.
    for (const std::string& name : request.prints) run.result("--print", name);
    for (const std::string& word : request.saves) run.result("--save", name_and_value(word).first);
    std::vector<std::pair<std::string, AnyArray>> expectations;
    for (const std::string& word : request.expects) {
        const auto [name, text] = name_and_value(word);
        run.result("--expect", name);
        expectations.emplace_back(name, run.evaluate(name, text));
    }

    explain_crashes();
    const std::string timing = request.time ? run.time(range) : "";
    run.launch(range);

    for (const std::string& word : request.saves) {
        const auto [name, path] = name_and_value(word);
        save(path, run.result("--save", name).contents());
    }
    for (const std::string& name : request.prints) print_array(run.result("--print", name).contents());
    if (request.time) fmt::print("{}\n", timing);
    bool agreed = true;
    for (const auto& [name, expected] : expectations) {
        const std::string report = differences(name, run.result("--expect", name).contents(), expected,
                                               {request.rtol, request.atol});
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
