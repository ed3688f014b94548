#pragma once

#include <clave/device.hpp>

#include "runtime/cl.hpp"

#include <cstddef>
#include <vector>

namespace clave::detail {

struct FoundDevice {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    DeviceInfo info;
};

struct Machine {
    std::string loader_fault;  ///< empty where the ICD loader opened
    std::size_t platform_count = 0;
    std::vector<FoundDevice> devices;
    std::vector<DeviceInfo>
        too_old;  ///< those left out for their version, with only their names and `version`
};

/// The devices that are available and can compile OpenCL C 1.2, found once.
const Machine& machine();

/// Any device, also one that `machine` does not list, such as a sub-device.
FoundDevice find_device(cl_device_id device);

}  // namespace clave::detail
