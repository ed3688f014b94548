#pragma once

#include <clave/device.hpp>

#include "kernel/signature.hpp"
#include "runtime/launch.hpp"

#include <string>
#include <utility>

namespace clave::detail {

/// What a `Kernel` is a handle on.
struct UserKernel {
    UserKernel(Device owner, cl_program program, std::string name)
        : device(std::move(owner)),
          context(context_of(device, "build")),
          native(context, program, std::move(name)) {}

    Device device;
    Context& context;
    NativeKernel native;
    Signature signature;
};

}  // namespace clave::detail
