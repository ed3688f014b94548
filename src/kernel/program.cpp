#include <clave/program.hpp>

#include "core/access.hpp"
#include "core/fail.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "kernel/build_log.hpp"
#include "kernel/user_kernel.hpp"
#include "runtime/compiler.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clave {
namespace detail {

struct UserProgram {
    std::string name;
    std::string log;
    std::vector<std::shared_ptr<UserKernel>> kernels;
};

namespace {

constexpr std::uint64_t largest_source = 64 << 20;

void require_source_size(std::string_view name, std::uint64_t bytes) {
    if (bytes > largest_source) {
        fail<BuildError>("{} is {}, and the limit for source is {}", name, size_text(bytes),
                         size_text(largest_source));
    }
}

Program build_program(const Device& device, const Source& source) {
    const Compiled compiled = compile(context_of(device, "build"), source.text(), source.options());
    auto program = std::make_shared<UserProgram>();
    program->name = source.name();
    program->log = translate_log(compiled.log, source);
    if (!compiled.program) {
        fail<BuildError>("{} does not compile on {}:\n{}", source.name(), device.info().name, program->log);
    }

    std::vector<cl_kernel> handles;
    if (query<std::size_t>(clGetProgramInfo, compiled.program.get(), CL_PROGRAM_NUM_KERNELS) != 0) {
        const std::string names =
            query_text(clGetProgramInfo, compiled.program.get(), CL_PROGRAM_KERNEL_NAMES);
        for (const std::string_view name : split(names, ";")) {
            program->kernels.push_back(
                std::make_shared<UserKernel>(device, compiled.program.get(), std::string(name)));
            handles.push_back(program->kernels.back()->native.handle());
        }
    }
    std::vector<Signature> signatures = read_signatures(device, source, handles);
    for (std::size_t i = 0; i < signatures.size(); ++i)
        program->kernels[i]->signature = std::move(signatures[i]);

    Program result;
    Access::program(result) = std::move(program);
    return result;
}

const UserProgram& program_of(const Program& program) {
    if (!program) fail("the Program is default-constructed or moved from; get one from Device::build");
    return *Access::program(program);
}

}  // namespace
}  // namespace detail

Program Device::build(std::string_view source) const { return build(source, {}); }

Program Device::build(std::string_view source, const BuildOptions& options) const {
    detail::require_source_size("the source", source.size());
    return detail::build_program(*this, detail::Source(source, "", options));
}

Program Device::build_file(const std::string& path) const { return build_file(path, {}); }

Program Device::build_file(const std::string& path, const BuildOptions& options) const {
    detail::InputFile file(path);
    detail::require_source_size(path, file.remaining());
    return detail::build_program(*this, detail::Source(file.read(file.remaining()), path, options));
}

Kernel Program::kernel(std::string_view name) const {
    const detail::UserProgram& program = detail::program_of(*this);
    const auto found = std::find_if(program.kernels.begin(), program.kernels.end(),
                                    [&](const auto& kernel) { return kernel->native.name() == name; });
    if (found == program.kernels.end()) {
        const auto names = detail::nearest_first(name, kernel_names());
        detail::fail("{} has no kernel '{}'; {}{}", program.name, name,
                     names.empty() ? "it has no kernels at all" : "it has: ", fmt::join(names, ", "));
    }
    Kernel kernel;
    kernel.kernel_ = *found;
    return kernel;
}

std::vector<std::string> Program::kernel_names() const {
    std::vector<std::string> names;
    for (const auto& kernel : detail::program_of(*this).kernels) names.push_back(kernel->native.name());
    return names;
}

const std::string& Program::log() const { return detail::program_of(*this).log; }

}  // namespace clave
