#include "runtime/context.hpp"

#include <clave/interrupt.hpp>

#include "core/access.hpp"
#include "core/environment.hpp"
#include "core/fail.hpp"
#include "core/message.hpp"
#include "core/text.hpp"
#include "runtime/build_ahead.hpp"
#include "runtime/compiler.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/kernel_log.hpp"
#include "runtime/local_probe.hpp"
#include "runtime/settings.hpp"
#include "tuning/mesa.hpp"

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
               ? std::max(static_cast<int>(std::strtol(info.driver_version.c_str(), nullptr, 10)), 1)
               : 0;
}

int ptx_level_of(const DeviceInfo& info, cl_device_id device) {
    constexpr cl_device_info major_nv = 0x4000;
    constexpr cl_device_info minor_nv = 0x4001;
    if (!info.has_extension("cl_nv_device_attribute_query")) return 0;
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
      overrides_(environment("CLAVE_TESTING")),
      defaults_{this, Tuning(info_, overrides_)},
      device_(found.device),
      exact_division_((query<cl_device_fp_config>(clGetDeviceInfo, device_, CL_DEVICE_SINGLE_FP_CONFIG) &
                       CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0),
      checks_(check_mode_is_on()),
      pocl_version_(pocl_version_of(info_)),
      is_nvidia_(info_.platform == "NVIDIA CUDA"),
      // PoCL gives a level for its CUDA devices too, but has another compiler.
      ptx_level_(is_nvidia_ && defaults_.tuning[settings::portable] == 0 ? ptx_level_of(info_, device_) : 0),
      alignment_(query<cl_uint>(clGetDeviceInfo, device_, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8),
      handle_(queue != nullptr ? retain_context(queue) : create_context(found)),
      queue_(queue != nullptr ? Queue(pool_, queue)
                              : Queue(pool_, handle_.get(), device_, CL_QUEUE_PROFILING_ENABLE)),
      pool_(*this),
      rings_(*this),
      chosen_(families().size()),
      builtins_(defaults_.tuning[settings::kept_kernels]) {
    const InterruptScope uninterrupted(nullptr);  // the list of open devices is locked
    const bool gpu_shape = defaults_.tuning.gpu_shape;
    for (const Family* family : families()) {
        for (const ShippedRow& row : family->shipped) use({family, row.size_class, {}});
    }
    for (const TuningRow& row : stored_rows(info_, gpu_shape)) use(row);
    if (!limits_loops(info_) || gpu_shape) return;
    const Tuning tuning(info_, overrides_ + ",gpu_shape=1");
    Tuned& in_gpu_shape = tunings_.emplace(TuningValues{{"gpu_shape", 1}}, Tuned{this, tuning}).first->second;
    for (const Family* family : families()) {
        if (family->has_long_cpu_loops)
            std::fill_n(chosen_[family->index()].begin(), size_class_names.size(), &in_gpu_shape);
    }
}

// Nothing would drain this queue at exit any more.
Context::~Context() {
    if (!driver_is_alive() || is_exiting()) return;
    rings_.trim();
    queue_.drain();
    store_late_programs(this);
}

void Context::drain() noexcept {
    if (survives_main()) queue_.drain();
}

void Context::require_support(std::string_view operation, DType dtype) const {
    if (part_type(dtype.scalar()) == ScalarType::float64 && !info_.has_double) {
        fail("{}: {} cannot compute in {}; convert the data to {}, or use another device", operation,
             info_.name, DType(dtype.scalar()), dtype.is_complex() ? "complex64" : "float32");
    }
}

bool Context::builds_side_by_side() const {
    return is_nvidia_ || defaults_.tuning[settings::builds_ahead] != 0;
}

std::uint64_t Context::most_local_bytes() {
    if (const std::uint64_t known = most_local_bytes_; known != 0) return known;
    // A little under what a group can have on Hopper, the A100, other recent GPUs and Volta, and Turing.
    constexpr std::array<std::uint64_t, 4> sizes{220 << 10, 160 << 10, 92 << 10, 60 << 10};
    const bool is_limited = std::ranges::any_of(split(overrides_, ", "), [](std::string_view pair) {
        return pair.starts_with("local_memory=") || pair.starts_with("local_bytes=");
    });
    const std::uint64_t found = ptx_level_ >= 70 && !is_limited ? probe_local_memory(*this, sizes) : 0;
    return most_local_bytes_ = std::max(found, defaults_.tuning[settings::local_bytes]);
}

Tuned& Context::tuned(const Family& family, std::uint64_t items) const {
    const TuningTrial* const trial = TuningTrial::current;
    if (trial != nullptr && &trial->family == &family && trial->tuned.context == this) return trial->tuned;
    Tuned* const chosen = chosen_[family.index()][size_class_of(items)].load(std::memory_order_acquire);
    return chosen != nullptr ? *chosen : defaults_;
}

Tuned& Context::tuned_with(const TuningValues& values) {
    if (values.empty()) return defaults_;
    const std::scoped_lock lock(mutex_);
    if (const auto found = tunings_.find(values); found != tunings_.end()) return found->second;
    DeviceInfo info = info_;
    return tunings_.emplace(values, Tuned{this, Tuning(info, overrides_, values)}).first->second;
}

void Context::use(TuningRow row) {
    row.values.merge(row.family->shipped_values(info_, defaults_.tuning.gpu_shape, row.size_class));
    chosen_[row.family->index()][row.size_class] = &tuned_with(row.values);
}

KernelPtr Context::builtin(std::string_view key, const char* name, const std::function<std::string()>& source,
                           std::uint64_t most_registers, const std::function<std::string()>& title,
                           bool has_user_code) {
    require_compiler();
    BuildAhead* const ahead = BuildAhead::rehearsing();
    if (std::vector<std::string>* log = KernelLog::current; log != nullptr && ahead == nullptr) {
        if (std::string text = source(); std::find(log->begin(), log->end(), text) == log->end())
            log->push_back(std::move(text));
    }
    const KernelCache::Key own_key{in_scope() ? TuningScope::current : &defaults_, key};
    if (KernelPtr kernel = builtins_.find(own_key))
        return ahead != nullptr ? std::make_shared<NativeKernel>(*this) : std::move(kernel);
    if (ahead != nullptr && !ahead->is_new(key)) return std::make_shared<NativeKernel>(*this);
    auto build = [this, tuned = own_key.first, key = std::string(key), name = std::string(name),
                  text = source(), options = builtin_options(*this, most_registers),
                  title = title ? title() : name, has_user_code] {
        return builtins_.add({tuned, key}, digest(std::array<std::string_view, 3>{name, text, options}), [&] {
            const auto program = compile_builtin(*this, text, options, title);
            return std::make_shared<NativeKernel>(*this, program.get(), name, has_user_code);
        });
    };
    if (ahead == nullptr) return build();
    ahead->start(std::move(build));
    return std::make_shared<NativeKernel>(*this);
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
        fail(
            "{}: the arrays are on different queues of {}; copy one with to(device), or share its buffer "
            "with opencl::adopt",
            operation, first.name);
    }
    fail(
        "{}: the arrays are on different devices, {} ({}) and {} ({}); copy one with to(device), or in "
        "Python to_device",
        operation, first.id, first.name, second.id, second.name);
}

}  // namespace clave::detail
