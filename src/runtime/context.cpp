#include "runtime/context.hpp"

#include "core/access.hpp"
#include "core/fail.hpp"
#include "runtime/compiler.hpp"

#include <array>
#include <cstdlib>

namespace clave::detail {
namespace {

ContextHandle create_context(const FoundDevice& found) {
    const std::array<cl_context_properties, 3> properties{
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(found.platform), 0};
    cl_int status = CL_SUCCESS;
    ContextHandle context(clCreateContext(properties.data(), 1, &found.device, nullptr, nullptr, &status));
    check(status, fmt::format("opening {}", found.info.name));
    return context;
}

/// In bytes, or 0 for none at all: PoCL 7.1 aborts once short-lived sub-buffers and their parent are used in
/// turn, and its tracking of them was rewritten in the time of version 6.
std::uint64_t sub_buffer_alignment(const FoundDevice& found) {
    const DeviceInfo& info = found.info;
    if (info.platform == "Portable Computing Language" && std::atoi(info.driver_version.c_str()) >= 6)
        return 0;
    return query<cl_uint>(clGetDeviceInfo, found.device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
}

std::string_view testing_overrides() {
    const char* text = std::getenv("CLAVE_TESTING");
    return text != nullptr ? text : "";
}

}  // namespace

Context::Context(const FoundDevice& found)
    : info_(found.info),
      tuning_(choose_tuning(info_, testing_overrides())),
      device_(found.device),
      exact_division_((query<cl_device_fp_config>(clGetDeviceInfo, device_, CL_DEVICE_SINGLE_FP_CONFIG) &
                       CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0),
      sub_buffer_alignment_(sub_buffer_alignment(found)),
      handle_(create_context(found)),
      queue_(handle_.get(), device_),
      pool_(*this) {}

void Context::require_support(std::string_view operation, DType dtype) const {
    if (dtype.scalar() == ScalarType::float64 && !info_.has_double) {
        fail("{}: {} cannot compute in float64; convert the data to float32, or use another device",
             operation, info_.name);
    }
}

NativeKernel& Context::builtin(std::string_view key, const char* name,
                               const std::function<std::string()>& source) {
    require_compiler();
    std::unique_lock lock(mutex_);
    auto found = builtins_.find(key);
    if (found == builtins_.end()) found = builtins_.try_emplace(std::string(key)).first;
    Builtin& builtin = found->second;
    lock.unlock();  // a build takes long, and must not hold up other kernels

    const std::scoped_lock building(builtin.building);
    if (!builtin.kernel) {
        builtin.kernel = std::make_unique<NativeKernel>(*this, compile_builtin(*this, source()).get(), name);
    }
    return *builtin.kernel;
}

std::size_t Context::builtin_count() const {
    const std::scoped_lock lock(mutex_);
    return builtins_.size();
}

Context& context_of(const Device& device, std::string_view operation) {
    if (!device) {
        fail(
            "{}: there is no device, because the handle or array is default-constructed or moved from; "
            "start from Device::best()",
            operation);
    }
    return *Access::context(device);
}

void require_same_device(std::string_view operation, const Device& a, const Device& b) {
    if (a == b) return;
    const DeviceInfo& first = context_of(a, operation).info();
    const DeviceInfo& second = context_of(b, operation).info();
    fail("{}: the arrays are on different devices, {} ({}) and {} ({}); copy one through the host", operation,
         first.id, first.name, second.id, second.name);
}

}  // namespace clave::detail
