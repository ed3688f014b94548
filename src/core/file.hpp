#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace clave::detail {

struct CloseFile {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};

/// A regular file that is open for reading. Every failure is a `FileError` that names it.
class InputFile {
public:
    explicit InputFile(std::string path);

    const std::string& path() const { return path_; }
    std::uint64_t remaining() const { return remaining_; }
    void read(std::span<std::byte> bytes);
    std::string read(std::size_t count);

private:
    std::string path_;
    std::unique_ptr<std::FILE, CloseFile> file_;
    std::uint64_t remaining_ = 0;
};

/// Writes beside `path` and renames on `commit`, so that the old file stays whole until the new one is.
class OutputFile {
public:
    explicit OutputFile(std::string path);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    void write(std::string_view bytes);
    void commit();

    /// Whether a file of this name is one that was being written.
    static bool is_temporary(std::string_view name) {
        return name.starts_with(".clave-") && name.ends_with(".tmp");
    }

private:
    [[noreturn]] void fail_with_errno() const;

    std::string path_;
    std::string target_;  ///< `path_` with links followed
    std::string temporary_;
    std::unique_ptr<std::FILE, CloseFile> file_;
};

/// In lower case, with its dot.
std::string extension_of(const std::string& path);

}  // namespace clave::detail
