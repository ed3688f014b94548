#include "capture/folder.hpp"

#include <clave/capture.hpp>
#include <clave/io.hpp>

#include "capture/bundle.hpp"
#include "core/fail.hpp"
#include "core/file.hpp"
#include "core/message.hpp"

#include <algorithm>

namespace clave {
namespace detail {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t largest_manifest = 1 << 20;

bool has_entry(const fs::path& path) {
    std::error_code error;
    return fs::exists(fs::symlink_status(path, error));
}

/// Other flags can make a compiler read, write or load files.
bool is_replayable_flag(std::string_view flag) {
    if (flag.starts_with("-D")) return flag.size() > 2;
    const bool known = flag.starts_with("-cl-") || flag.starts_with("-W") || flag == "-w" || flag == "-g" ||
                       (flag.starts_with("-U") && flag.size() > 2) ||
                       (flag.starts_with("-O") && flag.size() == 3);
    return known && flag.find('/') == std::string_view::npos;
}

}  // namespace

CaptureFolder::CaptureFolder(std::string path) : path_(std::move(path)) {
    InputFile file(own_file(manifest_file));
    if (file.size() > largest_manifest) {
        refuse(fmt::format("its manifest is {}, and the limit is {}", size_text(file.size()),
                           size_text(largest_manifest)));
    }
    manifest_ = decode_manifest(file.read(file.size()), file.path());
}

void CaptureFolder::refuse(std::string_view reason) const {
    fail<FileError>("cannot replay '{}': {}", path_, reason);
}

std::string CaptureFolder::own_file(const fs::path& relative) const {
    fs::path path = path_;
    for (const fs::path& part : relative) {
        path /= part;
        std::error_code error;
        if (!has_entry(path)) refuse(fmt::format("it lacks '{}'", relative.generic_string()));
        if (fs::is_symlink(path, error))
            refuse(fmt::format("'{}' is a link, and a capture must hold its own files", part.string()));
    }
    return path.string();
}

bool CaptureFolder::has_outputs() const { return has_entry(fs::path(path_) / outputs_folder); }

Program CaptureFolder::build(const Device& device) const {
    for (const std::string& flag : manifest_.flags) {
        if (is_replayable_flag(flag)) continue;
        refuse(fmt::format("the compiler flag '{}' could reach other files; remove it from {}", excerpt(flag),
                           manifest_file));
    }
    for (const std::string& name : manifest_.sources) {
        const std::string text = read_source(own_file(fs::path(source_folder) / name));
        if (const auto line = stray_include(text, manifest_.sources))
            refuse(fmt::format("'{}' in {} could reach a file outside the capture", excerpt(*line), name));
    }
    return device.build_file(own_file(fs::path(source_folder) / manifest_.sources.front()),
                             {.flags = manifest_.flags});
}

AnyArray CaptureFolder::load(const Device& device, const char* folder,
                             const CapturedArgument& argument) const {
    return clave::load(device, own_file(fs::path(folder) / argument.file));
}

}  // namespace detail

std::vector<std::string> find_captures(const std::string& folder) {
    using namespace detail;
    std::error_code error;
    fs::directory_iterator entry(folder, error);
    if (!error && has_entry(fs::path(folder) / manifest_file)) return {folder};
    std::vector<std::string> captures;
    for (; !error && entry != fs::directory_iterator(); entry.increment(error)) {
        const fs::path& path = entry->path();
        std::error_code ignored;
        if (OutputFile::is_temporary(path.filename().string()) || entry->is_symlink(ignored)) continue;
        // One that has lost its manifest is listed too, so that it does not pass unnoticed.
        if (has_entry(path / manifest_file) ||
            (has_entry(path / source_folder) && has_entry(path / inputs_folder)))
            captures.push_back(path.string());
    }
    if (error) fail<FileError>("cannot read the folder '{}': {}", folder, error.message());
    std::sort(captures.begin(), captures.end());
    return captures;
}

}  // namespace clave
