#include "runtime/compiler.hpp"

#include <clave/interrupt.hpp>

#include "core/embedded.hpp"
#include "core/environment.hpp"
#include "core/fail.hpp"
#include "core/interrupt.hpp"
#include "core/text.hpp"
#include "os/os.hpp"
#include "runtime/context.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/pocl.hpp"
#include "runtime/settings.hpp"
#include "runtime/trace/span.hpp"
#include "tuning/mesa.hpp"

#include <algorithm>
#include <chrono>
#include <mutex>

namespace clave::detail {
namespace {

/// Lasts for a call that builds. PoCL would answer Ctrl-C by deleting the build's files, and ends the process
/// if its linker is killed, so a program that means to outlive Ctrl-C hears it only afterwards.
class BuildGuard {
public:
    explicit BuildGuard(const Context& context, bool from_source = false) {
        require_compiler();
        poll_interrupt();
        if (context.pocl_version() == 0) return;
        require_pocl_can_build(context.pocl_version(), from_source);
        held_.emplace();
    }

private:
    std::optional<os::HeldInterrupt> held_;
};

bool names_an_error(std::string_view log) { return lower_case(log).find("error") != std::string::npos; }

struct LatePrograms {
    struct Program {
        Context* context;
        std::string key;
        std::shared_ptr<_cl_program> handle;
    };

    /// Never destroyed, since other threads may build on while one exits.
    static LatePrograms& all() {
        static LatePrograms* const programs = std::make_unique<LatePrograms>().release();
        return *programs;
    }

    std::mutex mutex;
    std::vector<Program> waiting;
};

void store_builtin(Context& context, const std::string& key, const std::shared_ptr<_cl_program>& program) {
    if (context.pocl_version() == 0 || !os::threads_run_during_exit)
        return store_program(context, key, program.get(), {});
    constexpr std::size_t most_waiting = 64;  // more than there will be time for
    LatePrograms& late = LatePrograms::all();
    const std::scoped_lock lock(late.mutex);
    if (late.waiting.size() < most_waiting && cache_accepts_entries())
        late.waiting.push_back({&context, key, program});
}

}  // namespace

Compilation compile(Context& context, const std::string& source, const std::string& options) {
    const BuildGuard guard(context, /*from_source=*/true);
    const char* text = source.c_str();
    cl_int status = CL_SUCCESS;
    ProgramHandle program(clCreateProgramWithSource(context.handle(), 1, &text, nullptr, &status));
    check(status, "creating a program");

    cl_device_id device = context.device();
    status = clBuildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr);
    if (status == CL_INVALID_BUILD_OPTIONS) fail<BuildError>("the driver refuses the options '{}'", options);
    if (status != CL_BUILD_PROGRAM_FAILURE) check(status, "compiling a program");
    std::string log(trim(query_text(clGetProgramBuildInfo, program.get(), device, CL_PROGRAM_BUILD_LOG)));
    return {status == CL_SUCCESS ? std::move(program) : nullptr, std::move(log)};
}

Compilation compile_with_retries(Context& context, const std::string& source, const std::string& options) {
    Compilation compiled;
    for (int i = 0; i < most_build_tries && !compiled.program && !names_an_error(compiled.log); ++i)
        compiled = compile(context, source, options);
    return compiled;
}

std::string cache_key(const Context& context, std::vector<std::string_view> inputs) {
    const DeviceInfo& info = context.info();
    // The number is the version of what entries hold.
    inputs.insert(inputs.end(), {"2", version(), info.name, info.vendor, info.version, info.driver_version,
                                 info.platform_version, info.has_double ? "double" : ""});
    inputs.insert(inputs.end(), info.extensions.begin(), info.extensions.end());
    // Drivers add these to every build's options.
    for (const char* name : {"POCL_EXTRA_BUILD_FLAGS", "OCLGRIND_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS",
                             "AMD_OCL_BUILD_OPTIONS_APPEND"}) {
        inputs.push_back(environment(name));
    }
    return digest(inputs);
}

std::optional<CachedProgram> load_program(Context& context, const std::string& key,
                                          const std::string& options) {
    require_compiler();
    std::optional<CacheEntry> entry = load_entry(key);
    if (!entry) return std::nullopt;
    const BuildGuard guard(context);
    cl_device_id device = context.device();
    const std::size_t size = entry->binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(entry->binary.data());
    cl_int status = CL_SUCCESS;
    ProgramHandle program(
        clCreateProgramWithBinary(context.handle(), 1, &device, &size, &bytes, nullptr, &status));
    if (status == CL_SUCCESS)
        status = clBuildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr);
    if (status != CL_SUCCESS) return std::nullopt;
    return CachedProgram{std::move(program), std::move(entry->facts)};
}

void store_program(Context& context, const std::string& key, cl_program program, std::string facts) {
    if (!cache_accepts_entries()) return;  // PoCL compiles every kernel once more for its binary
    try {
        const BuildGuard guard(context);
        // An adopted context may have several devices, and there is a slot for each.
        const auto devices = query_list<cl_device_id>(clGetProgramInfo, program, CL_PROGRAM_DEVICES);
        const auto sizes = query_list<std::size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
        const auto own = static_cast<std::size_t>(
            std::find(devices.begin(), devices.end(), context.device()) - devices.begin());
        if (sizes.size() != devices.size() || own == sizes.size() || sizes[own] == 0) return;
        std::vector<std::string> binaries(sizes.size());
        std::vector<char*> slots(sizes.size());
        for (std::size_t i = 0; i < sizes.size(); ++i) slots[i] = binaries[i].assign(sizes[i], '\0').data();
        check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, slots.size() * sizeof(char*), slots.data(),
                               nullptr),
              "fetching a binary");
        store_entry(key, {std::move(facts), std::move(binaries[own])});
    } catch (const Error&) {
        return;  // the program itself is sound
    }
}

void store_late_programs(const Context* context) noexcept {
    const InterruptScope uninterrupted(nullptr);
    const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(3);
    LatePrograms& late = LatePrograms::all();
    const std::scoped_lock lock(late.mutex);
    std::erase_if(late.waiting, [&](const LatePrograms::Program& program) {
        if (context != nullptr && program.context != context) return false;
        try {
            if (std::chrono::steady_clock::now() < end)
                store_program(*program.context, program.key, program.handle.get(), {});
        } catch (
            const std::exception&) {  // NOLINT(bugprone-empty-catch): it only costs the next process time
        }
        return true;
    });
}

std::string builtin_options(const Context& context, std::uint64_t most_registers) {
    std::string options = fmt::format("-cl-std=CL1.2 -DPREFETCH_BYTES={} -DGPU_SHAPE={:d} -DPTX_LEVEL={}",
                                      context.tuning()[settings::prefetch_bytes], context.tuning().gpu_shape,
                                      context.ptx_level());
    if (context.has_exact_division()) options += " -cl-fp32-correctly-rounded-divide-sqrt";
    if (most_registers != 0 && context.ptx_level() != 0)
        options += fmt::format(" -DLIMITS_REGISTERS -cl-nv-maxrregcount={}", most_registers);
    if (is_rusticl(context.info())) options += " -DRUSTICL";
    if (is_llvmpipe(context.info())) options += " -DLLVMPIPE";
    if (context.tuning()[settings::portable] != 0) options += " -DPORTABLE";
    return options;
}

std::shared_ptr<_cl_program> compile_builtin(Context& context, const std::string& source,
                                             const std::string& options, std::string_view title) {
    const BuildSpan span(title);
    const std::string text = fmt::format("{}{}{}", no_warnings, embedded("runtime/prelude.cl"), source);
    const std::string key = cache_key(context, {"builtin", text, options});
    if (auto cached = load_program(context, key, options)) {
        span.succeed(BuildSpan::Outcome::cached);
        return std::move(cached->program);
    }

    Compilation compiled = compile_with_retries(context, text, options);
    if (!compiled.program) {
        throw DeviceError(fmt::format("the driver of {} cannot compile one of Clave's own kernels:\n{}",
                                      context.info().name, compiled.log),
                          CL_BUILD_PROGRAM_FAILURE);
    }
    std::shared_ptr<_cl_program> program = std::move(compiled.program);
    store_builtin(context, key, program);
    span.succeed(BuildSpan::Outcome::compiled);
    return program;
}

}  // namespace clave::detail
