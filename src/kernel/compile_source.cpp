#include "kernel/compile_source.hpp"

#include <clave/array.hpp>

#include "array/storage.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "kernel/build_log.hpp"
#include "os/os.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/trace/span.hpp"

#include <algorithm>
#include <cstring>

namespace clave::detail {
namespace {

namespace fs = std::filesystem;

/// A source's options for the driver. A folder whose name it would misread is reached through an alias,
/// which lives as long as this.
class DriverOptions {
public:
    DriverOptions(const Context& context, const Source& source) : text(source.flags()) {
        // In OpenCL C 1.2, PoCL 7.1's headers declare no image function without this.
        if (context.pocl_version() >= 6 && context.info().has_images) text += " -D__opencl_c_images=1";
        for (const fs::path& folder : source.folders()) {
            text += " -I " + (is_plain_word(folder.string()) ? folder.string() : alias_of(folder));
        }
    }

    std::string text;

private:
    std::string alias_of(const fs::path& folder) {
        std::error_code error;
        std::string alias = aliases_.add(folder, error);
        if (error)
            fail<FileError>("build: cannot link to '{}' from /tmp: {}", folder.string(), error.message());
        return alias;
    }

    os::FolderAliases aliases_;
};

constexpr const char* with_argument_info = " -cl-kernel-arg-info";

/// Only a message about the questions is an answer to them. Some compilers may not report the name from
/// `#line`.
bool refuses_a_question(std::string_view log) {
    const auto signs = {"clave_questions:", nvidia_source, "no member named", "incomplete type"};
    return std::any_of(signs.begin(), signs.end(),
                       [log](const char* sign) { return log.find(sign) != std::string_view::npos; });
}

/// A refusal leaves a type unchecked, so it is believed only when it is repeated. Other failures are errors.
Compilation compile_probe(Context& context, const Source& source, const std::string& probe,
                          bool reads_headers) {
    const DriverOptions options(context, source);
    Compilation compiled;
    int refusals = 0;
    for (int i = 0; i < most_build_tries && !compiled.program && refusals < 2; ++i) {
        compiled = compile(context, probe, options.text);
        if (!compiled.program && refuses_a_question(compiled.log)) ++refusals;
    }
    if (reads_headers) source.require_unchanged_headers();
    if (compiled.program || refusals == 2) return compiled;
    throw DeviceError(fmt::format("{}: the driver of {} failed to build a test of its types, without which "
                                  "arguments cannot be checked:\n{}",
                                  source.name(), context.info().name, compiled.log),
                      CL_BUILD_PROGRAM_FAILURE);
}

/// Macros that give a parameter to each kernel that has none.
std::string added_parameters(Context& context, cl_program program) {
    std::string macros;
    for (const std::string& name : kernel_names_of(program)) {
        const NativeKernel kernel(context, program, name);
        if (query<cl_uint>(clGetKernelInfo, kernel.handle(), CL_KERNEL_NUM_ARGS) == 0)
            macros += fmt::format("#define {0}(none) {0}(int clave_unused)\n", name);
    }
    return macros;
}

}  // namespace

std::vector<std::string> kernel_names_of(cl_program program) {
    if (query<std::size_t>(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS) == 0) return {};
    const std::string text = query_text(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES);
    const auto names = split(text, ";");
    return {names.begin(), names.end()};
}

CompiledSource compile_source(Context& context, const Source& source) {
    const DriverOptions options(context, source);
    CompiledSource compiled{compile_with_retries(context, source.text(), options.text + with_argument_info),
                            {}};
    // NVIDIA's assembler cannot read the argument info that its compiler writes for an empty parameter list.
    if (!compiled.program && compiled.log.find("Parsing error near '}'") != std::string::npos) {
        if (Compilation plain = compile(context, source.text(), options.text); plain.program) {
            const std::string text =
                no_warnings + added_parameters(context, plain.program.get()) + "#line 1\n" + source.text();
            if (ProgramHandle twin = compile(context, text, options.text + with_argument_info).program) {
                compiled = {std::move(plain), std::move(twin)};
            } else {
                compiled.log += "\nThis driver needs a parameter on a kernel that other code calls.";
            }
        }
    }
    compiled.log = translate_log(compiled.log, source);
    return compiled;
}

ProbeResult ask_compiler(const Device& device, const Source& source, const std::string& text,
                         const std::string& declarations, std::span<const std::string> questions, bool cached,
                         bool reads_headers) {
    cached = cached && !source.fingerprint().empty();
    Context& context = context_of(device, "build");
    const BuildSpan span("types in " + source.name());
    std::string probe = fmt::format(
        "{}#line 1\n{}\n#line 1 \"clave_questions\"\n{}__kernel void clave_probe(__global unsigned long* "
        "clave_answers) {{\n",
        no_warnings, text, declarations);
    for (const std::string& question : questions) probe += fmt::format("*clave_answers++ = {};\n", question);
    probe += "}\n";

    ProbeResult answers{std::vector<std::uint64_t>(questions.size()), {}};
    const std::size_t bytes = questions.size() * sizeof(std::uint64_t);
    const std::string key = cache_key(context, {"answers", source.fingerprint(), probe});
    if (auto entry = cached ? load_entry(key) : std::nullopt) {
        span.succeed(BuildSpan::Outcome::cached);
        if (entry->binary.size() != bytes) return {{}, std::move(entry->facts)};
        std::memcpy(answers.values.data(), entry->binary.data(), bytes);
        return answers;
    }

    const Compilation compiled = compile_probe(context, source, probe, reads_headers);
    if (!compiled.program) {
        if (cached) store_entry(key, {compiled.log, {}});
        return {{}, compiled.log};
    }
    auto results = Array<std::uint64_t>::uninitialized(device, questions.size());
    NativeKernel kernel(context, compiled.program.get(), "clave_probe");
    Launch(kernel).arg(storage_of(results, "build").buffer("build", Use::write)).run(1, 1);
    results.copy_to(answers.values);
    span.succeed(BuildSpan::Outcome::compiled);
    if (cached) store_entry(key, {{}, {reinterpret_cast<const char*>(answers.values.data()), bytes}});
    return answers;
}

}  // namespace clave::detail
