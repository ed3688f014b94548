#include "kernel/source.hpp"

#include <clave/structs.hpp>

#include "core/fail.hpp"
#include "core/file.hpp"
#include "core/message.hpp"
#include "core/text.hpp"
#include "os/os.hpp"
#include "runtime/disk_cache.hpp"

#include <algorithm>
#include <optional>
#include <random>
#include <set>

namespace clave::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t largest_source = 64 << 20;

/// A define goes into the source rather than the options, where a space would end it.
std::string define_line(const Define& define) {
    // A macro may have parameters.
    const std::string_view name = std::string_view(define.name).substr(0, define.name.find('('));
    const std::string_view list = std::string_view(define.name).substr(name.size());
    const auto is_listed = [](char c) { return is_name_char(c) || c == ',' || c == ' ' || c == '.'; };
    const bool plain_list =
        list.empty() || (list.ends_with(')') && std::all_of(list.begin() + 1, list.end() - 1, is_listed));
    if (!is_identifier(name) || !plain_list)
        fail("build: '{}' is not a name for a macro", excerpt(define.name));
    const std::string_view value = trim(define.value);
    if (value.find_first_of(std::string_view("\n\r\0", 3)) != std::string_view::npos ||
        value.ends_with('\\') || value.ends_with("?\?/") || value.find("/*") != std::string_view::npos) {
        fail("build: the value of {} must stay on its line, with no line break, comment or final backslash",
             define.name);
    }
    return fmt::format("#define {} {}\n", define.name, value);
}

/// Whether the current folder has another header of this name.
bool is_hidden(const fs::path& meant, std::string_view name) {
    std::error_code error;
    return fs::is_regular_file(os::path_of(name), error) && !fs::equivalent(os::path_of(name), meant, error);
}

/// Whether the result may depend on more than text that can be found and read. The last two are trigraphs.
bool looks_outside(std::string_view code) {
    const auto words = {"__has_include", "__has_embed",   "#embed", "__DATE__",
                        "__TIME__",      "__TIMESTAMP__", "?\?=",   "?\?/"};
    return std::any_of(words.begin(), words.end(),
                       [&](const char* word) { return code.find(word) != std::string_view::npos; });
}

std::string join_continued_lines(std::string_view text) {
    std::string joined;
    joined.reserve(text.size());
    while (!text.empty()) {
        const std::string_view line = take_line(text);
        const std::size_t last = line.find_last_not_of(" \t\r\n");
        joined += last != std::string_view::npos && line[last] == '\\' ? line.substr(0, last) : line;
    }
    return joined;
}

}  // namespace

void require_source_size(std::string_view name, std::uint64_t bytes) {
    if (bytes > largest_source) {
        fail<BuildError>("{} is {}, and the limit for source is {}", name, size_text(bytes),
                         size_text(largest_source));
    }
}

std::string read_source(const std::string& path) {
    InputFile file(path);
    require_source_size(path, file.size());
    return file.read(file.size());
}

bool is_plain_word(std::string_view text) {
    return std::all_of(text.begin(), text.end(), [](char c) {
        return is_name_char(c) || std::string_view("/.-+=").find(c) != std::string_view::npos;
    });
}

std::optional<std::string_view> included_name(std::string_view line, bool& opaque) {
    line = trim(line);
    if (!line.starts_with('#') && !line.starts_with("%:")) return std::nullopt;
    line = trim(line.substr(line[0] == '#' ? 1 : 2));
    const std::string_view directive(line.begin(), std::find_if_not(line.begin(), line.end(), is_name_char));
    if (directive != "include" && directive != "include_next" && directive != "import") return std::nullopt;
    line = trim(line.substr(directive.size()));
    const std::size_t end = line.find(line.starts_with('"') ? '"' : '>', 1);
    if (line.find_first_of("\"<") == 0 && end != std::string_view::npos) return line.substr(1, end - 1);
    opaque = true;
    return std::nullopt;
}

std::string without_comments(std::string_view text) {
    const std::string joined = join_continued_lines(without_bom(text));
    std::string code;
    code.reserve(joined.size());
    char quote = 0;
    for (std::size_t i = 0; i < joined.size(); ++i) {
        const char c = joined[i];
        const char next = joined[i + 1];
        if (quote == 0 && c == '/' && (next == '/' || next == '*')) {
            const std::size_t end = next == '/' ? joined.find_first_of("\r\n", i) : joined.find("*/", i + 2);
            if (end == std::string::npos) break;
            i = next == '/' ? end - 1 : end + 1;
            code += ' ';
            continue;
        }
        code += c;
        if (quote != 0 && c == '\\' && next != 0) {
            code += joined[++i];
        } else if (c == quote || c == '\n' || c == '\r') {
            quote = 0;
        } else if (quote == 0 && (c == '"' || c == '\'')) {
            quote = c;
        }
    }
    return code;
}

Source::Source(std::string_view text, const std::string& path, const BuildOptions& options)
    : name_(path.empty() ? unnamed_source : path) {
    if (text.find('\0') != std::string_view::npos) {
        fail<BuildError>("{}: the source holds zero bytes, so it is not text or is UTF-16; save it as UTF-8",
                         name_);
    }
    // The structs come first, so that no macro of the user's renames a field.
    for (const DType dtype : options.structs) text_ += opencl_definition(dtype);
    for (const Define& define : options.defines) text_ += define_line(define);
    if (!text_.empty()) text_ = fmt::format("#line {}\n{}{}", first_added_line, text_, end_of_added_lines);
    added_lines_ = static_cast<std::size_t>(std::count(text_.begin(), text_.end(), '\n'));
    read_flags(options.flags);

    std::error_code error;
    if (!path.empty()) folders_.push_back(fs::absolute(os::path_of(path), error).parent_path());
    for (const std::string& folder : options.include_folders) {
        if (!fs::is_directory(os::path_of(folder), error))
            fail<FileError>("build: there is no include folder '{}'", folder);
        folders_.push_back(fs::absolute(os::path_of(folder), error));
    }
    add_text(without_bom(text));
    find_headers(path.empty() ? "." : folders_.front());
}

/// The header that a name means by the rules of C: beside the file that names it, or in the first folder to
/// have it.
std::optional<fs::path> Source::meant_header(const fs::path& own_folder, std::string_view name) const {
    for (std::size_t i = 0; i <= folders_.size(); ++i) {
        fs::path candidate = (i == 0 ? own_folder : folders_[i - 1]) / os::path_of(name);
        if (std::error_code error; fs::is_regular_file(candidate, error)) return candidate;
    }
    return std::nullopt;
}

void Source::note_included(const fs::path& own_folder, std::string_view name) {
    const fs::path first = own_folder.empty() && !folders_.empty() ? folders_.front() : own_folder;
    std::optional<fs::path> meant = meant_header(first, name);
    if (!meant) meant = meant_header(".", name);  // some drivers look here unasked
    if (!meant) return;
    std::error_code error;
    included_[{own_folder, std::string(name)}] = {
        fs::canonical(*meant, error), fs::canonical(fs::absolute(*meant, error).parent_path(), error)};
}

const Source::Included* Source::included(const fs::path& own_folder, std::string_view name) const {
    const auto found = included_.find({own_folder, std::string(name)});
    return found != included_.end() ? &found->second : nullptr;
}

// Drivers take the main source for a file in the current folder, so a header there would hide the one that is
// meant.
void Source::add_text(std::string_view text) {
    for (bool opaque = false; !text.empty(); ++own_lines_) {
        const std::string_view line = take_line(text);
        const auto name = name_ != unnamed_source ? included_name(line, opaque) : std::nullopt;
        const auto meant = name ? meant_header(folders_.front(), *name) : std::nullopt;
        if (!meant || !is_hidden(*meant, *name) ||
            meant->string().find_first_of("\"<>\r\n") != std::string::npos) {
            text_ += line;
            continue;
        }
        text_.append(line.begin(), name->begin()).append(meant->string()).append(name->end(), line.end());
    }
    text_ += "\n\n";
}

void Source::read_flags(const std::vector<std::string>& flags) {
    bool has_standard = false;
    for (const std::string& flag : flags) {
        if (!flag.starts_with('-') || !is_plain_word(flag) || flag.starts_with("-I")) {
            fail(
                "build: '{}' is not one compiler flag; give one an item, and use defines and include_folders",
                excerpt(flag));
        }
        has_standard = has_standard || flag.starts_with("-cl-std=");
        flags_ += " " + flag;
    }
    if (!has_standard) flags_ += " -cl-std=CL1.2";
}

// Reading more headers than the preprocessor will is harmless.
void Source::find_headers(const fs::path& main_folder) {
    std::vector<fs::path> folders = folders_;
    folders.emplace_back(".");  // some drivers look here unasked
    bool opaque = flags_.find(" -i") != std::string::npos || looks_outside(flags_);  // -isystem and its kin
    std::string found;                                                               // where each name led
    std::vector<std::pair<fs::path, std::string_view>> pending{{main_folder, text_}};
    std::set<std::pair<fs::path, fs::path>>
        scanned;  // a linked header finds other neighbours from each folder
    while (!pending.empty()) {
        const fs::path own_folder = std::move(pending.back().first);
        const std::string code = without_comments(pending.back().second);
        pending.pop_back();
        opaque = opaque || looks_outside(code);
        for (std::string_view rest = code; !rest.empty();) {
            const auto name = included_name(take_line(rest), opaque);
            if (const auto meant = name ? meant_header(own_folder, *name) : std::nullopt;
                meant && *meant != own_folder / os::path_of(*name) && is_hidden(*meant, *name)) {
                fail<BuildError>(
                    "{}: '{}' is in the current folder too, which some drivers would take for '{}'; rename "
                    "one, or work from another folder",
                    name_, *name, meant->string());
            }
            if (name) note_included(*(name->data() - 1) == '"' ? own_folder : "", *name);
            for (std::size_t i = 0; name && i <= folders.size(); ++i) {
                std::error_code error;
                const fs::path candidate = (i == 0 ? own_folder : folders[i - 1]) / os::path_of(*name);
                const fs::path header = fs::canonical(candidate, error);
                if (error || !fs::is_regular_file(header, error)) continue;
                found += fmt::format("{} {}{}", i, header.string(), '\0');
                if (!headers_.contains(header)) headers_[header] = read_source(header.string());
                const fs::path folder = fs::canonical(candidate.parent_path(), error);
                if (scanned.emplace(header, folder).second) pending.emplace_back(folder, headers_[header]);
            }
        }
    }

    // A driver's own cache may be keyed by the main source alone, so what else counts is written into that.
    if (opaque) {
        text_ +=
            fmt::format("#define CLAVE_FRESH_{:x}{:x}\n", std::random_device()(), std::random_device()());
        return;
    }
    std::vector<std::string_view> parts{found};
    for (const auto& [path, content] : headers_) parts.emplace_back(content);
    if (!headers_.empty()) text_ += fmt::format("#define CLAVE_HEADERS_{}\n", digest(parts));
    parts = {name_, text_, flags_};
    std::string listed;
    for (const fs::path& folder : folders_) listed += folder.string() + '\0';
    parts.emplace_back(listed);
    const std::string lines = std::to_string(added_lines_);  // the log's line numbers follow from it
    parts.emplace_back(lines);
    fingerprint_ = digest(parts);
}

bool Source::mentions(std::string_view word) const {
    const auto has = [word](const auto& header) { return header.second.find(word) != std::string::npos; };
    return text_.find(word) != std::string::npos || std::any_of(headers_.begin(), headers_.end(), has);
}

void Source::require_unchanged_headers() const {
    if (!headers_are_unchanged())
        fail("{}: a header has changed or gone since the program was built; build it again", name_);
}

bool Source::headers_are_unchanged() const {
    try {
        return std::all_of(headers_.begin(), headers_.end(), [](const auto& header) {
            return read_source(header.first.string()) == header.second;
        });
    } catch (const Error&) {
        return false;
    }
}

}  // namespace clave::detail
