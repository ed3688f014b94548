#include "runtime/discovery.hpp"

#include "core/fail.hpp"
#include "core/text.hpp"
#include "os/os.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

namespace clave {
namespace detail {
namespace {

DeviceKind kind_of(cl_device_type type) {
    if ((type & CL_DEVICE_TYPE_GPU) != 0) return DeviceKind::gpu;
    return (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceKind::cpu : DeviceKind::accelerator;
}

std::string device_text(cl_device_id device, cl_uint key) {
    return std::string(trim(query_text(clGetDeviceInfo, device, key)));
}

/// The version of a device or of its compiler, if that is before 1.2. Mesa's Clover is such a driver, and one
/// package installs it beside Rusticl.
std::optional<std::string> outdated_version(cl_device_id device) {
    // OpenCL 1.0 does not know the second question.
    for (const auto& [key, start] :
         {std::pair(CL_DEVICE_VERSION, "OpenCL "), std::pair(CL_DEVICE_OPENCL_C_VERSION, "OpenCL C ")}) {
        const std::string text = device_text(device, key);
        for (const char* number : {"1.0", "1.1"}) {
            if (std::string version = fmt::format("{}{}", start, number); text.starts_with(version))
                return version;
        }
    }
    return std::nullopt;
}

/// What a selector matches, which a device of any version can tell.
DeviceInfo identify(cl_platform_id platform, cl_device_id device, std::string id) {
    DeviceInfo info;
    info.id = std::move(id);
    info.name = device_text(device, CL_DEVICE_NAME);
    info.vendor = device_text(device, CL_DEVICE_VENDOR);
    info.kind = kind_of(query<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_TYPE));
    info.platform = query_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME);
    info.platform_vendor = query_text(clGetPlatformInfo, platform, CL_PLATFORM_VENDOR);
    return info;
}

DeviceInfo describe(cl_platform_id platform, cl_device_id device, std::string id) {
    const auto text = [&](cl_uint key) { return device_text(device, key); };
    const auto small = [&](cl_uint key) { return query<cl_uint>(clGetDeviceInfo, device, key); };
    const auto large = [&](cl_uint key) { return query<cl_ulong>(clGetDeviceInfo, device, key); };
    const auto size = [&](cl_uint key) { return query<std::size_t>(clGetDeviceInfo, device, key); };

    DeviceInfo info = identify(platform, device, std::move(id));
    info.platform_version = query_text(clGetPlatformInfo, platform, CL_PLATFORM_VERSION);
    info.version = text(CL_DEVICE_VERSION);
    info.opencl_c_version = text(CL_DEVICE_OPENCL_C_VERSION);
    info.driver_version = text(CL_DRIVER_VERSION);
    info.compute_units = small(CL_DEVICE_MAX_COMPUTE_UNITS);
    info.clock_mhz = small(CL_DEVICE_MAX_CLOCK_FREQUENCY);
    info.global_memory = large(CL_DEVICE_GLOBAL_MEM_SIZE);
    info.local_memory = large(CL_DEVICE_LOCAL_MEM_SIZE);
    info.constant_memory = large(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    info.cache_size = large(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
    // So every size and offset within an array fits a size_t, in a 32-bit program too.
    info.max_allocation = std::min<std::uint64_t>(large(CL_DEVICE_MAX_MEM_ALLOC_SIZE), PTRDIFF_MAX);
    info.max_parameter_size = size(CL_DEVICE_MAX_PARAMETER_SIZE);
    info.max_work_group_size = size(CL_DEVICE_MAX_WORK_GROUP_SIZE);
    const auto sizes = query_list<std::size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
    info.max_work_item_sizes.assign(sizes.begin(), sizes.end());
    info.unified_memory = small(CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
    info.has_images = small(CL_DEVICE_IMAGE_SUPPORT) != 0;
    const std::string extensions = text(CL_DEVICE_EXTENSIONS);
    for (const std::string_view extension : split(extensions, " ")) info.extensions.emplace_back(extension);
    info.has_double = info.has_extension("cl_khr_fp64");
    return info;
}

/// A driver with nothing to offer answers with an error, which must not hide the other drivers. One that may
/// pass goes to `passing_failure`.
template <class Id>
std::vector<Id> list_ids(cl_int& passing_failure, auto function, auto... keys) {
    cl_uint count = 0;
    const cl_int status = function(keys..., 0, nullptr, &count);
    if (status == CL_OUT_OF_HOST_MEMORY || status == CL_OUT_OF_RESOURCES) passing_failure = status;
    if (status != CL_SUCCESS || count == 0) return {};
    std::vector<Id> ids(count);
    check_device(function(keys..., count, ids.data(), nullptr), "listing the OpenCL devices");
    return ids;
}

Machine discover(bool is_last_try = false) {
    // PoCL starts its threads here, and ends the process if Ctrl-C kills a linker that one of them runs.
    const os::HeldInterrupt held;
    Machine found;
    found.loader_fault = open_loader();
    if (!found.loader_fault.empty()) return found;
    cl_int failure = CL_SUCCESS;
    for (cl_platform_id platform : list_ids<cl_platform_id>(failure, clGetPlatformIDs)) {
        const auto ids = list_ids<cl_device_id>(failure, clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL);
        for (std::size_t i = 0; i < ids.size(); ++i) {
            const auto has = [&](cl_uint key) { return query<cl_bool>(clGetDeviceInfo, ids[i], key) != 0; };
            // A driver that is registered twice is listed twice by some loaders.
            const bool seen = std::any_of(found.devices.begin(), found.devices.end(),
                                          [&](const FoundDevice& other) { return other.device == ids[i]; });
            if (seen || !has(CL_DEVICE_AVAILABLE) || !has(CL_DEVICE_COMPILER_AVAILABLE)) continue;
            const std::string id = fmt::format("{}:{}", found.platform_count, i);
            if (const auto version = outdated_version(ids[i])) {
                found.too_old.emplace_back(identify(platform, ids[i], id)).version = *version;
            } else {
                found.devices.push_back({platform, ids[i], describe(platform, ids[i], id)});
            }
        }
        ++found.platform_count;
    }
    // The answer is kept for good, so a failure must not pass for a machine without devices.
    if (found.devices.empty() && failure != CL_SUCCESS)
        throw_device_error(failure, "listing the OpenCL devices", "'clave doctor' looks for the cause");
    // Nor for one without its GPU. A driver that fails twice is broken, and must not stop the others.
    return failure == CL_SUCCESS || is_last_try ? found : discover(true);
}

}  // namespace

const Machine& machine() {
    // Never destroyed: a static destructor of the user's may come later.
    static const Machine* const found = std::make_unique<Machine>(discover()).release();
    return *found;
}

FoundDevice find_device(cl_device_id device) {
    for (const FoundDevice& found : machine().devices) {
        if (found.device == device) return found;
    }
    if (const auto version = outdated_version(device))
        fail("adopt: the queue's device has only {}, and Clave needs 1.2", *version);
    auto* platform = query<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
    return {platform, device, describe(platform, device, "adopted")};
}

}  // namespace detail

bool DeviceInfo::has_extension(std::string_view extension) const {
    return std::find(extensions.begin(), extensions.end(), extension) != extensions.end();
}

std::vector<DeviceInfo> devices() {
    std::vector<DeviceInfo> list;
    for (const detail::FoundDevice& found : detail::machine().devices) list.push_back(found.info);
    return list;
}

}  // namespace clave
