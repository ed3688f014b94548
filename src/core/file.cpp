#include "core/file.hpp"

#include "core/fail.hpp"
#include "core/interrupt.hpp"
#include "core/message.hpp"
#include "core/size.hpp"
#include "core/text.hpp"
#include "os/os.hpp"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <random>
#include <system_error>
#include <utility>

namespace clave::detail {

namespace fs = std::filesystem;

namespace {

/// A rename asks only for the folder's permission, and would replace what a write cannot.
void require_replaceable(const std::string& path, fs::file_status old) {
    if (!fs::is_regular_file(old)) {
        fail<FileError>("cannot write '{}': it is {}, not a file", path,
                        fs::is_directory(old) ? "a folder" : "a pipe or a device");
    }
    if (os::is_read_only(os::path_of(path))) fail<FileError>("cannot write '{}': it is read-only", path);
}

/// The file that a write to this path reaches, also through a link to one that is not there yet.
fs::path final_target(fs::path path, std::error_code& error) {
    constexpr int most_links = 40;
    for (int i = 0; i <= most_links; ++i) {
        path = fs::weakly_canonical(fs::absolute(path, error), error);
        if (std::error_code absent; error || !fs::is_symlink(path, absent)) return path;
        path = path.parent_path() / fs::read_symlink(path, error);
        if (error) return path;
    }
    error = std::make_error_code(std::errc::too_many_symbolic_link_levels);
    return path;
}

/// Goes in steps where the thread may be interrupted. `way` is a path that reaches the file.
bool await_disk(std::FILE* file, const fs::path& way) {
    constexpr std::uint64_t step = 8 << 20;
    std::error_code error;
    const std::uint64_t size = is_interruptible() ? fs::file_size(way, error) : 0;
    if (size > step) os::start_writing_back(file);
    for (std::uint64_t offset = 0; !error && offset + step < size; offset += step) {
        poll_interrupt();
        if (!os::write_back(file, offset, step)) return false;
    }
    return os::sync(file);
}

}  // namespace

std::unique_ptr<std::FILE, CloseFile> open_for_reading(const std::string& path) {
    std::unique_ptr<std::FILE, CloseFile> file(os::open_to_read(os::path_of(path)));
    // Any signal ends the wait for a pipe's writer.
    while (!file && errno == EINTR) {
        check_interrupt();
        file.reset(os::open_to_read(os::path_of(path)));
    }
    if (!file) fail<FileError>("cannot read '{}': {}", path, std::generic_category().message(errno));
    return file;
}

InputFile::InputFile(std::string path) : path_(std::move(path)) {
    std::error_code error;
    const fs::file_status status = fs::status(os::path_of(path_), error);
    if (fs::is_directory(status)) fail<FileError>("cannot read '{}': it is a folder, not a file", path_);
    if (fs::is_other(status))
        fail<FileError>("cannot read '{}': it is a pipe or a device, not a file", path_);
    size_ = fs::file_size(os::path_of(path_), error);
    if (error) fail<FileError>("cannot read '{}': {}", path_, error.message());
    file_ = open_for_reading(path_);
}

void InputFile::read(std::span<std::byte> bytes) {
    if (bytes.size() > remaining()) fail<FileError>("cannot read '{}': the file is truncated", path_);
    read_at(position_, {reinterpret_cast<char*>(bytes.data()), bytes.size()});
    position_ += bytes.size();
}

std::string InputFile::read(std::uint64_t count) {
    std::string text(to_size(count), '\0');
    read(std::as_writable_bytes(std::span(text)));
    return text;
}

void InputFile::read_at(std::uint64_t offset, std::span<char> bytes) const {
    while (!bytes.empty()) {
        poll_interrupt();
        const std::ptrdiff_t count = os::read_at(file_.get(), offset, bytes);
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

OutputFile::OutputFile(std::string path, bool is_shared) : path_(std::move(path)) {
    std::error_code error;
    const fs::file_status old = fs::status(os::path_of(path_), error);
    replaces_ = fs::exists(old);
    if (replaces_) require_replaceable(path_, old);
    const fs::path target = final_target(os::path_of(path_), error);
    if (error) fail<FileError>("cannot write '{}': {}", path_, error.message());
    target_ = target.string();
    temporary_ = (target.parent_path() / fmt::format(".clave-{:08x}.tmp", std::random_device()())).string();
    if (!is_shared) file_.reset(os::create_unnamed_file(target.parent_path(), unnamed_));
    if (!file_) file_.reset(os::create_file(os::path_of(temporary_)));
    if (!file_) fail_with_errno();
    if (replaces_) os::inherit_attributes(file_.get(), target);
}

OutputFile::~OutputFile() {
    file_.reset();
    if (std::error_code error; !temporary_.empty()) fs::remove(os::path_of(temporary_), error);
}

void OutputFile::write(std::string_view bytes) {
    poll_interrupt();
    if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) {
        fail_with_errno();
    }
    // The disk starts early on what `commit` will wait for. This is a hint, and `commit` reports any failure.
    constexpr std::uint64_t send_from_bytes = 8 << 20;
    unsent_ += bytes.size();
    if (replaces_ && unsent_ >= send_from_bytes) {
        os::start_writing_back(file_.get());
        unsent_ = 0;
    }
}

void OutputFile::require_room(std::uint64_t size) const {
    std::error_code error;
    const fs::space_info disk = fs::space(os::path_of(target_).parent_path(), error);
    // Some network file systems report no sizes at all.
    if (!error && disk.capacity != 0 && size > disk.free) {
        fail<FileError>("cannot write '{}': it takes {}, and the disk has {} free", path_, size_text(size),
                        size_text(disk.free));
    }
}

void OutputFile::reserve(std::uint64_t size) { os::reserve(file_.get(), size); }

void OutputFile::commit() {
    if (std::fflush(file_.get()) != 0) fail_with_errno();
    // A power cut must not leave the older file gone and this one unwritten. A new name has nothing to lose.
    if (replaces_ && !await_disk(file_.get(), os::path_of(unnamed_.empty() ? temporary_ : unnamed_)))
        fail_with_errno();
    check_interrupt();
    if ((!unnamed_.empty() && !os::name_file(unnamed_, os::path_of(temporary_))) ||
        std::fclose(file_.release()) != 0)
        fail_with_errno();
    std::error_code error;
    fs::rename(os::path_of(temporary_), os::path_of(target_), error);
    if (error) fail<FileError>("cannot write '{}': {}", path_, error.message());
    temporary_.clear();
}

void OutputFile::fail_with_errno() const {
    fail<FileError>("cannot write '{}': {}", path_, std::generic_category().message(errno));
}

std::string extension_of(const std::string& path) {
    return lower_case(os::path_of(path).extension().string());
}

bool is_padding(std::string_view bytes) {
    using namespace std::string_view_literals;
    return bytes.find_first_not_of(" \t\r\n\0\x1a"sv) == std::string_view::npos;
}

}  // namespace clave::detail
