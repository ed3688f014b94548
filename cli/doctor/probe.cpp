// Loads the loader and single drivers, each in a child process, whose environment is free to change.

#include "doctor/probe.hpp"

#include <clave/device.hpp>
#include <clave/error.hpp>

#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <utility>

namespace clave::cli {
namespace {

// The little of OpenCL's ABI that is needed here.
using GetExtension = void*(const char* name);
using GetPlatforms = std::int32_t(std::uint32_t room, void** platforms, std::uint32_t* count);
using GetLoaderInfo = std::int32_t(std::uint32_t key, std::size_t room, void* value, std::size_t* size);
constexpr std::uint32_t loader_version = 2;
constexpr std::uint32_t loader_vendor = 4;

template <class Function>
Function* symbol(void* library, const char* name) {
    return reinterpret_cast<Function*>(dlsym(library, name));
}

void* extension(void* library, const char* name) {
    const auto get = symbol<GetExtension>(library, "clGetExtensionFunctionAddress");
    return get != nullptr ? get(name) : nullptr;
}

void* open_loader() {
    void* loader = dlopen("libOpenCL.so.1", RTLD_NOW);
    if (loader == nullptr) throw DeviceError(dlerror());
    return loader;
}

/// A loader's first call loads every registered driver, and a bad one would take the blame from the right
/// one.
void hide_drivers() {
    setenv("OCL_ICD_VENDORS", "/dev/null", 1);
    unsetenv("OCL_ICD_FILENAMES");
}

bool has_platform() {
    std::uint32_t count = 0;
    symbol<GetPlatforms>(open_loader(), "clGetPlatformIDs")(0, nullptr, &count);
    return count > 0;
}

/// The path, the version and the vendor.
Fields describe_loader() {
    hide_drivers();
    void* loader = open_loader();
    void* entry = dlsym(loader, "clGetPlatformIDs");
    if (entry == nullptr) throw DeviceError(dlerror());
    Dl_info place{};
    const bool is_placed = dladdr(entry, &place) != 0;
    const auto get = reinterpret_cast<GetLoaderInfo*>(extension(loader, "clGetICDLoaderInfoOCLICD"));
    const auto text = [&](std::uint32_t key) {
        std::array<char, 256> value{};
        if (get != nullptr) get(key, value.size() - 1, value.data(), nullptr);
        return std::string(value.data());
    };
    return {is_placed ? place.dli_fname : "libOpenCL.so.1", text(loader_version), text(loader_vendor)};
}

std::pair<Driver::State, std::string> try_driver(const Loader& loader, const std::string& library) {
    hide_drivers();
    // Each loader's own mode: an undefined function stops a driver under Khronos's alone.
    void* driver = dlopen(library.c_str(), loader.is_ocl_icd ? RTLD_LAZY : RTLD_NOW);
    if (driver == nullptr) {
        const std::string error = dlerror();
        // Where a dependency is missing, the message opens with that one's name.
        const bool missing = error.starts_with(library + ": cannot open shared object file: No such file");
        return {missing ? Driver::State::missing : Driver::State::unloadable, error};
    }
    const char* entry = "clIcdGetPlatformIDsKHR";
    if (extension(driver, entry) == nullptr && (!loader.is_ocl_icd || dlsym(driver, entry) == nullptr)) {
        return {Driver::State::not_a_driver, fmt::format("it does not offer {}", entry)};
    }

    // The loader has further conditions, so it has the last word.
    setenv(loader.is_ocl_icd ? "OCL_ICD_VENDORS" : "OCL_ICD_FILENAMES", library.c_str(), 1);
    if (!has_platform()) return {Driver::State::no_platform, ""};
    const std::size_t count = devices().size();
    if (count == 0) return {Driver::State::no_device, ""};
    return {Driver::State::working, fmt::format("{} device{}", count, count == 1 ? "" : "s")};
}

}  // namespace

Loader probe_loader(Seconds limit) {
    const Outcome outcome = run_in_child(limit, describe_loader);
    if (!outcome.failure.empty()) return {outcome.failure, "", "", false};
    return {"", outcome.fields.at(0), outcome.fields.at(1), outcome.fields.at(2).starts_with("OCL Icd")};
}

bool needs_final_slash(const std::string& folder, Seconds limit) {
    // A crash counts as finding a driver.
    const auto finds_nothing = [&](const std::string& vendors) {
        const Outcome outcome = run_in_child(limit, [&] {
            hide_drivers();
            setenv("OCL_ICD_VENDORS", vendors.c_str(), 1);
            return Fields{has_platform() ? "some" : "none"};
        });
        return outcome.fields == Fields{"none"};
    };
    return !folder.ends_with('/') && finds_nothing(folder) && !finds_nothing(folder + '/');
}

Driver probe_driver(const Loader& loader, const std::string& library, Seconds limit) {
    const Outcome outcome = run_in_child(limit, [&] {
        const auto [state, evidence] = try_driver(loader, library);
        return Fields{std::to_string(static_cast<int>(state)), evidence};
    });
    if (!outcome.failure.empty()) return {Driver::State::failing, outcome.failure, outcome.output};
    return {static_cast<Driver::State>(std::stoi(outcome.fields.at(0))), outcome.fields.at(1),
            outcome.output};
}

}  // namespace clave::cli
