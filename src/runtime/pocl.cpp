#include "runtime/pocl.hpp"

#include "core/fail.hpp"
#include "os/os.hpp"

#include <atomic>
#include <chrono>
#include <filesystem>
#include <memory>

namespace clave::detail {
namespace {

namespace fs = std::filesystem;

/// A few builds' worth of preprocessed source and objects.
constexpr std::uint64_t least_room = 8 << 20;

/// Empty where PoCL would take /tmp/pocl, which anyone may have made.
fs::path pocls_own_choice() {
    if (fs::path named = os::environment_path("POCL_CACHE_DIR"); !named.empty()) return named;
    const fs::path below = os::environment_path("POCL_KERNEL_CACHE") == "0" ? "pocl/uncached" : "pocl/kcache";
    if (const fs::path cache = os::environment_path("XDG_CACHE_HOME"); !cache.empty()) return cache / below;
    const fs::path home = os::environment_path("HOME");
    return home.empty() ? home : home / ".cache" / below;
}

/// When the folder last passed. A trial writes to the disk, which would slow a warm start by a tenth.
std::atomic<std::chrono::steady_clock::time_point> last_trial{};

std::string fault_of(const fs::path& folder) {
    if (folder.empty()) return "HOME is not set";
    if (os::others_may_write(folder)) return "other users may write there";
    // PoCL makes what is missing.
    std::error_code error;
    fs::path existing = fs::absolute(folder, error);
    while (existing.has_relative_path() && !fs::exists(existing, error)) existing = existing.parent_path();
    std::string fault = os::why_unfit_for_libraries(existing, least_room);
    if (fault.empty()) last_trial = std::chrono::steady_clock::now();
    return fault;
}

fs::path choose() {
    fs::path own = pocls_own_choice();
    if (fault_of(own).empty()) return own;
    for (const fs::path& shared : os::temporary_folders()) {
        if (!os::why_unfit_for_libraries(shared, least_room).empty()) continue;
        const fs::path parent = os::private_folder_in(shared);
        if (parent.empty() || !fault_of(parent / "pocl").empty()) continue;
        os::set_environment_path("POCL_CACHE_DIR", parent / "pocl");
        return parent / "pocl";
    }
    return own;
}

/// Never destroyed, since other threads may work on while one exits.
const fs::path& pocl_folder() {
    static const fs::path* const folder = std::make_unique<fs::path>(choose()).release();
    return *folder;
}

/// Before version 4, PoCL never unloads a kernel, and each keeps several memory maps.
void require_memory_maps() {
    constexpr std::uint64_t least_maps = 4096;
    constexpr std::uint32_t builds_per_count = 16;
    static std::atomic<std::uint32_t> builds{0};
    if (++builds < builds_per_count) return;
    if (os::memory_maps_left() < least_maps) {
        fail<DeviceError>(
            "this process is close to the system's limit on memory maps, because this version of PoCL never "
            "unloads a kernel; use PoCL 4 or later, or raise vm.max_map_count");
    }
    builds = 0;
}

}  // namespace

void choose_pocl_folder() {
    if (os::has_xdg_folders) pocl_folder();
}

std::string pocl_folder_problem() {
    const std::string fault = os::has_xdg_folders ? fault_of(pocl_folder()) : "";
    if (fault.empty()) return {};
    return fmt::format(
        "the PoCL driver cannot keep its kernels{}: {}; set POCL_CACHE_DIR to a private folder with room",
        pocl_folder().empty() ? "" : fmt::format(" in '{}'", pocl_folder().string()), fault);
}

void require_pocl_folder() {
    if (std::chrono::steady_clock::now() - last_trial.load() < std::chrono::milliseconds(500)) return;
    if (const std::string problem = pocl_folder_problem(); !problem.empty()) throw DeviceError(problem);
}

void require_pocl_can_build(int version, bool from_source) {
    if (from_source) last_trial.store({});
    require_pocl_folder();
    if (version < 4) require_memory_maps();
}

}  // namespace clave::detail
