#include "kernel/build_log.hpp"

#include "core/text.hpp"
#include "os/os.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>

namespace clave::detail {
namespace {

/// What drivers say of every build: NVIDIA's warning about each kernel, and the progress of Intel's runtime.
bool is_chatter(std::string_view line) {
    for (const std::string_view whole :
         {"Compilation started", "Compilation done", "Compilation failed", "Linking started", "Linking done",
          "Device build started", "Device build done", "Done."}) {
        if (line == whole) return true;
    }
    return line.find("is a kernel, so overriding noinline attribute") != std::string_view::npos ||
           line.starts_with("Options used by backend compiler") ||
           line.starts_with("In file included from") ||
           (line.starts_with("Kernel ") && line.find(" vectorized") != std::string_view::npos);
}

struct Diagnostic {
    std::string_view file;
    std::size_t line = 0;
    std::size_t column = 0;
    std::string message;
};

/// Takes `:digits` from the front of `text`.
bool take_number(std::string_view& text, std::size_t& number) {
    if (!text.starts_with(':')) return false;
    const auto [end, error] = std::from_chars(text.begin() + 1, text.end(), number);
    if (error == std::errc()) text = {end, text.end()};
    return error == std::errc();
}

/// Reads `file:line:column: error: text`, and PoCL's `error: file:line:column: text`.
std::optional<Diagnostic> parse_diagnostic(std::string_view line) {
    std::string_view severity;
    for (const std::string_view word : {"error: ", "warning: ", "note: "}) {
        if (line.starts_with(word)) severity = word;
    }
    line.remove_prefix(severity.size());
    for (std::size_t colon = line.find(':'); colon != std::string_view::npos;
         colon = line.find(':', colon + 1)) {
        Diagnostic found{line.substr(0, colon), 0, 0, {}};
        std::string_view rest = line.substr(colon);
        if (!take_number(rest, found.line) || !take_number(rest, found.column)) continue;
        const std::size_t text = rest.find(": ");  // past a macro's " <Spelling=...>"
        if (text == std::string_view::npos) continue;
        found.message = fmt::format("{}{}", severity, rest.substr(text + 2));
        return found;
    }
    return std::nullopt;
}

std::string_view line_of(std::string_view text, std::size_t number) {
    for (std::size_t i = 1; i < number && !text.empty(); ++i) take_line(text);
    const std::string_view line = take_line(text);
    return line.substr(0, line.find_first_of("\r\n"));
}

std::string caret_under(std::string_view line, std::size_t column) {
    std::string caret(line.substr(0, std::max<std::size_t>(column, 1) - 1));
    std::replace_if(
        caret.begin(), caret.end(), [](char c) { return c != '\t'; }, ' ');
    return caret + '^';
}

struct Place {
    std::string name;
    std::string_view line;
};

Place place_of(const Diagnostic& diagnostic, const Source& source) {
    const auto at = [&](std::string_view file, std::size_t line) {
        return fmt::format("{}:{}:{}", file, line, diagnostic.column);
    };
    std::error_code error;
    const auto header =
        source.headers().find(std::filesystem::canonical(os::path_of(diagnostic.file), error));
    if (header != source.headers().end()) {
        return {at(header->first.string(), diagnostic.line),
                line_of(without_bom(header->second), diagnostic.line)};
    }
    // The driver's own header, or a name from the user's #line.
    if (diagnostic.file.ends_with(".h") ||
        source.text().find(fmt::format(" \"{}\"", diagnostic.file)) != std::string::npos) {
        return {at(diagnostic.file, diagnostic.line), {}};
    }
    // Anything else is the main source, which each driver calls something different.
    // A captured source has its added lines as a part of its own text.
    const std::string_view text = source.text();
    const std::size_t added = source.added_lines();
    const std::size_t marker = text.rfind(end_of_added_lines);
    std::size_t line = diagnostic.line;
    if (line >= first_added_line) {
        line = line - first_added_line + 2;
    } else if (marker != std::string_view::npos && diagnostic.file != nvidia_source) {
        line += 1 + static_cast<std::size_t>(std::count(text.begin(), text.begin() + marker, '\n'));
    }
    if (line <= added) return {at("<defines>", line - 1), line_of(text, line)};
    const std::size_t own = std::min(line - added, source.own_lines());
    return {at(source.name(), own), line_of(text, added + own)};
}

}  // namespace

std::string translate_log(std::string_view log, const Source& source) {
    const bool lacks_void = log.find("must have void return type") != std::string_view::npos;
    std::string text;
    std::string_view shown;
    while (!log.empty()) {
        const std::string_view line = trim(take_line(log));
        if (is_chatter(line)) continue;
        // Some drivers show the line and a caret themselves, newer ones behind a line number and a bar.
        const bool echo = (!shown.empty() && line.ends_with(shown)) ||
                          line.find_first_not_of(" ^~|") == std::string_view::npos;
        if (const auto diagnostic = parse_diagnostic(line)) {
            if (diagnostic->line == 0 && diagnostic->message.find("error") == std::string::npos)
                continue;  // Intel's remarks
            const Place place = place_of(*diagnostic, source);
            text += fmt::format("{}: {}\n", place.name, diagnostic->message);
            shown = trim(place.line);
            if (shown.empty()) continue;
            text += fmt::format("    {}\n    {}\n", place.line, caret_under(place.line, diagnostic->column));
        } else if (!echo) {
            text += fmt::format("{}\n", line);
        }
    }
    if (lacks_void) text += "hint: a kernel returns nothing, so write 'kernel void name(...)'\n";
    return std::string(trim(text));
}

}  // namespace clave::detail
