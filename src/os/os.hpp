#pragma once

// What the standard library does not offer. The posix files and windows.cpp each define all of it.

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace clave::detail::os {

/// Text must become a path through this, since Windows would read a plain string in its local code page.
inline std::filesystem::path path_of(std::string_view utf8) {
    return std::u8string(utf8.begin(), utf8.end());
}

// Files. A failure sets `errno`.

std::FILE* open_to_read(const std::filesystem::path& path);
/// Fails if the file exists.
std::FILE* create_file(const std::filesystem::path& path);
/// A file that has no name yet, and so leaves nothing behind if the process is killed. `way` gets a path that
/// reaches it. Null where the file system has no such files.
std::FILE* create_unnamed_file(const std::filesystem::path& folder, std::string& way);
bool name_file(const std::string& way, const std::filesystem::path& name);
/// Reads from any thread, and gives the count of bytes: 0 at the end, and -1 on failure.
std::ptrdiff_t read_at(std::FILE* file, std::uint64_t offset, std::span<char> bytes);
/// Hints: the file's final size, and that the disk may start on what was written.
void reserve(std::FILE* file, std::uint64_t size);
void start_writing_back(std::FILE* file);
/// Waits until the disk has been sent a part of the file, so that `sync` has little left to wait for.
bool write_back(std::FILE* file, std::uint64_t offset, std::uint64_t size);
/// Waits for the disk.
bool sync(std::FILE* file);
/// Whether an existing file is marked so, which holds for root too, or is closed to this user's writes.
bool is_read_only(const std::filesystem::path& file);
/// Gives a new file an older one's owner, group, permissions and extended attributes, as far as this user
/// may.
void inherit_attributes(std::FILE* file, const std::filesystem::path& older);

// Folders.

bool can_write_in(const std::filesystem::path& folder);
/// Whether anyone but this user and root may change a file or folder. False if it is absent.
bool others_may_write(const std::filesystem::path& path);
/// Takes that right from a file or folder that was made under a loose umask.
inline void forbid_others_to_write(const std::filesystem::path& path) {
    if (!others_may_write(path)) return;
    namespace fs = std::filesystem;
    std::error_code error;
    fs::permissions(path, fs::perms::group_write | fs::perms::others_write, fs::perm_options::remove, error);
}
/// Why so many bytes of code cannot be written to an existing folder and loaded from it; empty if they can.
std::string why_unfit_for_libraries(const std::filesystem::path& folder, std::uint64_t bytes);
/// The folders in which any user may keep files for a while, the best first.
std::vector<std::filesystem::path> temporary_folders();
/// This user's own folder in one of those; empty if it cannot be made, or someone else has taken its name.
std::filesystem::path private_folder_in(const std::filesystem::path& shared);
/// Whether programs follow XDG_CACHE_HOME and HOME. The three functions above serve only there.
extern const bool has_xdg_folders;
/// An environment variable that names a path; empty if it is not set.
std::filesystem::path environment_path(const char* name);
void set_environment_path(const char* name, const std::filesystem::path& value);
enum class UserFolder : std::uint8_t { cache, configuration };
/// Where the user's programs keep such files; empty if there is no such place.
std::filesystem::path user_folder(UserFolder kind);

/// Clave's place in the user's folder, unless `variable` names another.
inline std::filesystem::path clave_folder(const char* variable, UserFolder kind) {
    if (std::filesystem::path own = environment_path(variable); !own.empty()) return own;
    const std::filesystem::path base = user_folder(kind);
    return base.empty() ? base : base / "clave";
}

/// Makes a folder that is missing, for this user alone.
inline void make_private_folder(const std::filesystem::path& folder) {
    std::error_code error;
    if (std::filesystem::create_directories(folder, error))
        std::filesystem::permissions(folder, std::filesystem::perms::owner_all, error);
}

/// Names for folders that a driver's options would misread, valid for as long as this lives.
class FolderAliases {
public:
    FolderAliases() = default;
    FolderAliases(const FolderAliases&) = delete;
    FolderAliases& operator=(const FolderAliases&) = delete;
    ~FolderAliases() {
        std::error_code error;
        for (const std::filesystem::path& folder : made_) std::filesystem::remove_all(folder, error);
    }

    std::string add(const std::filesystem::path& folder, std::error_code& error);

private:
    std::vector<std::filesystem::path> made_;
};

// Libraries that are opened at run time.

extern const char* const opencl_library;
extern const char* const lapack_library;
/// Null on failure, with the reason.
void* open_library(const char* name, std::string& reason);
/// Null if there is none. The library may be null too.
void* find_function(void* library, const char* name);

// Memory and the life of the process.

std::uint64_t process_id();
extern const bool has_huge_pages;
/// Memory that the system may back with huge pages; null if there is none.
std::shared_ptr<void> allocate_huge_pages(std::size_t size);
/// How many more memory maps the process may make.
std::uint64_t memory_maps_left();

/// While it lives, Ctrl-C waits, and threads and programs that this thread starts never hear it. It does
/// nothing in a program that Ctrl-C would end.
class HeldInterrupt {
public:
    HeldInterrupt() : holds_(hold(true)) {}
    HeldInterrupt(const HeldInterrupt&) = delete;
    HeldInterrupt& operator=(const HeldInterrupt&) = delete;
    ~HeldInterrupt() {
        if (holds_) hold(false);
    }

private:
    /// Whether it began to hold.
    static bool hold(bool holds);

    bool holds_;
};

/// Calls the handler in the child of each later fork.
void after_fork(void (*handler)());
/// Calls the handler when this thread ends, on systems where it can then wait for other threads. A thread's
/// first handler is its only one.
void at_thread_end(void (*handler)(bool is_main_thread));
/// Whether other threads, such as a driver's, still run during this library's exit handlers.
extern const bool threads_run_during_exit;

}  // namespace clave::detail::os
