#pragma once

#include <clave/export.hpp>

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

std::unique_ptr<std::FILE, CloseFile> open_for_reading(const std::string& path);

/// A regular file that is open for reading. Every failure is a `FileError` that names it.
class InputFile {
public:
    explicit InputFile(std::string path);

    const std::string& path() const { return path_; }
    std::uint64_t size() const { return size_; }
    std::uint64_t remaining() const { return size_ - position_; }
    void read(std::span<std::byte> bytes);
    std::string read(std::uint64_t count);
    /// Reads anywhere, and leaves the position of `read` alone.
    void read_at(std::uint64_t offset, std::span<char> bytes) const;
    /// The first bytes, or all if there are fewer.
    std::string peek(std::size_t count) const;

private:
    std::string path_;
    std::unique_ptr<std::FILE, CloseFile> file_;
    std::uint64_t size_ = 0;
    std::uint64_t position_ = 0;
};

/// Writes beside `path` and renames on `commit`, so that the old file stays whole until the new one is.
class CLAVE_API OutputFile {
public:
    /// Other processes can write to a shared one, at `temporary()`.
    explicit OutputFile(std::string path, bool is_shared = false);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    const std::string& temporary() const { return temporary_; }
    /// For seeking within what was written.
    std::FILE* stream() const { return file_.get(); }
    /// Refuses at once a size for which the disk has no room.
    void require_room(std::uint64_t size) const;
    /// A hint of the final size, which makes large writes cheaper.
    void reserve(std::uint64_t size);
    /// Makes each write go to the system at once, so that a forked child has no buffer to flush at its exit.
    void unbuffer() { static_cast<void>(std::setvbuf(file_.get(), nullptr, _IONBF, 0)); }
    void write(std::string_view bytes);
    /// Waits for the disk only where it replaces a file.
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
    std::string unnamed_;  ///< the way to the file while it has no name, or else empty
    bool replaces_ = false;
    std::uint64_t unsent_ = 0;  ///< bytes written since the disk was last set to work
    std::unique_ptr<std::FILE, CloseFile> file_;
};

/// In lower case, with its dot.
CLAVE_API std::string extension_of(const std::string& path);

/// Whether the bytes are only what tools pad a file with: blanks, zeros and Ctrl-Z.
bool is_padding(std::string_view bytes);

}  // namespace clave::detail
