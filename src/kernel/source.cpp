#include "kernel/source.hpp"

#include "core/fail.hpp"
#include "core/file.hpp"
#include "core/text.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <functional>
#include <optional>
#include <random>

namespace clave::detail {
namespace {

namespace fs = std::filesystem;

/// Drivers split their options at spaces, and disagree about quotes.
bool is_plain_word(std::string_view text) {
    return std::all_of(text.begin(), text.end(), [](char c) {
        return is_name_char(c) || std::string_view("/.-+=").find(c) != std::string_view::npos;
    });
}

/// A define goes into the source rather than the options, where a space would end it.
std::string define_line(const Define& define) {
    if (!is_identifier(define.name)) fail("build: '{}' is not a name for a macro", excerpt(define.name));
    const std::string_view value = trim(define.value);
    if (value.find_first_of(std::string_view("\n\r\0", 3)) != std::string_view::npos ||
        value.ends_with('\\') || value.ends_with("?\?/") || value.find("/*") != std::string_view::npos) {
        fail("build: the value of {} must stay on its line, with no line break, comment or final backslash",
             define.name);
    }
    return fmt::format("#define {} {}\n", define.name, value);
}

/// What follows `#include` on a line.
std::optional<std::string_view> include_target(std::string_view line) {
    line = trim(line);
    if (!line.starts_with('#')) return std::nullopt;
    line = trim(line.substr(1));
    if (!line.starts_with("include")) return std::nullopt;
    return trim(line.substr(7));
}

}  // namespace

Source::Source(std::string_view text, const std::string& path, const BuildOptions& options)
    : name_(path.empty() ? "<source>" : path),
      options_("-cl-kernel-arg-info"),
      define_lines_(options.defines.size()) {
    if (text.find('\0') != std::string_view::npos) {
        fail<BuildError>("{}: the source holds zero bytes, so it is not text or is UTF-16; save it as UTF-8",
                         name_);
    }
    for (const Define& define : options.defines) text_ += define_line(define);
    text_ += without_bom(text);
    text_ += "\n\n";

    bool has_standard = false;
    for (const std::string& flag : options.flags) {
        if (!flag.starts_with('-') || !is_plain_word(flag) || flag.starts_with("-I")) {
            fail(
                "build: '{}' is not one compiler flag; give one an item, and use defines and include_folders",
                excerpt(flag));
        }
        has_standard = has_standard || flag.starts_with("-cl-std=");
        options_ += " " + flag;
    }
    if (!has_standard) options_ += " -cl-std=CL1.2";

    std::vector<fs::path> folders;
    std::error_code error;
    if (!path.empty()) folders.push_back(fs::absolute(path, error).parent_path());
    for (const std::string& folder : options.include_folders) {
        if (!fs::is_directory(folder, error))
            fail<FileError>("build: there is no include folder '{}'", folder);
        folders.push_back(fs::absolute(folder, error));
    }
    for (const fs::path& folder : folders) {
        options_ += " -I " + (is_plain_word(folder.string()) ? folder.string() : links_.add(folder));
    }
    folders.emplace_back(".");  // some drivers look here unasked
    find_headers(folders);
}

// A driver's cache may be keyed by the main source alone, and would then miss a changed header. So the
// headers' hash goes into the source. Reading more than the preprocessor will is harmless.
void Source::find_headers(const std::vector<fs::path>& folders) {
    std::size_t hash = 0;
    std::vector<std::pair<fs::path, std::string_view>> pending{{folders.front(), text_}};
    while (!pending.empty()) {
        auto [own_folder, text] = std::move(pending.back());
        pending.pop_back();
        while (!text.empty()) {
            const auto target = include_target(take_line(text));
            if (!target) continue;
            if (!target->starts_with('"') && !target->starts_with('<')) {
                hash ^= std::random_device()();  // a macro names it, so no cached build can be trusted
                continue;
            }
            const std::string_view name = target->substr(1, target->find_first_of("\">", 1) - 1);
            for (std::size_t i = 0; i <= folders.size(); ++i) {
                std::error_code error;
                const fs::path candidate = (i == 0 ? own_folder : folders[i - 1]) / name;
                const fs::path header = fs::canonical(candidate, error);
                if (error || !fs::is_regular_file(header, error) || headers_.contains(header)) continue;
                InputFile file(header.string());
                const std::string& content = headers_[header] = file.read(file.remaining());
                hash = 31 * hash + std::hash<std::string>()(content);
                pending.emplace_back(candidate.parent_path(), without_bom(content));
            }
        }
    }
    if (hash != 0) text_ += fmt::format("#define CLAVE_HEADERS_{:x}\n", hash);
}

std::string Source::Links::add(const fs::path& target) {
    std::error_code error;
    if (folder.empty()) {
        std::string name = "/tmp/clave-XXXXXX";  // not TMPDIR, which may itself hold a space
        if (mkdtemp(name.data()) != nullptr) folder = name;
        if (folder.empty()) error.assign(errno, std::generic_category());
    }
    std::string link = fmt::format("{}/{}", folder, count++);
    if (!error) fs::create_directory_symlink(target, link, error);
    if (error) fail<FileError>("build: cannot link to '{}' from /tmp: {}", target.string(), error.message());
    return link;
}

Source::Links::~Links() {
    std::error_code error;
    if (!folder.empty()) fs::remove_all(folder, error);
}

}  // namespace clave::detail
