#include <clave/program.hpp>

#include "core/access.hpp"
#include "core/fail.hpp"
#include "core/message.hpp"
#include "kernel/compile_source.hpp"
#include "kernel/user_kernel.hpp"
#include "runtime/compiler.hpp"
#include "runtime/trace/span.hpp"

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

Program make_program(const Device& device, const std::shared_ptr<const Source>& source, cl_program built,
                     ProgramFacts facts) {
    auto program = std::make_shared<UserProgram>();
    program->name = source->name();
    program->log = std::move(facts.log);
    for (Signature& signature : facts.signatures) {
        program->kernels.push_back(std::make_shared<UserKernel>(device, source, built, std::move(signature)));
    }
    Program result;
    Access::program(result) = std::move(program);
    return result;
}

Program build_program(const Device& device, std::string_view text, const std::string& path,
                      const BuildOptions& options) {
    Context& context = context_of(device, "build");
    const auto source = std::make_shared<const Source>(text, path, options);
    const BuildSpan span(source->name());
    const auto finish = [&](BuildSpan::Outcome outcome, cl_program built, ProgramFacts facts) {
        Program program = make_program(device, source, built, std::move(facts));
        // Source without a file is known by its kernels.
        span.succeed(outcome, path.empty() ? fmt::format("{}", fmt::join(program.kernel_names(), ", ")) : "");
        return program;
    };
    const bool cacheable = !source->fingerprint().empty();
    const std::string key = cache_key(context, {"program 3", source->fingerprint()});
    if (const auto cached = cacheable ? load_program(context, key, source->flags()) : std::nullopt) {
        if (auto facts = decode_facts(cached->facts))
            return finish(BuildSpan::Outcome::cached, cached->program.get(), std::move(*facts));
    }

    const CompiledSource compiled = compile_source(context, *source);
    if (!compiled.program) {
        fail<BuildError>("{} does not compile on {}:\n{}", source->name(), device.info().name, compiled.log);
    }
    ProgramFacts facts{compiled.log, read_signatures(device, *source, compiled)};
    // A header saved during the build would leave the new program under the old key.
    if (cacheable && !facts.signatures.empty() && source->headers_are_unchanged()) {
        store_program(context, key, compiled.program.get(), encode_facts(facts));
    }
    return finish(BuildSpan::Outcome::compiled, compiled.program.get(), std::move(facts));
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
    return detail::build_program(*this, source, "", options);
}

Program Device::build_file(const std::string& path) const { return build_file(path, {}); }

Program Device::build_file(const std::string& path, const BuildOptions& options) const {
    return detail::build_program(*this, detail::read_source(path), path, options);
}

std::shared_ptr<detail::UserKernel> detail::find_kernel(const Program& program, std::string_view name) {
    const auto& kernels = program_of(program).kernels;
    const auto found = std::find_if(kernels.begin(), kernels.end(),
                                    [&](const auto& kernel) { return kernel->native.name() == name; });
    if (found == kernels.end()) {
        const auto names = nearest_first(name, program.kernel_names());
        fail("{} has no kernel '{}'; {}{}", program_of(program).name, name,
             names.empty() ? "it has no kernels at all" : "it has: ", fmt::join(names, ", "));
    }
    return *found;
}

Kernel Program::kernel(std::string_view name) const {
    Kernel kernel;
    kernel.kernel_ = detail::find_kernel(*this, name);
    return kernel;
}

std::vector<std::string> Program::kernel_names() const {
    std::vector<std::string> names;
    for (const auto& kernel : detail::program_of(*this).kernels) names.push_back(kernel->native.name());
    return names;
}

const std::string& Program::log() const { return detail::program_of(*this).log; }

}  // namespace clave
