#pragma once

#include <filesystem>
#include <string>
#include <string_view>

/// The lines of the doctor's report, on standard output, and the shell commands that it suggests.
namespace clave::cli::report {

void heading(std::string_view title);
void ok(std::string_view text);
void note(std::string_view text);
void problem(std::string_view text);
/// Belongs to the line before: a driver's own words, say. Prints nothing for empty text.
void detail(std::string_view text);
/// How to mend what came before, with a command to paste if there is one.
void fix(std::string_view advice, std::string_view command = {});

/// The text as one word of a POSIX shell.
std::string shell_word(std::string_view text);
/// A command that makes `file` hold just this line, with `sudo` and `mkdir` where they are needed.
std::string write_command(const std::filesystem::path& file, std::string_view line);
/// A command that renames an .icd file so that loaders pass it over.
std::string disable_command(const std::filesystem::path& file);

}  // namespace clave::cli::report
