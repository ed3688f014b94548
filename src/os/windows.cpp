#include "os/os.hpp"

#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#include <windows.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

namespace clave::detail::os {
namespace {

namespace fs = std::filesystem;

HANDLE handle_of(std::FILE* file) { return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(file))); }

// The library has threads and gives drivers callbacks, so it must never be unloaded, as VB does at each stop.
const bool is_pinned = [] {
    HMODULE module = nullptr;
    return GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                              reinterpret_cast<const wchar_t*>(&opencl_library), &module) != 0;
}();

}  // namespace

std::FILE* open_to_read(const fs::path& path) { return _wfopen(path.c_str(), L"rb"); }

std::FILE* create_file(const fs::path& path) {
    // msvcrt's fopen has no "x".
    const int file = _wopen(path.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
    if (file < 0) return nullptr;
    std::FILE* stream = _fdopen(file, "wb");
    if (stream == nullptr) _close(file);
    return stream;
}

// Every file has a name here.
std::FILE* create_unnamed_file(const fs::path& /*folder*/, std::string& /*way*/) { return nullptr; }
bool name_file(const std::string& /*way*/, const fs::path& /*name*/) { return false; }

std::ptrdiff_t read_at(std::FILE* file, std::uint64_t offset, std::span<char> bytes) {
    OVERLAPPED place{};
    place.Offset = static_cast<DWORD>(offset);
    place.OffsetHigh = static_cast<DWORD>(offset >> 32);
    const auto wanted = static_cast<DWORD>(std::min<std::size_t>(bytes.size(), 1 << 30));
    DWORD count = 0;
    if (ReadFile(handle_of(file), bytes.data(), wanted, &count, &place) || GetLastError() == ERROR_HANDLE_EOF)
        return count;
    errno = EIO;
    return -1;
}

void reserve(std::FILE* file, std::uint64_t size) {
    FILE_ALLOCATION_INFO room{};
    room.AllocationSize.QuadPart = static_cast<LONGLONG>(size);
    SetFileInformationByHandle(handle_of(file), FileAllocationInfo, &room, sizeof room);
}

void start_writing_back(std::FILE* /*file*/) {}  // the cache manager does so each second

bool write_back(std::FILE* /*file*/, std::uint64_t /*offset*/, std::uint64_t /*size*/) { return true; }

bool sync(std::FILE* file) { return _commit(_fileno(file)) == 0; }

bool is_read_only(const fs::path& file) { return _waccess(file.c_str(), W_OK) != 0 && errno == EACCES; }

// A file takes its access list from its folder, and the user's own folders are private.
void inherit_attributes(std::FILE* /*file*/, const fs::path& /*older*/) {}
bool others_may_write(const fs::path& /*path*/) { return false; }

const bool has_xdg_folders = false;
std::string why_unfit_for_libraries(const fs::path& /*folder*/, std::uint64_t /*bytes*/) { return {}; }
std::vector<fs::path> temporary_folders() { return {}; }
fs::path private_folder_in(const fs::path& /*shared*/) { return {}; }

bool can_write_in(const fs::path& folder) { return _waccess(folder.c_str(), W_OK) == 0; }

fs::path environment_path(const char* name) {
    const wchar_t* value = _wgetenv(fs::path(name).c_str());
    return value != nullptr ? value : L"";
}

void set_environment_path(const char* name, const fs::path& value) {
    _wputenv_s(fs::path(name).c_str(), value.c_str());
}

// Not the roaming folder: programs and tunings belong to this machine's devices.
fs::path user_folder(UserFolder kind) {
    const fs::path base = environment_path("LOCALAPPDATA");
    return base.empty() || kind == UserFolder::configuration ? base : base / "cache";
}

// A link takes a privilege here, so the name is quoted, as the OpenCL specification allows.
std::string FolderAliases::add(const fs::path& folder, std::error_code& /*error*/) {
    return '"' + folder.generic_string() + '"';
}

const char* const opencl_library = "OpenCL.dll";
const char* const lapack_library = "libopenblas.dll";

void* open_library(const char* name, std::string& reason) {
    // Not from the current folder, which for VBA is often a folder of downloaded documents.
    HMODULE library = LoadLibraryExA(name, nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    if (library == nullptr) {
        const auto error = static_cast<int>(GetLastError());
        reason = std::string(name) + ": " + std::system_category().message(error);
    }
    return library;
}

void* find_function(void* library, const char* name) {
    return library != nullptr ? reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name))
                              : nullptr;
}

// They take a privilege that programs do not have.
const bool has_huge_pages = false;
std::shared_ptr<void> allocate_huge_pages(std::size_t /*size*/) { return nullptr; }

std::uint64_t process_id() { return GetCurrentProcessId(); }

std::uint64_t memory_maps_left() { return UINT64_MAX; }

// Ctrl-C comes on a thread of its own here.
bool HeldInterrupt::hold(bool /*holds*/) { return false; }

void after_fork(void (* /*handler*/)()) {}  // there is no fork

// A thread ends under the loader's lock, and a DLL's exit handlers run after all other threads were killed.
void at_thread_end(void (* /*handler*/)(bool)) {}

const bool threads_run_during_exit = false;

}  // namespace clave::detail::os
