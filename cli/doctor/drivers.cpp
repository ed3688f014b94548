#include "doctor/registry.hpp"
#include "doctor/report.hpp"

#include <fmt/core.h>
#include <glob.h>

#include <array>
#include <set>

namespace clave::cli {
namespace {

namespace fs = std::filesystem;

struct KnownDriver {
    const char* title;
    const char* icd_name;
    const char* library;  ///< as the dynamic linker finds it
    const char* folders;  ///< a pattern for where it is installed off the linker's path, or null
    const char* needs;    ///< to offer a device
};

constexpr std::array<KnownDriver, 6> known_drivers{{
    {"NVIDIA's driver", "nvidia", "libnvidia-opencl.so.1", nullptr,
     "check that nvidia-smi lists the GPU and that CUDA_VISIBLE_DEVICES does not hide it; a container needs "
     "--gpus all"},
    {"PoCL", "pocl", "libpocl.so.2", nullptr,
     "check POCL_DEVICES, and that PoCL may write to its cache (POCL_CACHE_DIR); POCL_DEBUG=err says more"},
    {"Intel's GPU driver", "intel", "libigdrcl.so", "/usr/{lib/*-gnu,lib64,lib,local/lib}/intel-opencl",
     "it needs an Intel GPU, and access to /dev/dri/renderD* (the group 'render')"},
    {"Intel's CPU driver", "intel-cpu", "libintelocl.so", "/opt/intel/oneapi/compiler/latest/lib",
     "it needs a processor that it supports, and its TBB library on the library path"},
    {"AMD's driver", "amdocl64", "libamdocl64.so", "/opt/{rocm*,rocm*/opencl,amdgpu-pro}/lib{,64,/*-gnu}",
     "it needs an AMD GPU, and access to /dev/kfd and /dev/dri/renderD* (the groups 'render' and 'video')"},
    {"Mesa's Rusticl", "rusticl", "libRusticlOpenCL.so.1", nullptr,
     "name the GPU's Mesa driver in RUSTICL_ENABLE, such as radeonsi or iris"},
}};

/// One driver goes by many names: `/usr/lib/libpocl.so.2.10.0` and `libpocl.so.2` are both `libpocl`.
std::string family_of(const std::string& library) {
    const std::string name = fs::path(library).filename().string();
    return name.substr(0, name.find(".so"));
}

const char* needs_of(const std::string& library) {
    for (const KnownDriver& known : known_drivers) {
        if (family_of(known.library) == family_of(library)) return known.needs;
    }
    return "check that its hardware is present and that you may use it; a device needs OpenCL 1.2 and a "
           "compiler too";
}

const char* summary_of(Driver::State state) {
    switch (state) {
        case Driver::State::missing: return "is not found";
        case Driver::State::unloadable: return "does not load";
        case Driver::State::not_a_driver: return "is not an OpenCL driver";
        case Driver::State::failing: return "fails while it starts";
        case Driver::State::no_platform: return "loads, but offers no platform and so no device";
        case Driver::State::no_device: return "loads, but offers no device";
        case Driver::State::working: break;
    }
    return "works";
}

const char* remedy_for(const Driver& driver, const std::string& library) {
    if (driver.state == Driver::State::missing) return "install the driver, or give its library's full path";
    if (driver.state == Driver::State::not_a_driver) return "name the vendor's OpenCL library in its place";
    if (driver.state == Driver::State::no_platform || driver.state == Driver::State::no_device)
        return needs_of(library);
    const auto error_has = [&](const char* text) {
        return driver.state == Driver::State::unloadable && driver.evidence.find(text) != std::string::npos;
    };
    if (error_has("No such file"))
        return "install the library that it needs, or add that one's folder to LD_LIBRARY_PATH";
    if (error_has("(required by"))
        return "it needs a newer version of that library: put one on LD_LIBRARY_PATH";
    return "install the driver again";
}

void explain(const Driver& driver, const std::string& library) {
    report::detail(driver.evidence);
    report::detail(driver.output);
    report::fix(remedy_for(driver, library));
}

void report_registered(const Registration& entry, const Driver& driver) {
    const std::string subject = fmt::format("{}: {}", entry.origin, entry.library);
    if (driver.state == Driver::State::working)
        return report::ok(fmt::format("{}, {}", subject, driver.evidence));
    // Distributions install drivers for hardware that the machine lacks, which does no harm.
    const bool is_idle =
        driver.state == Driver::State::no_platform || driver.state == Driver::State::no_device;
    (is_idle ? report::note : report::problem)(fmt::format("{} {}", subject, summary_of(driver.state)));
    explain(driver, entry.library);
    if (is_idle) return;
    if (entry.is_file) return report::fix("or set the file aside", report::disable_command(entry.origin));
    report::fix(fmt::format("or take it out of {}", entry.origin));
}

/// The names under which a known driver may be installed, likeliest first.
std::vector<std::string> candidates_for(const KnownDriver& known) {
    std::vector<std::string> names{known.library};
    if (known.folders == nullptr) return names;
    glob_t found{};
    if (glob(fmt::format("{}/{}", known.folders, known.library).c_str(), GLOB_BRACE, nullptr, &found) == 0) {
        names.insert(names.end(), found.gl_pathv, found.gl_pathv + found.gl_pathc);
    }
    globfree(&found);
    return names;
}

/// The advice must not overwrite another driver's file.
fs::path unused_icd_file(const fs::path& folder, const std::string& name) {
    fs::path file = folder / (name + ".icd");
    std::error_code ignored;
    for (int n = 2; fs::exists(fs::symlink_status(file, ignored)); ++n) {
        file = folder / fmt::format("{}-{}.icd", name, n);
    }
    return file;
}

void report_unregistered(const std::string& title, const std::string& icd_name, const std::string& library,
                         const Driver& driver, const Registry& registry) {
    const std::string text = fmt::format("{} is installed but not registered: {}", title, library);
    if (driver.state == Driver::State::working) {
        // A variable is how people leave drivers out on purpose.
        (registry.variable.empty() ? report::problem : report::note)(text + ", " + driver.evidence);
    } else {
        report::note(fmt::format("{}, which also {}", text, summary_of(driver.state)));
        explain(driver, library);
        // Once registered, it would stop every OpenCL program.
        if (driver.state == Driver::State::failing) return;
    }
    if (registry.folder.empty()) return report::fix("name a folder in OCL_ICD_VENDORS, or unset it");
    report::fix("register it", report::write_command(unused_icd_file(registry.folder, icd_name), library));
}

}  // namespace

void check_drivers(const Loader& loader, Seconds limit) {
    const Registry registry = read_registry(loader);
    const std::string folder = registry.folder.string();
    if (!loader.is_ocl_icd && !registry.variable.empty() && !folder.empty() &&
        needs_final_slash(folder, limit)) {
        report::problem("this loader reads the folder in OCL_ICD_VENDORS only if it ends in a slash");
        report::fix("add one", "export OCL_ICD_VENDORS=" + report::shell_word(folder + '/'));
    }
    std::set<std::string> covered;
    for (const std::string& library : registry.miswritten) covered.insert(family_of(library));
    for (const Registration& entry : registry.drivers) {
        const Driver driver = probe_driver(loader, entry.library, limit);
        report_registered(entry, driver);
        // An upgrade can leave a file that names the old version, so the search for that driver goes on.
        if (driver.state != Driver::State::missing) covered.insert(family_of(entry.library));
    }

    const auto look_for = [&](const std::string& title, const std::string& icd_name,
                              const std::string& library) {
        if (covered.contains(family_of(library))) return;
        const Driver driver = probe_driver(loader, library, limit);
        if (driver.state == Driver::State::missing) return;
        covered.insert(family_of(library));
        report_unregistered(title, icd_name, library, driver, registry);
    };
    for (const std::string& library : registry.ignored) {
        look_for("a driver in OCL_ICD_FILENAMES", family_of(library), library);
    }
    for (const KnownDriver& known : known_drivers) {
        for (const std::string& library : candidates_for(known))
            look_for(known.title, known.icd_name, library);
    }
}

}  // namespace clave::cli
