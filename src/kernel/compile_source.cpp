#include "kernel/compile_source.hpp"

#include <clave/array.hpp>

#include "array/storage.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "kernel/build_log.hpp"
#include "os/os.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/trace/span.hpp"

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
    CompiledSource compiled{compile(context, source.text(), options.text + with_argument_info), {}};
    // NVIDIA's assembler cannot read the argument info that its compiler writes for an empty parameter list.
    if (!compiled.program && compiled.log.find("Parsing error near '}'") != std::string::npos) {
        if (Compiled plain = compile(context, source.text(), options.text); plain.program) {
            const std::string text =
                no_warnings + added_parameters(context, plain.program.get()) + source.text();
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

Answers ask_compiler(const Device& device, const Source& source, const std::string& text,
                     std::span<const std::string> questions, bool cached) {
    cached = cached && !source.fingerprint().empty();
    Context& context = context_of(device, "build");
    const BuildSpan span("types in " + source.name());
    std::string probe =
        no_warnings + text + "__kernel void clave_probe(__global unsigned long* clave_answers) {\n";
    for (const std::string& question : questions) probe += fmt::format("*clave_answers++ = {};\n", question);
    probe += "}\n";

    Answers answers{std::vector<std::uint64_t>(questions.size()), {}};
    const std::size_t bytes = questions.size() * sizeof(std::uint64_t);
    const std::string key = cache_key(context, {"answers", source.fingerprint(), probe});
    if (auto entry = cached ? load_entry(key) : std::nullopt) {
        span.succeed(BuildSpan::Outcome::cached);
        if (entry->binary.size() != bytes) return {{}, std::move(entry->facts)};
        std::memcpy(answers.values.data(), entry->binary.data(), bytes);
        return answers;
    }

    const Compiled compiled = compile(context, probe, DriverOptions(context, source).text);
    if (!source.headers_are_unchanged()) {
        fail("{}: a header has changed or gone since the program was built; build it again", source.name());
    }
    if (!compiled.program) {
        // Any other failure may be the machine's, and pass.
        if (cached && compiled.log.find("no member named") != std::string::npos)
            store_entry(key, {compiled.log, {}});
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

// Each branch defines a macro of its own, and the compiler is asked which are defined.
std::string live_text(const Device& device, const Source& source) {
    std::string code = without_comments(source.text());
    std::string marked;
    std::string defaults;
    std::vector<std::string> questions{"1"};
    std::vector<std::size_t> open{0};
    std::vector<std::pair<std::string_view, std::size_t>> lines;
    for (std::string_view rest = code; !rest.empty();) {
        const std::string_view line = take_line(rest);
        marked += lines.emplace_back(line, open.back()).first;
        const std::string_view directive = trim(line).starts_with('#') ? trim(trim(line).substr(1)) : "";
        if (open.size() > 1 && (directive.starts_with("el") || directive.starts_with("endif")))
            open.pop_back();
        if (!directive.starts_with("if") && !directive.starts_with("el")) continue;
        open.push_back(questions.size());
        const std::string& macro = questions.emplace_back(fmt::format("CLAVE_BRANCH_{}", open.back()));
        marked += fmt::format("#define {} 1\n", macro);
        defaults += fmt::format("#ifndef {0}\n#define {0} 0\n#endif\n", macro);
    }
    const auto live = questions.size() > 1
                          ? ask_compiler(device, source, marked + defaults, questions, true).values
                          : std::vector<std::uint64_t>();
    if (live.empty()) return code;
    std::string text;
    for (const auto& [line, branch] : lines) text += live[branch] != 0 ? line : "";
    return text;
}

}  // namespace clave::detail
