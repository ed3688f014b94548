#include <clave/device.hpp>

#include "c_api/convert.hpp"
#include "c_api/handles.hpp"

#include <fmt/format.h>

#include <array>
#include <string>
#include <utility>
#include <vector>

namespace clave::c_api {
namespace {

template <class T>
using Properties = std::vector<std::pair<std::string_view, T>>;

Properties<std::string> text_properties(const DeviceInfo& info) {
    return {{"id", info.id},
            {"name", info.name},
            {"vendor", info.vendor},
            {"kind", std::array{"gpu", "cpu", "accelerator"}.at(static_cast<std::size_t>(info.kind))},
            {"platform", info.platform},
            {"version", info.version},
            {"opencl_c_version", info.opencl_c_version},
            {"driver_version", info.driver_version},
            {"extensions", fmt::format("{}", fmt::join(info.extensions, " "))}};
}

Properties<std::uint64_t> number_properties(const Device& device) {
    const DeviceInfo& info = device.info();
    return {{"compute_units", info.compute_units},
            {"clock_mhz", info.clock_mhz},
            {"global_memory", info.global_memory},
            {"local_memory", info.local_memory},
            {"constant_memory", info.constant_memory},
            {"max_allocation", info.max_allocation},
            {"max_work_group_size", info.max_work_group_size},
            {"unified_memory", info.unified_memory},
            {"has_double", info.has_double},
            {"memory_in_use", device.memory_use().in_use}};
}

template <class T>
T property_named(const Properties<T>& properties, const char* property) {
    const std::string_view wanted = required_text(property, "property");
    std::vector<std::string_view> names;
    for (const auto& [name, value] : properties) {
        if (name == wanted) return value;
        names.push_back(name);
    }
    fail("'{}' is not one of its properties: {}", wanted, fmt::join(names, ", "));
}

}  // namespace
}  // namespace clave::c_api

using namespace clave;
using namespace clave::c_api;

int32_t CLAVE_CALL clave_device_count(int32_t* result) {
    return produce(__func__, result, [] { return devices().size(); });
}

int32_t CLAVE_CALL clave_device_open(const char* selector, clave_device* result) {
    return produce(__func__, result, [&] {
        return hold<Device>(optional_text(selector).empty() ? Device::best() : Device::open(selector));
    });
}

int32_t CLAVE_CALL clave_device_open_at(int32_t index, clave_device* result) {
    return produce(__func__, result, [&] {
        const std::vector<DeviceInfo> all = devices();
        if (index < 0 || index >= std::ssize(all))
            fail("index {} is out of range for {} devices", index, all.size());
        return hold<Device>(Device::open(all[index].id));
    });
}

int32_t CLAVE_CALL clave_device_text(clave_device device, const char* property, char* buffer,
                                     int32_t capacity, int32_t* length) {
    return guarded(__func__, [&] {
        const TextResult result(buffer, capacity, length);
        result.set(property_named(text_properties(device_of(device).info()), property));
    });
}

int32_t CLAVE_CALL clave_device_number(clave_device device, const char* property, double* result) {
    return produce(__func__, result,
                   [&] { return property_named(number_properties(device_of(device)), property); });
}

int32_t CLAVE_CALL clave_device_finish(clave_device device) {
    return guarded(__func__, [&] { device_of(device).finish(); });
}

int32_t CLAVE_CALL clave_device_release(clave_device device) {
    return release<Device>(__func__, device, "device");
}
