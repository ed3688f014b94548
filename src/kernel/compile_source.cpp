#include "kernel/compile_source.hpp"

#include <clave/array.hpp>

#include "array/storage.hpp"
#include "core/fail.hpp"
#include "kernel/build_log.hpp"
#include "runtime/disk_cache.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>

namespace clave::detail {
namespace {

namespace fs = std::filesystem;

/// A source's options for the driver. A folder whose name it would misread is reached through a temporary
/// link, which lives as long as this.
class DriverOptions {
public:
    DriverOptions(const Context& context, const Source& source) : text(source.flags()) {
        // In OpenCL C 1.2, PoCL 7.1's headers declare no image function without this.
        if (context.pocl_version() >= 6 && context.info().has_images) text += " -D__opencl_c_images=1";
        for (const fs::path& folder : source.folders()) {
            text += " -I " + (is_plain_word(folder.native()) ? folder.string() : link_to(folder));
        }
    }

    std::string text;

private:
    struct Remove {
        void operator()(const std::string* folder) const {
            std::error_code error;
            fs::remove_all(*folder, error);
        }
    };

    std::string link_to(const fs::path& target) {
        std::error_code error;
        if (!made_ && mkdtemp(folder_.data()) != nullptr) made_.reset(&folder_);
        if (!made_) error.assign(errno, std::generic_category());
        std::string link = fmt::format("{}/{}", folder_, count_++);
        if (!error) fs::create_directory_symlink(target, link, error);
        if (error)
            fail<FileError>("build: cannot link to '{}' from /tmp: {}", target.string(), error.message());
        return link;
    }

    std::string folder_ = "/tmp/clave-XXXXXX";  // not TMPDIR, which may itself hold a space
    std::unique_ptr<const std::string, Remove> made_;
    int count_ = 0;
};

}  // namespace

Compiled compile_source(Context& context, const Source& source) {
    const DriverOptions options(context, source);
    Compiled compiled = compile(context, source.text(), options.text);
    compiled.log = translate_log(compiled.log, source);
    return compiled;
}

Answers ask_compiler(const Device& device, const Source& source, const std::string& preamble,
                     std::span<const std::string> questions, bool cached) {
    cached = cached && !source.fingerprint().empty();
    Context& context = context_of(device, "build");
    std::string probe = preamble + "__kernel void clave_probe(__global unsigned long* clave_answers) {\n";
    for (const std::string& question : questions) probe += fmt::format("*clave_answers++ = {};\n", question);
    probe += "}\n";

    Answers answers{std::vector<std::uint64_t>(questions.size()), {}};
    const std::size_t bytes = questions.size() * sizeof(std::uint64_t);
    const std::string key = cache_key(context, {"answers", source.fingerprint(), probe});
    if (const auto entry = cached ? load_entry(key) : std::nullopt; entry && entry->facts.size() == bytes) {
        std::memcpy(answers.values.data(), entry->facts.data(), bytes);
        return answers;
    }

    const Compiled compiled =
        compile(context, no_warnings + source.text() + probe, DriverOptions(context, source).text);
    if (!compiled.program) return {{}, compiled.log};
    auto results = Array<std::uint64_t>::uninitialized(device, questions.size());
    NativeKernel kernel(context, compiled.program.get(), "clave_probe");
    Launch(kernel).arg(storage_of(results, "build").buffer("build", Use::write)).run(1, 1);
    results.copy_to(answers.values);
    if (cached && source.headers_are_unchanged()) {
        store_entry(key, {{reinterpret_cast<const char*>(answers.values.data()), bytes}, {}});
    }
    return answers;
}

}  // namespace clave::detail
