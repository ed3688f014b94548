#pragma once

#include <clave/program.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clave::detail {

/// Refuses a source or header past the limit.
void require_source_size(std::string_view name, std::uint64_t bytes);
/// The text of a source or header within that limit.
std::string read_source(const std::string& path);

/// Joins continued lines and turns each comment into a space, as the preprocessor does first.
std::string without_comments(std::string_view text);

/// The name in an `#include` line. Sets `opaque` if a macro gives it.
std::optional<std::string_view> included_name(std::string_view line, bool& opaque);

/// The name of source that came from no file.
inline constexpr const char* unnamed_source = "<source>";

/// The defines and structs before a user's text are numbered from here, past any line that a source can have.
inline constexpr std::size_t first_added_line = 1'000'000'000;
/// Ends them, so that the user's lines count from 1.
inline constexpr std::string_view end_of_added_lines = "#line 1 // the source\n";

/// A user's source, headers and options, as they were when it was made.
class Source {
public:
    /// `path` is empty for source that came from no file.
    Source(std::string_view text, const std::string& path, const BuildOptions& options);

    /// What messages call the main source.
    const std::string& name() const { return name_; }
    /// The defines and structs, and then the user's text.
    const std::string& text() const { return text_; }
    std::size_t added_lines() const { return added_lines_; }
    std::size_t own_lines() const { return own_lines_; }
    /// The compiler's options, except for the include folders.
    const std::string& flags() const { return flags_; }
    const std::vector<std::filesystem::path>& folders() const { return folders_; }
    /// The text of each header that may be included, by its canonical path.
    const std::map<std::filesystem::path, std::string>& headers() const { return headers_; }

    /// Changes with anything here that could change the program. Empty where no result can be kept, as when a
    /// macro names a header.
    const std::string& fingerprint() const { return fingerprint_; }
    bool headers_are_unchanged() const;
    void require_unchanged_headers() const;
    /// Whether the text or a header holds this word anywhere.
    bool mentions(std::string_view word) const;

    struct Included {
        std::filesystem::path header;  ///< one of `headers()`
        std::filesystem::path folder;  ///< in which its own neighbours are found
    };
    /// Where an `#include` in `own_folder` led, or null. That folder is empty for a name in angle brackets.
    const Included* included(const std::filesystem::path& own_folder, std::string_view name) const;

private:
    void read_flags(const std::vector<std::string>& flags);
    std::optional<std::filesystem::path> meant_header(const std::filesystem::path& own_folder,
                                                      std::string_view name) const;
    void note_included(const std::filesystem::path& own_folder, std::string_view name);
    void add_text(std::string_view text);
    void find_headers(const std::filesystem::path& main_folder);

    std::string name_;
    std::string text_;
    std::size_t added_lines_ = 0;
    std::size_t own_lines_ = 0;
    std::string flags_;
    std::vector<std::filesystem::path> folders_;
    std::map<std::filesystem::path, std::string> headers_;
    std::map<std::pair<std::filesystem::path, std::string>, Included> included_;
    std::string fingerprint_;
};

/// Whether every driver takes this as one word of its options: they split at spaces, and disagree about
/// quotes.
bool is_plain_word(std::string_view text);

}  // namespace clave::detail
