#include "runtime/context.hpp"

#include "core/access.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "runtime/compiler.hpp"
#include "runtime/kernel_log.hpp"

#include <algorithm>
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

ContextHandle retain_context(cl_command_queue queue) {
    auto* context = query<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
    check(clRetainContext(context), "retaining a context");
    return ContextHandle(context);
}

int pocl_version_of(const DeviceInfo& info) {
    return info.platform == "Portable Computing Language"
               ? std::max(std::atoi(info.driver_version.c_str()), 1)
               : 0;
}

/// PoCL answers this query for its CUDA devices too, but has another compiler.
int ptx_level_of(const DeviceInfo& info, cl_device_id device) {
    constexpr cl_device_info major_nv = 0x4000;
    constexpr cl_device_info minor_nv = 0x4001;
    if (info.platform != "NVIDIA CUDA" || !info.has_extension("cl_nv_device_attribute_query")) return 0;
    return static_cast<int>(10 * query<cl_uint>(clGetDeviceInfo, device, major_nv) +
                            query<cl_uint>(clGetDeviceInfo, device, minor_nv));
}

bool check_mode_is_on() {
    const std::string_view text = environment("CLAVE_CHECK");
    if (!text.empty() && text != "0" && text != "1") fail("CLAVE_CHECK is 1 or 0, not '{}'", excerpt(text));
    return text == "1";
}

}  // namespace

Context::Context(const FoundDevice& found) : Context(found, nullptr) {}

Context::Context(const FoundDevice& found, cl_command_queue queue)
    : info_(found.info),
      tuning_(choose_tuning(info_, environment("CLAVE_TESTING"))),
      device_(found.device),
      exact_division_((query<cl_device_fp_config>(clGetDeviceInfo, device_, CL_DEVICE_SINGLE_FP_CONFIG) &
                       CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0),
      checks_(check_mode_is_on()),
      pocl_version_(pocl_version_of(info_)),
      ptx_level_(tuning_.portable ? 0 : ptx_level_of(info_, device_)),
      alignment_(query<cl_uint>(clGetDeviceInfo, device_, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8),
      handle_(queue != nullptr ? retain_context(queue) : create_context(found)),
      queue_(queue != nullptr ? Queue(queue) : Queue(handle_.get(), device_, CL_QUEUE_PROFILING_ENABLE)),
      pool_(*this),
      rings_(*this) {}

// Nothing would drain this queue at exit any more.
Context::~Context() {
    if (!driver_is_alive() || is_exiting()) return;
    rings_.trim();
    queue_.drain();
}

void Context::drain() noexcept {
    // Oclgrind runs nothing unless it is waited for, and by now has destroyed what it would run it with.
    if (info_.platform != "Oclgrind") queue_.drain();
}

void Context::require_support(std::string_view operation, DType dtype) const {
    if (dtype.scalar() == ScalarType::float64 && !info_.has_double) {
        fail("{}: {} cannot compute in float64; convert the data to float32, or use another device",
             operation, info_.name);
    }
}

NativeKernel& Context::builtin(std::string_view key, const char* name,
                               const std::function<std::string()>& source, std::uint64_t most_registers) {
    require_compiler();
    if (std::vector<std::string>* log = KernelLog::current) {
        if (std::string text = source(); std::find(log->begin(), log->end(), text) == log->end())
            log->push_back(std::move(text));
    }
    std::unique_lock lock(mutex_);
    auto found = builtins_.find(key);
    if (found == builtins_.end()) found = builtins_.try_emplace(std::string(key)).first;
    Builtin& builtin = found->second;
    lock.unlock();  // a build takes long, and must not hold up other kernels

    const std::scoped_lock building(builtin.building);
    if (!builtin.kernel) {
        builtin.kernel = std::make_unique<NativeKernel>(
            *this, compile_builtin(*this, source(), most_registers).get(), name);
    }
    return *builtin.kernel;
}

std::size_t Context::builtin_count() const {
    const std::scoped_lock lock(mutex_);
    return builtins_.size();
}

cl_sampler Context::sampler(bool normalized, cl_addressing_mode addressing, cl_filter_mode filter) {
    const std::scoped_lock lock(mutex_);
    SamplerHandle& sampler = samplers_[{normalized, addressing, filter}];
    cl_int status = CL_SUCCESS;
    if (!sampler)
        sampler.reset(
            clCreateSampler(handle(), normalized ? CL_TRUE : CL_FALSE, addressing, filter, &status));
    check(status, "creating a sampler");
    return sampler.get();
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
    if (Access::context(a)->device() == Access::context(b)->device()) {
        fail("{}: the arrays are on different queues of {}; share one's buffer with opencl::adopt", operation,
             first.name);
    }
    fail("{}: the arrays are on different devices, {} ({}) and {} ({}); copy one through the host", operation,
         first.id, first.name, second.id, second.name);
}

}  // namespace clave::detail
