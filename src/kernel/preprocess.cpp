#include "kernel/preprocess.hpp"

#include "core/text.hpp"
#include "kernel/compile_source.hpp"
#include "kernel/macros.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

namespace clave::detail {
namespace {

namespace fs = std::filesystem;

std::string header_texts(const Source& source) {
    std::string text;
    for (const auto& [path, header] : source.headers()) text += without_comments(header) + '\n';
    return text;
}

/// What follows a line's `#`; empty if it has none.
std::string_view directive_of(std::string_view line) {
    line = trim(line);
    return line.starts_with('#') ? trim(line.substr(1)) : "";
}

/// Puts each header's text in the place of its `#include`.
class HeaderInliner {
public:
    explicit HeaderInliner(const Source& source)
        : source_(source), room_(8 * whole_text(source).size() + (1 << 20)) {}

    std::optional<std::string> run() {
        // Without a fingerprint, some header cannot be told from the text.
        if (source_.fingerprint().empty() || source_.mentions("include_next")) return std::nullopt;
        const fs::path folder = source_.name() == unnamed_source ? "." : source_.folders().front();
        return add(source_.text(), folder) ? std::optional(text_) : std::nullopt;
    }

private:
    static constexpr std::size_t deepest_header = 200;

    bool add(std::string_view file, const fs::path& folder) {
        if (file.size() > room_ || open_.size() > deepest_header) return false;
        room_ -= file.size();
        const std::string code = without_comments(file);
        bool has_guard = false;
        for (std::string_view rest = code; !rest.empty();) {
            const std::string_view line = take_line(rest);
            bool by_macro = false;
            const auto name = included_name(line, by_macro);
            const Source::Included* header =
                name ? source_.included(*(name->data() - 1) == '"' ? folder : "", *name) : nullptr;
            if (header != nullptr) {
                if (directive_of(line).starts_with("import") || !add_header(*header)) return false;
            } else if (!open_.empty() && !has_guard &&
                       split(directive_of(line), " \t") == std::vector<std::string_view>{"pragma", "once"}) {
                text_ += fmt::format("#ifndef CLAVE_ONCE_{0}\n#define CLAVE_ONCE_{0}\n",
                                     std::distance(source_.headers().begin(), open_.back()));
                has_guard = true;
            } else {
                text_ += line;
            }
        }
        text_ += has_guard ? "\n#endif\n" : "\n";
        return true;
    }

    bool add_header(const Source::Included& included) {
        const auto header = source_.headers().find(included.header);
        if (header == source_.headers().end()) return false;
        // Headers that include each other rely on their guards. One that includes itself means to repeat.
        if (std::find(open_.begin(), open_.end(), header) != open_.end()) return open_.back() != header;
        open_.push_back(header);
        const bool added = add(header->second, included.folder);
        open_.pop_back();
        return added;
    }

    const Source& source_;
    std::size_t room_;  ///< guarded headers that include each other many times would multiply
    std::vector<std::map<fs::path, std::string>::const_iterator> open_;
    std::string text_;
};

/// Leaves out the lines that an `#if` does. Each branch defines a macro of its own, and the compiler is asked
/// which are defined.
std::string live_text(const Device& device, const Source& source, const std::string& code,
                      bool reads_headers) {
    std::string marked;
    std::string directives;
    bool includes = false;
    std::string defaults;
    std::vector<std::string> questions{"1"};
    std::vector<std::size_t> open{0};
    std::vector<std::pair<std::string_view, std::size_t>> lines;
    for (std::string_view rest = code; !rest.empty();) {
        const std::string_view line = take_line(rest);
        lines.emplace_back(line, open.back());
        const std::string_view directive = directive_of(line);
        includes = included_name(line, includes).has_value() || includes;
        if (open.size() > 1 && (directive.starts_with("el") || directive.starts_with("endif")))
            open.pop_back();
        std::string piece(line);
        if (directive.starts_with("if") || directive.starts_with("el")) {
            open.push_back(questions.size());
            const std::string& macro = questions.emplace_back(fmt::format("CLAVE_BRANCH_{}", open.back()));
            piece += fmt::format("#define {} 1\n", macro);
            defaults += fmt::format("#ifndef {0}\n#define {0} 0\n#endif\n", macro);
        }
        marked += piece;
        if (!directive.empty() && !directive.starts_with("pragma")) directives += piece;
    }
    if (questions.size() == 1) return code;
    // The code between the directives matters only to a header that builds on it.
    const bool needs_code = includes || source.mentions("push_macro");
    const auto live = ask_compiler(device, source, needs_code ? marked : directives, defaults, questions,
                                   true, reads_headers)
                          .values;
    if (live.empty()) return code;
    std::string text;
    for (const auto& [line, branch] : lines) text += live[branch] != 0 ? line : "";
    return text;
}

std::string flag_macros(const Source& source) {
    std::string lines;
    for (const std::string_view flag : split(source.flags(), " ")) {
        const std::size_t equals = std::min(flag.find('='), flag.size());
        if (flag.starts_with("-D"))
            lines += fmt::format("#define {} {}\n", flag.substr(2, equals - 2),
                                 equals < flag.size() ? flag.substr(equals + 1) : "1");
        if (flag.starts_with("-U")) lines += fmt::format("#undef {}\n", flag.substr(2));
    }
    return lines;
}

}  // namespace

std::string whole_text(const Source& source) {
    return without_comments(source.text()) + header_texts(source);
}

std::optional<std::string> inlined_text(const Source& source) { return HeaderInliner(source).run(); }

std::string preprocessed_text(const Device& device, const Source& source) {
    const std::optional<std::string> inlined = inlined_text(source);
    if (!inlined) {
        source.require_unchanged_headers();
        return live_text(device, source, without_comments(source.text()), true) + header_texts(source);
    }
    std::string live = live_text(device, source, *inlined, false);
    if (source.mentions("push_macro")) return live;
    return expand_macros(flag_macros(source) + live).value_or(live);
}

}  // namespace clave::detail
