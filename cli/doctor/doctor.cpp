// The course of `clave doctor`: the loader, the drivers, the devices. Whatever loads a driver runs in a child
// process, which keeps this one alive and fit to fork.

#include "commands.hpp"
#include "doctor/registry.hpp"
#include "doctor/report.hpp"
#include "doctor/self_test.hpp"

#include <clave/error.hpp>
#include <clave/tune.hpp>

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <span>
#include <utility>

namespace clave::cli {
namespace {

struct Listed {
    std::string id;
    std::string name;
    std::string platform;
};

void report_loader(const Loader& loader) {
    if (loader.failure.empty()) {
        report::ok(fmt::format("{} ({}{}{})", loader.path, loader.is_ocl_icd ? "ocl-icd" : "Khronos's rules",
                               loader.version.empty() ? "" : ", version ", loader.version));
        return;
    }
    report::problem("the OpenCL loader, libOpenCL.so.1, does not load");
    report::detail(loader.failure);
    if (loader.failure.find("No such file") == std::string::npos) {
        report::fix("remove the faulty file, or take its folder out of LD_LIBRARY_PATH");
    }
    report::fix("install a loader; on Debian or Ubuntu", "sudo apt install ocl-icd-libopencl1");
}

std::vector<Listed> find_devices(const Loader& loader, Seconds limit) {
    const Outcome outcome = run_in_child(limit, [] {
        Fields fields;
        for (const DeviceInfo& info : devices())
            fields.insert(fields.end(), {info.id, info.name, info.platform});
        return fields;
    });
    std::vector<Listed> listed;
    for (std::size_t i = 0; i + 2 < outcome.fields.size(); i += 3) {
        listed.push_back({outcome.fields[i], outcome.fields[i + 1], outcome.fields[i + 2]});
    }
    if (!outcome.failure.empty()) {
        report::problem(fmt::format("the devices cannot be listed: {}", outcome.failure));
        report::detail(outcome.output);
        report::fix("the loader starts every registered driver, so set aside the one that fails");
    } else if (listed.empty()) {
        report::problem("there is no OpenCL device");
        if (!loader.failure.empty()) return listed;
        report::fix("mend what is reported above, or install a driver; PoCL runs on any CPU",
                    "sudo apt install pocl-opencl-icd");
    }
    return listed;
}

/// The fields are the id of the device that `open` chooses, and why it refuses to choose. One is empty.
Outcome choose(Seconds limit, const std::function<Device()>& open) {
    return run_in_child(limit, [&]() -> Fields {
        try {
            return {open().info().id, ""};
        } catch (const UsageError& error) {
            return {"", error.what()};
        }
    });
}

void check_default_choice(Seconds limit) {
    const char* selector = std::getenv("CLAVE_DEVICE");
    if (selector == nullptr || *selector == '\0') return;
    const Outcome choice = choose(limit, Device::best);
    if (!choice.failure.empty()) return;  // the device's self-test tells of that
    if (choice.fields.at(1).empty()) {
        return report::note(
            fmt::format("CLAVE_DEVICE={} chooses {}", report::shell_word(selector), choice.fields[0]));
    }
    report::problem(choice.fields[1]);
    report::fix("set it to one of these, or let Clave choose", "unset CLAVE_DEVICE");
}

/// A damaged file costs only speed, so it does not fail the doctor.
void check_tuning_file() {
    const TuningInfo info = tuning_info();
    if (info.rows == 0 && info.problems.empty()) return;
    report::heading("Tuning");
    if (info.rows != 0)
        report::ok(fmt::format("{} has {} sound row{}", info.path, info.rows, info.rows == 1 ? "" : "s"));
    for (const std::string& problem :
         std::span(info.problems).first(std::min<std::size_t>(info.problems.size(), 10)))
        report::problem(problem + "; the defaults are used instead");
    if (!info.problems.empty())
        report::fix("mend the file, or remove it and tune again",
                    fmt::format("rm {} && clave tune", report::shell_word(info.path)));
}

bool has_linker() {
    const std::vector<std::string> folders = list_in_variable("PATH");
    return std::any_of(folders.begin(), folders.end(),
                       [](const std::string& folder) { return access((folder + "/ld").c_str(), X_OK) == 0; });
}

/// This does not fail the doctor, since Clave's own operations are right on such a device.
void check_long_loops(const Listed& device, Seconds limit) {
    const Outcome outcome = run_in_child(
        limit, [&] { return cuts_loops_short(Device::open(device.id)) ? Fields{"cut"} : Fields{}; });
    if (outcome.fields.empty()) return;
    report::problem("its driver ends long loops early, which spoils kernels of your own that have them");
    report::fix("update the driver; Mesa 25 has no such limit");
}

bool test_device(const Listed& device, Seconds limit) {
    const std::string subject = fmt::format("{}  {} ({})", device.id, device.name, device.platform);
    bool passed = true;
    for (const SelfTest& test : self_tests()) {
        const Outcome outcome = run_in_child(limit, [&] {
            test.run(Device::open(device.id));
            return Fields{};
        });
        if (outcome.failure.empty()) continue;
        if (std::exchange(passed, false)) report::problem(subject + " fails the self-test");
        report::detail(fmt::format("{}: {}", test.name, outcome.failure));
        report::detail(outcome.output);
        if (&test == &self_tests().front()) break;
    }
    if (passed) {
        report::ok(subject + " passes the self-test");
        check_long_loops(device, limit);
        return true;
    }
    // Only after a failure: some builds of PoCL find a linker off PATH, or hold their own.
    if (device.platform == "Portable Computing Language" && !has_linker()) {
        report::fix("PoCL needs the linker 'ld', which is not on PATH; add its folder, or install it",
                    "sudo apt install binutils");
    } else {
        report::fix(
            "update the driver or install it again; until then, choose another device in CLAVE_DEVICE");
    }
    return false;
}

}  // namespace

bool run_doctor(const std::string& selector, double timeout) {
    const Seconds limit(timeout);
    report::heading("Loader");
    const Loader loader = probe_loader(limit);
    report_loader(loader);
    if (loader.failure.empty()) {
        report::heading("Drivers");
        check_drivers(loader, limit);
    }

    check_tuning_file();
    report::heading("Devices");
    std::vector<Listed> listed = find_devices(loader, limit);
    if (listed.empty()) return false;
    check_default_choice(limit);
    // This comes late since the report so far may say why the device that was asked for is missing.
    if (!selector.empty()) {
        const Outcome choice = choose(limit, [&] { return Device::open(selector); });
        if (!choice.failure.empty()) {
            report::problem(fmt::format("the device '{}' does not open: {}", selector, choice.failure));
            report::detail(choice.output);
            return false;
        }
        if (!choice.fields.at(1).empty()) throw UsageError(choice.fields[1]);
        std::erase_if(listed, [&](const Listed& device) { return device.id != choice.fields[0]; });
    }
    bool passed = true;
    for (const Listed& device : listed) passed = test_device(device, limit) && passed;
    return passed;
}

}  // namespace clave::cli
