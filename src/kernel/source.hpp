#pragma once

#include <clave/program.hpp>

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace clave::detail {

/// A user's source and options, in the form that every driver takes.
class Source {
public:
    /// `path` is empty for source that came from no file.
    Source(std::string_view text, const std::string& path, const BuildOptions& options);

    /// What messages call the main source.
    const std::string& name() const { return name_; }
    /// The defines, one a line, and then the user's text.
    const std::string& text() const { return text_; }
    const std::string& options() const { return options_; }
    std::size_t define_lines() const { return define_lines_; }
    /// The text of each header that may be included, by its canonical path.
    const std::map<std::filesystem::path, std::string>& headers() const { return headers_; }

private:
    /// A temporary folder of links, removed with this.
    struct Links {
        Links() = default;
        Links(const Links&) = delete;
        Links& operator=(const Links&) = delete;
        ~Links();

        /// Another name for `target` that is safe among compiler options.
        std::string add(const std::filesystem::path& target);

        std::string folder;
        int count = 0;
    };

    void find_headers(const std::vector<std::filesystem::path>& folders);

    std::string name_;
    std::string text_;
    std::string options_;
    std::size_t define_lines_;
    std::map<std::filesystem::path, std::string> headers_;
    Links links_;
};

}  // namespace clave::detail
