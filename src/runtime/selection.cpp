#include "runtime/selection.hpp"

#include "core/fail.hpp"
#include "core/text.hpp"
#include "tuning/mesa.hpp"

#include <optional>
#include <tuple>
#include <vector>

namespace clave::detail {
namespace {

bool matches(const DeviceInfo& device, const std::string& selector) {
    if (selector == "gpu") return device.kind == DeviceKind::gpu;
    if (selector == "cpu") return device.kind == DeviceKind::cpu;
    if (selector == "accelerator") return device.kind == DeviceKind::accelerator;
    const bool is_id = selector.find(':') != std::string::npos &&
                       selector.find_first_not_of("0123456789:") == std::string::npos;
    if (is_id) return selector == device.id;
    const std::string names =
        fmt::format("{}\n{}\n{}\n{}", device.name, device.vendor, device.platform, device.platform_vendor);
    return lower_case(names).find(selector) != std::string::npos;
}

// Accelerators come last: most that OpenCL lists are FPGA emulators. Any other driver of a CPU is faster than
// llvmpipe.
auto merit(const DeviceInfo& device) {
    const bool gpu = device.kind == DeviceKind::gpu;
    return std::tuple(gpu && !device.unified_memory, gpu, device.kind == DeviceKind::cpu,
                      gpu ? device.global_memory : 0, !is_llvmpipe(device));
}

}  // namespace

std::string explain_too_old(std::span<const DeviceInfo> too_old, std::string_view selector) {
    std::string lines;
    for (const DeviceInfo& device : too_old) {
        if (!matches(device, lower_case(trim(selector)))) continue;
        lines += fmt::format("\n{} ({}) is left out: it has only {}, and Clave needs 1.2.", device.name,
                             device.platform, device.version);
    }
    return lines;
}

std::size_t select_device(std::span<const DeviceInfo> devices, std::string_view selector,
                          std::string_view origin, std::size_t turn, std::span<const DeviceInfo> too_old) {
    const std::string wanted = lower_case(trim(selector));
    std::optional<std::size_t> best;
    for (std::size_t i = 0; i < devices.size(); ++i) {
        if (matches(devices[i], wanted) && (!best || merit(devices[i]) > merit(devices[*best]))) best = i;
    }
    if (best) {
        const DeviceInfo& model = devices[*best];
        std::vector<std::size_t> peers;
        for (std::size_t step = 0; step < devices.size(); ++step) {
            const std::size_t i = (*best + step) % devices.size();
            if (matches(devices[i], wanted) && devices[i].platform == model.platform &&
                devices[i].kind == model.kind && devices[i].unified_memory == model.unified_memory)
                peers.push_back(i);
        }
        return peers[turn % peers.size()];
    }

    std::string list;
    for (const DeviceInfo& device : devices) {
        list += fmt::format("\n  {}  {} ({})", device.id, device.name, device.platform);
    }
    fail("no device matches {}'{}'. Give gpu, cpu, an id or part of a name from:{}{}", origin, selector, list,
         explain_too_old(too_old, selector));
}

}  // namespace clave::detail
