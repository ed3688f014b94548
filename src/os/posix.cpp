#include "os/os.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iterator>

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

bool write_back(std::FILE* file, std::uint64_t offset, std::uint64_t size) {
    const unsigned whole_way =
        SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER;
    // The system reports a failed write only once, so `sync` would not. A system that lacks this call is no
    // failure.
    return sync_file_range(fileno(file), static_cast<off_t>(offset), static_cast<off_t>(size), whole_way) ==
               0 ||
           errno == ENOSYS;
}

bool sync(std::FILE* file) { return fsync(fileno(file)) == 0; }

std::string why_unfit_for_libraries(const fs::path& folder, std::uint64_t bytes) {
    // Only a trial shows a quota.
    std::string trial = folder / ".clave-XXXXXX";
    if (mkdtemp(trial.data()) == nullptr) return std::generic_category().message(errno);
    rmdir(trial.c_str());
    struct statvfs disk {};
    if (statvfs(folder.c_str(), &disk) != 0) return {};
    if ((disk.f_flag & ST_NOEXEC) != 0) return "its disk is mounted noexec";
    const std::uint64_t blocks = geteuid() == 0 ? disk.f_bfree : disk.f_bavail;
    // Some network file systems report no sizes at all.
    return disk.f_blocks != 0 && blocks * disk.f_frsize < bytes ? "its disk is full" : "";
}

std::vector<fs::path> temporary_folders() {
    std::vector<fs::path> folders{"/tmp", "/var/tmp", "/dev/shm"};
    if (const fs::path named = environment_path("TMPDIR"); named.is_absolute())
        folders.insert(folders.begin(), named);
    return folders;
}

const bool has_xdg_folders = true;

fs::path environment_path(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

void set_environment_path(const char* name, const fs::path& value) { setenv(name, value.c_str(), 1); }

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
const char* const lapack_library = "liblapack.so.3";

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

std::uint64_t memory_maps_left() {
    std::uint64_t most = 0;
    if (!(std::ifstream("/proc/sys/vm/max_map_count") >> most)) return UINT64_MAX;
    std::ifstream maps("/proc/self/maps");
    const std::uint64_t used = std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
    return most - std::min(most, used);
}

bool HeldInterrupt::hold(bool holds) {
    struct sigaction action {};
    if (holds && sigaction(SIGINT, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) return false;
    sigset_t interrupt;
    sigset_t earlier;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    pthread_sigmask(holds ? SIG_BLOCK : SIG_UNBLOCK, &interrupt, &earlier);
    return sigismember(&earlier, SIGINT) == 0;
}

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
