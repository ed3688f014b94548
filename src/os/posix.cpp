#include "os/os.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

namespace clave::detail::os {

namespace fs = std::filesystem;

std::FILE* open_to_read(const fs::path& path) { return std::fopen(path.c_str(), "rb"); }

std::FILE* create_file(const fs::path& path) { return std::fopen(path.c_str(), "wbx"); }

std::FILE* create_unnamed_file(const fs::path& folder, std::string& way) {
    const int descriptor = open((folder / ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0) return nullptr;
    const std::string link = "/proc/self/fd/" + std::to_string(descriptor);
    std::FILE* file = access(link.c_str(), F_OK) == 0 ? fdopen(descriptor, "wb") : nullptr;
    if (file == nullptr) close(descriptor);
    if (file != nullptr) way = link;
    return file;
}

bool name_file(const std::string& way, const fs::path& name) {
    return linkat(AT_FDCWD, way.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

std::ptrdiff_t read_at(std::FILE* file, std::uint64_t offset, std::span<char> bytes) {
    return pread(fileno(file), bytes.data(), bytes.size(), static_cast<off_t>(offset));
}

void reserve(std::FILE* file, std::uint64_t size) {
    fallocate(fileno(file), FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(size));
}

void start_writing_back(std::FILE* file) { sync_file_range(fileno(file), 0, 0, SYNC_FILE_RANGE_WRITE); }

bool sync(std::FILE* file) { return fsync(fileno(file)) == 0; }

bool can_write_in(const fs::path& folder) { return access(folder.c_str(), W_OK | X_OK) == 0; }

fs::path environment_path(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

fs::path user_folder(UserFolder kind) {
    const bool is_cache = kind == UserFolder::cache;
    fs::path base = environment_path(is_cache ? "XDG_CACHE_HOME" : "XDG_CONFIG_HOME");
    if (base.is_absolute()) return base;  // the XDG specification has a relative path ignored
    const fs::path home = environment_path("HOME");
    return home.empty() ? home : home / (is_cache ? ".cache" : ".config");
}

// PoCL takes no quotes, so the name is a link.
std::string FolderAliases::add(const fs::path& folder, std::error_code& error) {
    std::string holder = "/tmp/clave-XXXXXX";  // not TMPDIR, which may itself hold a space
    if (mkdtemp(holder.data()) == nullptr) {
        error.assign(errno, std::generic_category());
        return {};
    }
    const fs::path link = made_.emplace_back(holder) / "0";
    fs::create_directory_symlink(folder, link, error);
    return link.string();
}

const char* const opencl_library = "libOpenCL.so.1";

void* open_library(const char* name, std::string& reason) {
    void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) reason = dlerror();
    return library;
}

void* find_function(void* library, const char* name) {
    // What the program has already comes first: Oclgrind and tracers work by being preloaded.
    void* address = dlsym(RTLD_DEFAULT, name);
    return address == nullptr && library != nullptr ? dlsym(library, name) : address;
}

const bool has_huge_pages = true;

std::shared_ptr<void> allocate_huge_pages(std::size_t size) {
    void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return nullptr;
    madvise(start, size, MADV_HUGEPAGE);
    return {start, [size](void* pages) { munmap(pages, size); }};
}

std::uint64_t process_id() { return getpid(); }

void after_fork(void (*handler)()) { pthread_atfork(nullptr, nullptr, handler); }

void at_thread_end(void (*handler)(bool)) {
    struct Watch {
        ~Watch() { call(gettid() == getpid()); }
        void (*call)(bool);
    };
    thread_local const Watch watch{handler};
}

const bool threads_run_during_exit = true;

}  // namespace clave::detail::os
