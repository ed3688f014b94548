#include "core/file.hpp"

#include "core/fail.hpp"
#include "core/text.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <random>
#include <system_error>
#include <utility>

namespace clave::detail {

namespace fs = std::filesystem;

namespace {

std::string link_to(int descriptor) { return fmt::format("/proc/self/fd/{}", descriptor); }

}  // namespace

std::unique_ptr<std::FILE, CloseFile> open_for_reading(const std::string& path) {
    std::unique_ptr<std::FILE, CloseFile> file(std::fopen(path.c_str(), "rb"));
    if (!file) fail<FileError>("cannot read '{}': {}", path, std::generic_category().message(errno));
    return file;
}

InputFile::InputFile(std::string path) : path_(std::move(path)) {
    std::error_code error;
    const fs::file_status status = fs::status(path_, error);
    if (fs::is_directory(status)) fail<FileError>("cannot read '{}': it is a folder, not a file", path_);
    if (fs::is_other(status))
        fail<FileError>("cannot read '{}': it is a pipe or a device, not a file", path_);
    size_ = fs::file_size(path_, error);
    if (error) fail<FileError>("cannot read '{}': {}", path_, error.message());
    file_ = open_for_reading(path_);
}

void InputFile::read(std::span<std::byte> bytes) {
    if (bytes.size() > remaining()) fail<FileError>("cannot read '{}': the file is truncated", path_);
    read_at(position_, {reinterpret_cast<char*>(bytes.data()), bytes.size()});
    position_ += bytes.size();
}

std::string InputFile::read(std::size_t count) {
    std::string text(count, '\0');
    read(std::as_writable_bytes(std::span(text)));
    return text;
}

void InputFile::read_at(std::uint64_t offset, std::span<char> bytes) const {
    while (!bytes.empty()) {
        const ssize_t count =
            pread(fileno(file_.get()), bytes.data(), bytes.size(), static_cast<off_t>(offset));
        if (count <= 0) {
            fail<FileError>("cannot read '{}': {}", path_,
                            count < 0 ? std::generic_category().message(errno) : "the file is truncated");
        }
        bytes = bytes.subspan(count);
        offset += count;
    }
}

std::string InputFile::peek(std::size_t count) const {
    std::string text(std::min<std::uint64_t>(count, size_), '\0');
    read_at(0, text);
    return text;
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
    std::error_code error;
    const fs::file_status old = fs::status(path_, error);
    if (fs::exists(old) && !fs::is_regular_file(old)) {
        fail<FileError>("cannot write '{}': it is {}, not a file", path_,
                        fs::is_directory(old) ? "a folder" : "a pipe or a device");
    }
    const fs::path target = fs::weakly_canonical(path_, error);
    if (error) fail<FileError>("cannot write '{}': {}", path_, error.message());
    target_ = target.string();
    temporary_ = (target.parent_path() / fmt::format(".clave-{:08x}.tmp", std::random_device()())).string();
    // A file with no name leaves nothing behind if the process is killed. Not every file system has them.
    const int unnamed = open((target.parent_path() / ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (unnamed >= 0) file_.reset(fdopen(unnamed, "wb"));
    if (file_ && fs::exists(link_to(unnamed), error)) unnamed_ = link_to(unnamed);
    if (unnamed_.empty()) file_.reset(std::fopen(temporary_.c_str(), "wbx"));
    if (!file_) fail_with_errno();
    replaces_ = fs::exists(old);
    // A private file stays private when it is replaced.
    if (replaces_) fs::permissions(unnamed_.empty() ? temporary_ : unnamed_, old.permissions(), error);
}

OutputFile::~OutputFile() {
    file_.reset();
    if (!temporary_.empty()) static_cast<void>(std::remove(temporary_.c_str()));
}

void OutputFile::write(std::string_view bytes) {
    if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) {
        fail_with_errno();
    }
    // The disk starts early on what `commit` will wait for. This is a hint, and `commit` reports any failure.
    constexpr std::uint64_t send_from_bytes = 8 << 20;
    unsent_ += bytes.size();
    if (replaces_ && unsent_ >= send_from_bytes) {
        sync_file_range(fileno(file_.get()), 0, 0, SYNC_FILE_RANGE_WRITE);
        unsent_ = 0;
    }
}

void OutputFile::reserve(std::uint64_t size) {
    fallocate(fileno(file_.get()), FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(size));
}

void OutputFile::commit() {
    // A power cut must not leave the older file gone and this one unwritten. A new name has nothing to lose.
    if (std::fflush(file_.get()) != 0 || (replaces_ && fsync(fileno(file_.get())) != 0) ||
        (!unnamed_.empty() &&
         linkat(AT_FDCWD, unnamed_.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) ||
        std::fclose(file_.release()) != 0 || std::rename(temporary_.c_str(), target_.c_str()) != 0) {
        fail_with_errno();
    }
    temporary_.clear();
}

void OutputFile::fail_with_errno() const {
    fail<FileError>("cannot write '{}': {}", path_, std::generic_category().message(errno));
}

std::string user_folder(const char* own, const char* base, const char* in_home) {
    if (!environment(own).empty()) return std::string(environment(own));
    // The XDG specification has a relative path ignored.
    if (const fs::path folder = environment(base); folder.is_absolute()) return (folder / "clave").string();
    const fs::path home = environment("HOME");
    return home.empty() ? "" : (home / in_home / "clave").string();
}

std::string extension_of(const std::string& path) { return lower_case(fs::path(path).extension().string()); }

bool is_padding(std::string_view bytes) {
    using namespace std::string_view_literals;
    return bytes.find_first_not_of(" \t\r\n\0\x1a"sv) == std::string_view::npos;
}

}  // namespace clave::detail
