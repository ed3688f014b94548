#include "sweep.hpp"

#include <clave/opencl.hpp>

#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <thread>

namespace clave::faults {
namespace {

using shim::Kind;

constexpr unsigned watchdog_seconds = 300;
constexpr std::size_t most_findings = 5;

std::array<char, 256> last_words{};
std::size_t last_words_size = 0;

void say_last_words(int signal) {
    [[maybe_unused]] const auto written = write(STDERR_FILENO, last_words.data(), last_words_size);
    _exit(128 + signal);
}

bool sweeps_both_devices() {
    const char* value = std::getenv("CLAVE_FAULTS");
    return value != nullptr && std::string_view(value) == "all";
}

/// A device on an adopted queue closes with its last handle, so all that it made must be gone by then.
Device fresh_device() {
    static cl_command_queue queue = [] {
        const Device best = Device::best();
        return clCreateCommandQueue(opencl::context(best), opencl::device(best), CL_QUEUE_PROFILING_ENABLE,
                                    nullptr);
    }();
    return opencl::adopt(queue);
}

/// A driver may call a destructor callback a little after the release.
bool objects_return_to(std::uint64_t count) {
    for (int i = 0; i < 2000 && shim::live_objects() != count; ++i)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return shim::live_objects() == count;
}

bool is_in_reach(std::string_view function) {
    const DeviceInfo info = Device::best().info();
    if (function.find("Image") != function.npos || function.ends_with("Sampler")) return info.has_images;
    if (function == "clSetMemObjectDestructorCallback")
        return info.kind == DeviceKind::cpu;  // for huge pages
    // With a second platform, the one listing of a process overcomes an earlier fault.
    return function != "clGetPlatformInfo" || devices().back().id.starts_with("0:");
}

struct Tally : testing::Environment {
    static inline std::uint64_t injected = 0;
    static inline std::uint64_t recovered = 0;

    void TearDown() override {
        std::cout << injected << " faults were injected, and " << recovered << " of them overcome.\n";
        if (GTEST_FLAG_GET(filter) != "*" || std::getenv("GTEST_TOTAL_SHARDS") != nullptr) return;
        for (const std::string_view function : shim::never_failed()) {
            if (is_in_reach(function)) ADD_FAILURE() << "no job calls " << function;
        }
    }
};

const auto* const tally = testing::AddGlobalTestEnvironment(std::make_unique<Tally>().release());

struct Outcome {
    shim::Failure failure;
    std::vector<std::string> findings;
};

Outcome run_trial(const Job& job, const shim::Fault& fault) {
    Trial trial(fresh_device(), fault);
    try {
        job(trial);
        trial.expect(trial.dev.memory_use().in_use == 0, "the pool counts memory that no array holds");
    } catch (const std::exception& error) {
        shim::disarm();
        trial.expect(false, std::string("it threw once the fault was over: ") + error.what());
    }
    if (!trial.failure().function.empty()) {
        ++Tally::injected;
        Tally::recovered += trial.recovered() ? 1 : 0;
    }
    return {trial.failure(), trial.findings()};
}

}  // namespace

std::vector<std::string> findings_of(const Job& job, const std::string& overrides, Kind kind) {
    [[maybe_unused]] static const bool has_queue = static_cast<bool>(fresh_device());
    const Variable testing("CLAVE_TESTING", overrides);
    std::vector<std::string> all;
    for (std::uint64_t call = 1; all.size() < most_findings; ++call) {
        const std::string fault = std::string(shim::kind_names.at(static_cast<std::size_t>(kind))) +
                                  " at call " + std::to_string(call);
        watch(fault);
        const std::uint64_t before = shim::live_objects();
        auto [failure, findings] = run_trial(job, {kind, call});
        if (!objects_return_to(before)) findings.emplace_back("an OpenCL object has leaked");
        for (std::string& complaint : shim::take_complaints()) {
            // Nothing can be unmapped on a lost device.
            if (kind != Kind::lost || !complaint.ends_with("while it was mapped"))
                findings.push_back(std::move(complaint));
        }
        for (const std::string& finding : findings)
            all.emplace_back(fault).append(", ").append(failure.function).append(": ").append(finding);
        if (failure.function.empty()) break;
    }
    return all;
}

void sweep(const Job& job, const Options& options) {
    for (const Devices device : {Devices::own, Devices::bus}) {
        if (options.devices != device && options.devices != Devices::both && !sweeps_both_devices()) continue;
        std::string overrides =
            device == Devices::bus ? "gpu_shape=1,unified_memory=0,portable=1" : "portable=0";
        if (!options.overrides.empty()) overrides += "," + options.overrides;
        for (std::size_t i = 0; i < shim::kind_names.size(); ++i) {
            const auto kind = static_cast<Kind>(i);
            if (kind == Kind::event && !options.drops_commands) continue;
            for (const std::string& finding : findings_of(job, overrides, kind))
                ADD_FAILURE() << overrides << ": " << finding;
        }
    }
}

void watch(const std::string& description) {
    last_words_size =
        ("crashed or hung under " + description + "\n").copy(last_words.data(), last_words.size());
    for (const int signal : {SIGALRM, SIGABRT, SIGSEGV})
        static_cast<void>(std::signal(signal, say_last_words));
    alarm(watchdog_seconds);
}

Variable::Variable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, value.c_str(), 1);
}

Variable::~Variable() { setenv(name_, old_.c_str(), 1); }

}  // namespace clave::faults
