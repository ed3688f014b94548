// Where each loader looks for drivers, and how it reads an .icd file.

#include "doctor/registry.hpp"

#include "doctor/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <sstream>

namespace clave::cli {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

/// Unlike `fs::status`, this does not throw for a path that may not be searched.
fs::file_status status_of(const fs::path& path) {
    std::error_code ignored;
    return fs::status(path, ignored);
}

/// The first bytes of a regular file.
std::optional<std::string> read_start(const fs::path& path, std::size_t limit) {
    if (!fs::is_regular_file(status_of(path))) return std::nullopt;
    std::ifstream file(path, std::ios::binary);
    if (!file) return std::nullopt;
    std::string text(limit, '\0');
    text.resize(file.read(text.data(), static_cast<std::streamsize>(limit)).gcount());
    return text;
}

/// A loader built for a prefix, as conda's is, reads that prefix's folder. No call tells of that, but the
/// path is among the library's strings.
fs::path built_in_folder(const Loader& loader) {
    const fs::path library = fs::path(loader.path).lexically_normal();
    fs::path own = library.parent_path().parent_path() / "etc/OpenCL/vendors";
    if (own.is_absolute() && read_start(library, 1 << 22).value_or("").find(own) != std::string::npos)
        return own;
    return "/etc/OpenCL/vendors";
}

/// The name that the file's author meant: without a byte order mark, blanks around it, or further lines.
std::string intended_name(std::string_view text) {
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
    text = text.substr(0, text.find_first_of("\r\n"));
    return std::string(text.substr(0, text.find_last_not_of(" \t") + 1));
}

void read_icd_file(const Loader& loader, const fs::path& path, Registry& registry) {
    const std::optional<std::string> contents = read_start(path, 4096);
    if (!contents) {
        report::problem(fmt::format("{} cannot be read", path.string()));
        report::fix("make it a file that everyone may read, with the driver's library on its one line");
        return;
    }
    const std::string text = contents->substr(0, contents->find('\0'));
    const std::string name = intended_name(text);
    if (name.empty()) {
        report::problem(fmt::format("{} is empty", path.string()));
        report::fix("write the name of the driver's library in it, or set it aside",
                    report::disable_command(path));
        return;
    }
    // ocl-icd takes the first line and Khronos's loader the whole file; each drops one newline and no more.
    const std::string taken =
        text.substr(0, loader.is_ocl_icd ? text.find('\n') : text.size() - (text.ends_with('\n') ? 1 : 0));
    if (taken != name) {
        const bool has_return = taken.find('\r') != std::string::npos;
        report::problem(fmt::format("{} has {}, which the loader takes as part of the library's name",
                                    path.string(), has_return ? "CRLF line ends" : "stray blanks or marks"));
        report::fix("write it again", report::write_command(path, name));
        registry.miswritten.push_back(name);
        return;
    }
    registry.drivers.push_back({name, path.string(), true});
}

void read_folder(const Loader& loader, const fs::path& folder, Registry& registry) {
    registry.folder = folder;
    std::error_code error;
    std::vector<fs::path> files;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
        if (entry.path().extension() == ".icd") files.push_back(entry.path());
    }
    if (error) {
        report::problem(fmt::format("{} cannot be read: {}", folder.string(), error.message()));
    } else if (files.empty()) {
        report::note(fmt::format("{} has no .icd file", folder.string()));
    }
    std::sort(files.begin(), files.end());
    for (const fs::path& file : files) read_icd_file(loader, file, registry);
}

void note_override(const char* name, const fs::path& usual, Registry& registry) {
    registry.variable = name;
    report::note(
        fmt::format("{}={} takes the place of {}", name, report::shell_word(variable(name)), usual.string()));
}

void reject_vendors(std::string_view reason) {
    report::problem(fmt::format("OCL_ICD_VENDORS {}", reason));
    report::fix("name a folder of .icd files in it, or do without it", "unset OCL_ICD_VENDORS");
}

void follow_ocl_icd(const Loader& loader, const fs::path& usual, Registry& registry) {
    if (!variable("OCL_ICD_FILENAMES").empty()) {
        report::note("OCL_ICD_FILENAMES is set, but ocl-icd ignores it: only Khronos's loader reads it");
        registry.ignored = list_in_variable("OCL_ICD_FILENAMES");
    }
    const std::string moved = variable("OPENCL_VENDOR_PATH");
    const fs::path folder = moved.empty() ? usual : fs::path(moved);
    const std::string vendors = variable("OCL_ICD_VENDORS");
    if (vendors.empty()) {
        if (!moved.empty()) note_override("OPENCL_VENDOR_PATH", usual, registry);
        return read_folder(loader, folder, registry);
    }
    note_override("OCL_ICD_VENDORS", folder, registry);
    const bool is_bare = vendors.find('/') == std::string::npos;
    if (fs::is_directory(status_of(vendors))) {
        read_folder(loader, vendors, registry);
    } else if (vendors.ends_with(".icd") && is_bare && fs::exists(status_of(folder / vendors))) {
        read_icd_file(loader, folder / vendors, registry);
    } else if ((vendors.ends_with(".icd") || !is_bare) && !fs::exists(status_of(vendors))) {
        reject_vendors("names nothing that exists");
    } else if (vendors.ends_with(".icd")) {
        read_icd_file(loader, vendors, registry);
    } else {
        registry.drivers.push_back({vendors, "OCL_ICD_VENDORS", false});
    }
}

void follow_khronos(const Loader& loader, const fs::path& usual, Registry& registry) {
    for (const std::string& library : list_in_variable("OCL_ICD_FILENAMES")) {
        registry.drivers.push_back({library, "OCL_ICD_FILENAMES", false});
    }
    // Here even an empty value counts.
    const char* vendors = std::getenv("OCL_ICD_VENDORS");
    if (vendors == nullptr) return read_folder(loader, usual, registry);
    note_override("OCL_ICD_VENDORS", usual, registry);
    if (fs::is_directory(status_of(vendors))) return read_folder(loader, vendors, registry);
    reject_vendors("is not a folder, and this loader takes nothing else there");
}

}  // namespace

Registry read_registry(const Loader& loader) {
    Registry registry;
    const auto follow = loader.is_ocl_icd ? follow_ocl_icd : follow_khronos;
    follow(loader, built_in_folder(loader), registry);
    return registry;
}

std::vector<std::string> list_in_variable(const char* name) {
    std::vector<std::string> items;
    std::istringstream stream(variable(name));
    for (std::string item; std::getline(stream, item, ':');) {
        if (!item.empty()) items.push_back(item);
    }
    return items;
}

}  // namespace clave::cli
