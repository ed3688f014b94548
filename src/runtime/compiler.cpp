#include "runtime/compiler.hpp"

#include "core/embedded.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "runtime/context.hpp"

namespace clave::detail {

Compiled compile(Context& context, const std::string& source, const std::string& options) {
    require_compiler();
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

ProgramHandle compile_builtin(Context& context, const std::string& source) {
    std::string options = fmt::format("-cl-std=CL1.2 -DPREFETCH_BYTES={}", context.tuning().prefetch_bytes);
    if (context.has_exact_division()) options += " -cl-fp32-correctly-rounded-divide-sqrt";
    if (context.tuning().portable) options += " -DPORTABLE";
    Compiled compiled =
        compile(context, fmt::format("{}{}{}", no_warnings, embedded("runtime/prelude.cl"), source), options);
    if (!compiled.program) {
        throw DeviceError(fmt::format("the driver of {} cannot compile one of Clave's own kernels:\n{}",
                                      context.info().name, compiled.log),
                          CL_BUILD_PROGRAM_FAILURE);
    }
    return std::move(compiled.program);
}

}  // namespace clave::detail
