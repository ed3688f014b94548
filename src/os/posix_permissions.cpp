// Who may write a file or folder.

#include "os/os.hpp"

#include <fcntl.h>
#include <grp.h>
#include <linux/limits.h>
#include <pwd.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace clave::detail::os {
namespace {

constexpr const char* access_list = "system.posix_acl_access";

/// Many systems give each user a group of the same name, and then make new files writable by it.
bool is_users_own_group(gid_t id) {
    std::vector<char> user_text(16 << 10);
    std::vector<char> group_text(16 << 10);
    passwd user{};
    group named{};
    passwd* found_user = nullptr;
    group* found_group = nullptr;
    getpwuid_r(geteuid(), &user, user_text.data(), user_text.size(), &found_user);
    getgrgid_r(id, &named, group_text.data(), group_text.size(), &found_group);
    if (found_user == nullptr || found_group == nullptr) return false;
    for (char** member = named.gr_mem; *member != nullptr; ++member) {
        if (std::strcmp(*member, user.pw_name) != 0) return false;
    }
    return std::strcmp(named.gr_name, user.pw_name) == 0;
}

void copy_extended_attributes(const char* from, int to) {
    fremovexattr(to, access_list);  // which the folder may have given it
    if (listxattr(from, nullptr, 0) <= 0) return;
    std::vector<char> names(XATTR_LIST_MAX);
    std::vector<char> value(XATTR_SIZE_MAX);
    const ssize_t length = listxattr(from, names.data(), names.size());
    for (const char* name = names.data(); name - names.data() < length; name += std::strlen(name) + 1) {
        const ssize_t size = getxattr(from, name, value.data(), value.size());
        if (size >= 0) fsetxattr(to, name, value.data(), size, 0);
    }
}

}  // namespace

bool is_read_only(const std::filesystem::path& file) {
    struct stat facts {};
    return stat(file.c_str(), &facts) == 0 &&
           ((facts.st_mode & 0222) == 0 ||
            (faccessat(AT_FDCWD, file.c_str(), W_OK, AT_EACCESS) != 0 && errno == EACCES));
}

void inherit_attributes(std::FILE* file, const std::filesystem::path& older) {
    struct stat facts {};
    if (stat(older.c_str(), &facts) != 0) return;
    const int descriptor = fileno(file);
    const bool keeps_group = fchown(descriptor, facts.st_uid, facts.st_gid) == 0 ||
                             fchown(descriptor, static_cast<uid_t>(-1), facts.st_gid) == 0;
    copy_extended_attributes(older.c_str(), descriptor);
    // Another group gets no more than everybody had.
    const mode_t allowed = keeps_group ? 0777 : 0707 | (facts.st_mode & 07) << 3;
    fchmod(descriptor, facts.st_mode & allowed);
}

bool can_write_in(const std::filesystem::path& folder) { return access(folder.c_str(), W_OK | X_OK) == 0; }

bool others_may_write(const std::filesystem::path& path) {
    struct stat facts {};
    if (stat(path.c_str(), &facts) != 0) return false;
    if ((facts.st_uid != geteuid() && facts.st_uid != 0) || (facts.st_mode & S_IWOTH) != 0) return true;
    // Where there is an access list, the group's bits are the most that it grants anyone.
    return (facts.st_mode & S_IWGRP) != 0 &&
           (getxattr(path.c_str(), access_list, nullptr, 0) > 0 || !is_users_own_group(facts.st_gid));
}

// The name is the same in each run, so that what one leaves there serves the next.
std::filesystem::path private_folder_in(const std::filesystem::path& shared) {
    const std::filesystem::path folder = shared / ("clave-" + std::to_string(geteuid()));
    mkdir(folder.c_str(), 0700);
    struct stat facts {};
    const bool is_private = lstat(folder.c_str(), &facts) == 0 && S_ISDIR(facts.st_mode) &&
                            facts.st_uid == geteuid() && (facts.st_mode & 022) == 0;
    return is_private ? folder : std::filesystem::path();
}

}  // namespace clave::detail::os
