#include "doctor/report.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>

namespace clave::cli::report {
namespace {

namespace fs = std::filesystem;

/// Much of the text comes from files and drivers, so control characters are spelt out.
void print(std::string_view label, std::string_view text) {
    while (text.ends_with('\n')) text.remove_suffix(1);
    std::string shown;
    for (const unsigned char letter : text) {
        if (letter == '\n') {
            shown += fmt::format("\n  {:9}", "");
        } else if (std::iscntrl(letter) != 0) {
            shown += fmt::format("\\x{:02x}", letter);
        } else {
            shown += static_cast<char>(letter);
        }
    }
    fmt::print("  {:9}{}\n", label, shown);
}

bool is_there(const fs::path& path) { return access(path.c_str(), F_OK) == 0; }

/// For a path that is not there yet, the nearest folder above it decides.
const char* sudo_for(fs::path path) {
    while (!is_there(path) && path.has_relative_path()) path = path.parent_path();
    return access(path.c_str(), W_OK) == 0 ? "" : "sudo ";
}

}  // namespace

void heading(std::string_view title) { fmt::print("{}\n", title); }
void ok(std::string_view text) { print("ok", text); }
void note(std::string_view text) { print("note", text); }
void problem(std::string_view text) { print("problem", text); }

void detail(std::string_view text) {
    if (!text.empty()) print("", text);
}

void fix(std::string_view advice, std::string_view command) {
    print("fix", fmt::format("{}{}", advice, command.empty() ? "" : ":"));
    if (!command.empty()) fmt::print("  {:9}$ {}\n", "", command);
}

std::string shell_word(std::string_view text) {
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || std::string_view("/._-+").find(letter) != std::string_view::npos;
    };
    if (!text.empty() && std::all_of(text.begin(), text.end(), is_plain)) return std::string(text);
    std::string word = "'";
    for (const char letter : text) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    return word + "'";
}

// Paths in commands are absolute: they work from any folder, and never pass for an option.
std::string write_command(const fs::path& file, std::string_view line) {
    const fs::path path = fs::absolute(file);
    const char* sudo = sudo_for(path);
    std::string write =
        fmt::format("printf '%s\\n' {} | {}tee {}", shell_word(line), sudo, shell_word(path.string()));
    if (is_there(path.parent_path())) return write;
    return fmt::format("{}mkdir -p {} && {}", sudo, shell_word(path.parent_path().string()), write);
}

std::string disable_command(const fs::path& file) {
    const fs::path path = fs::absolute(file);
    return fmt::format("{}mv {} {}", sudo_for(path.parent_path()), shell_word(path.string()),
                       shell_word(path.string() + ".off"));
}

}  // namespace clave::cli::report
