#include "commands.hpp"

#include <clave/error.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace clave::cli {
namespace {

const char* kind_name(DeviceKind kind) {
    if (kind == DeviceKind::gpu) return "gpu";
    return kind == DeviceKind::cpu ? "cpu" : "accelerator";
}

nlohmann::ordered_json to_json(const DeviceInfo& info, bool chosen) {
    return {{"id", info.id},
            {"name", info.name},
            {"vendor", info.vendor},
            {"kind", kind_name(info.kind)},
            {"chosen", chosen},
            {"platform", info.platform},
            {"platform_vendor", info.platform_vendor},
            {"platform_version", info.platform_version},
            {"version", info.version},
            {"opencl_c_version", info.opencl_c_version},
            {"driver_version", info.driver_version},
            {"compute_units", info.compute_units},
            {"clock_mhz", info.clock_mhz},
            {"global_memory", info.global_memory},
            {"local_memory", info.local_memory},
            {"constant_memory", info.constant_memory},
            {"cache_size", info.cache_size},
            {"max_allocation", info.max_allocation},
            {"max_parameter_size", info.max_parameter_size},
            {"max_work_group_size", info.max_work_group_size},
            {"max_work_item_sizes", info.max_work_item_sizes},
            {"unified_memory", info.unified_memory},
            {"has_double", info.has_double},
            {"has_images", info.has_images},
            {"extensions", info.extensions}};
}

void print_summary(const DeviceInfo& info, bool chosen) {
    const auto gib = [](std::uint64_t bytes) { return static_cast<double>(bytes) / (1 << 30); };
    fmt::print("{}  {}  [{}{}]\n", info.id, info.name, kind_name(info.kind), chosen ? ", chosen" : "");
    fmt::print("     vendor    {}\n", info.vendor);
    fmt::print("     platform  {}, driver {}\n", info.platform, info.driver_version);
    fmt::print("     version   {}; {}\n", info.version, info.opencl_c_version);
    fmt::print("     compute   {} units at {} MHz, groups of up to {}, {} doubles\n", info.compute_units,
               info.clock_mhz, info.max_work_group_size, info.has_double ? "with" : "without");
    fmt::print("     memory    {:.1f} GiB{}, {:.1f} GiB an array, {} KiB local\n", gib(info.global_memory),
               info.unified_memory ? " shared with the host" : "", gib(info.max_allocation),
               info.local_memory / 1024);
}

/// This command is how people find out what CLAVE_DEVICE may be, so a wrong one must not stop it.
std::string default_id() {
    try {
        return Device::best().info().id;
    } catch (const UsageError& error) {
        fmt::print(stderr, "clave: warning: {}\n", error.what());
        return {};
    }
}

}  // namespace

void list_devices(const std::string& selector, bool as_json) {
    const std::string chosen = selector.empty() ? default_id() : Device::open(selector).info().id;
    auto list = nlohmann::ordered_json::array();
    for (const DeviceInfo& info : devices()) {
        const bool is_chosen = info.id == chosen;
        if (!selector.empty() && !is_chosen) continue;
        if (as_json) {
            list.push_back(to_json(info, is_chosen));
        } else {
            print_summary(info, is_chosen);
        }
    }
    if (as_json) fmt::print("{}\n", list.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
}

}  // namespace clave::cli
