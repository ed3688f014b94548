#include "capture/bundle.hpp"

#include "capture/manifest.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "kernel/compile_source.hpp"
#include "os/os.hpp"

#include <algorithm>
#include <deque>
#include <filesystem>

namespace clave::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view has_include = "__has_include";

/// Removes what the preprocessor takes as one line, which backslashes and comments may spread over several.
std::string_view take_logical_line(std::string_view& text) {
    const std::string_view whole = text;
    const auto taken = [&] { return whole.substr(0, whole.size() - text.size()); };
    for (bool in_comment = false; !text.empty();) {
        const std::string_view line = take_line(text);
        if (trim(line).ends_with('\\') || (in_comment && line.find('/') == std::string_view::npos)) continue;
        const std::string code = without_comments(taken());
        if (code.ends_with('\n') || code.ends_with('\r')) break;
        in_comment = true;
    }
    return taken();
}

std::size_t count_lines(std::string_view text) {
    std::size_t count = 0;
    for (; !text.empty(); ++count) take_line(text);
    return count;
}

/// The first `__has_include("name")` of a line, and its operand: a name in quotes or brackets, or macros.
std::optional<std::pair<std::string_view, std::string_view>> header_test(std::string_view line) {
    for (std::size_t at = 0; (at = line.find(has_include, at)) != std::string_view::npos; ++at) {
        const std::string_view rest = trim(line.substr(at + has_include.size()));
        const std::size_t end = rest.find(')');
        if (!rest.starts_with('(') || end == std::string_view::npos) continue;
        const std::string_view name = trim(rest.substr(1, end - 1));
        if (name.empty()) continue;
        return std::pair(line.substr(at, rest.data() + end + 1 - &line[at]), name);
    }
    return std::nullopt;
}

class Bundler {
public:
    Bundler(const Device& device, const Source& source) : device_(device), source_(source) {}

    std::vector<BundledFile> run() {
        // What follows the user's last line only keeps a driver's cache honest.
        std::string_view rest = source_.text();
        std::string own;
        for (std::size_t i = 0; i < source_.added_lines() + source_.own_lines(); ++i) own += take_line(rest);
        const fs::path folder = source_.name() == unnamed_source ? "." : source_.folders().front();
        files_.push_back({{}, folder, {"kernel.cl", own}});

        std::vector<BundledFile> bundle;
        while (bundle.size() < files_.size()) {
            const Found& found = files_[bundle.size()];
            bundle.push_back({found.file.name, rewrite(found)});
        }
        return bundle;
    }

private:
    struct Found {
        fs::path path;    ///< canonical
        fs::path folder;  ///< where its neighbours are, which for a link is not beside `path`
        BundledFile file;
    };

    std::string rewrite(const Found& within) {
        std::string text;
        for (std::string_view rest = within.file.text; !rest.empty();) {
            const std::string_view line = take_logical_line(rest);
            const std::string code(trim(without_comments(line)));
            const std::string changed = rewrite_line(within, code);
            text += changed == code ? std::string(line) : changed + std::string(count_lines(line), '\n');
        }
        return text;
    }

    std::string rewrite_line(const Found& within, std::string code) {
        bool by_macro = false;
        if (!included_name(code, by_macro) && !by_macro) {
            while (const auto test = header_test(code)) {
                std::string name(test->second);
                if (name.find_first_of("\"<") != 0) name = expand(name);
                if (name.find_first_of("\"<") != 0)
                    return "#error \"this test for a header could not be captured\"";
                const bool exists = locate(within, name, false).has_value();
                code.replace(test->first.data() - code.data(), test->first.size(), 1, exists ? '1' : '0');
            }
            return code;
        }
        const auto word = std::find_if(code.begin(), code.end(), is_name_char);
        const auto word_end = std::find_if_not(word, code.end(), is_name_char);
        const std::string directive(word, word_end);
        std::string operand(trim(std::string_view(word_end, code.end())));
        if (by_macro) operand = expand(operand);
        const auto path = locate(within, operand, directive == "include_next");
        if (!path) return "#error \"this header was not found when the launch was captured\"";
        return fmt::format("#{} \"{}\"", directive == "import" ? directive : "include", add(*path));
    }

    /// The header that `"name"` or `<name>` means. With `next`, only the folders after this file's count.
    std::optional<fs::path> locate(const Found& within, std::string_view operand, bool next) const {
        const bool angled = operand.starts_with('<');
        const std::size_t end = operand.find(angled ? '>' : '"', 1);
        if (operand.find_first_of("\"<") != 0 || end == std::string_view::npos) return std::nullopt;
        std::vector<fs::path> folders = source_.folders();
        if (!angled && !next) folders.insert(folders.begin(), within.folder);
        folders.emplace_back(".");  // some drivers look here unasked
        std::vector<fs::path> matches;
        for (const fs::path& folder : folders) {
            const fs::path path = folder / os::path_of(operand.substr(1, end - 1));
            std::error_code error;
            if (!fs::is_regular_file(path, error)) continue;
            matches.push_back(path);
            if (next && fs::equivalent(path, within.path, error)) matches.clear();
        }
        return matches.empty() ? std::nullopt : std::optional(matches.front());
    }

    /// Gives the header's name in the bundle.
    std::string add(const fs::path& header) {
        std::error_code error;
        const fs::path path = fs::canonical(header, error);
        const fs::path folder = fs::canonical(header.parent_path(), error);
        for (const Found& found : files_) {
            if (found.path == path && found.folder == folder) return found.file.name;
        }
        BundledFile file{numbered_file_name(files_.size(), header.filename().string()), {}};
        const auto known = source_.headers().find(path);
        file.text = known != source_.headers().end() ? known->second : read_source(header.string());
        files_.push_back({path, folder, std::move(file)});
        return files_.back().file.name;
    }

    /// What macros expand to. The compiler can tell only how they stand at the end of the source, so one that
    /// is ever undefined gives nothing.
    std::string expand(const std::string& macros) const {
        const auto used = split(macros, " \t(),");
        const auto undefines = [&used](std::string_view text) {
            while (!text.empty()) {
                const auto words = split(take_line(text), "#/ \t\r\n");
                if (words.size() > 1 && words[0] == "undef" &&
                    std::count(used.begin(), used.end(), words[1]) != 0)
                    return true;
            }
            return false;
        };
        const auto& headers = source_.headers();
        if (undefines(source_.text()) || std::any_of(headers.begin(), headers.end(), [&](const auto& header) {
                return undefines(header.second);
            }))
            return {};

        constexpr int longest_name = 512;
        const std::string text = fmt::format(
            "#define CLAVE_QUOTE(x) #x\n#define CLAVE_EXPAND(x) CLAVE_QUOTE(x)\n"
            "__constant char clave_header[{}] = CLAVE_EXPAND({});\n",
            longest_name, macros);
        std::vector<std::string> questions(longest_name);
        for (int i = 0; i < longest_name; ++i) questions[i] = fmt::format("clave_header[{}]", i);
        std::string expanded;
        for (const std::uint64_t byte :
             ask_compiler(device_, source_, source_.text(), text, questions, false).values) {
            if (byte != 0) expanded += static_cast<char>(byte);
        }
        return expanded;
    }

    const Device& device_;
    const Source& source_;
    std::deque<Found> files_;  ///< which grows while one of them is being read
};

}  // namespace

std::vector<BundledFile> bundle_source(const Device& device, const Source& source) {
    return Bundler(device, source).run();
}

std::optional<std::string> stray_include(std::string_view text, std::span<const std::string> names) {
    std::string plain(text);
    for (std::size_t at = 0; (at = plain.find("??", at)) != std::string::npos; ++at) {
        // The trigraphs for # and the backslash.
        if (plain[at + 2] == '=') plain.replace(at, 3, "  #");
        if (plain[at + 2] == '/') return std::string(plain, at, 3);
    }
    std::replace_if(
        plain.begin(), plain.end(), [](char c) { return c == '\f' || c == '\v' || c == '\0'; }, ' ');
    const std::string code = without_comments(plain);
    for (std::string_view rest = code; !rest.empty();) {
        const std::string_view line = trim(take_line(rest));
        bool by_macro = false;
        const auto name = included_name(line, by_macro);
        const auto words = split(line, "#%: \t\"<");
        const bool is_directive = line.find_first_of("#%") == 0 && !words.empty();
        if (by_macro || header_test(line) ||
            (is_directive && (words[0] == "embed" || words[0] == "include_next")) ||
            (name && std::find(names.begin(), names.end(), *name) == names.end()))
            return std::string(line);
    }
    return std::nullopt;
}

}  // namespace clave::detail
