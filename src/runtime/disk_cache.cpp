// An entry is one file, named by its key: a line with the checksum and the length of the facts, then the
// facts, then the binary.

#include "runtime/disk_cache.hpp"

#include <clave/cache.hpp>

#include "core/environment.hpp"
#include "core/fail.hpp"
#include "core/file.hpp"
#include "core/message.hpp"
#include "core/text.hpp"
#include "os/os.hpp"
#include "runtime/process.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <filesystem>
#include <vector>

namespace clave {
namespace detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view extension = ".clave";
constexpr std::size_t digest_length = 32;
constexpr std::uint64_t default_limit = 256 << 20;

fs::path cache_folder() { return os::clave_folder("CLAVE_CACHE_DIR", os::UserFolder::cache); }

std::uint64_t cache_limit() {
    const std::string text(environment("CLAVE_CACHE_SIZE"));
    if (text.empty()) return default_limit;
    std::uint32_t count = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    constexpr std::array<std::string_view, 4> units{"", "k", "m", "g"};
    const std::string suffix = lower_case(trim(end));
    const auto* unit = std::find_if(units.begin(), units.end(), [&](std::string_view letter) {
        const std::string_view rest = std::string_view(suffix).substr(std::min(letter.size(), suffix.size()));
        return suffix.starts_with(letter) && (rest.empty() || rest == "b" || rest == "ib");
    });
    if (error != std::errc() || unit == units.end()) {
        fail("CLAVE_CACHE_SIZE='{}' is not a size; write it as 500M or 2G, or 0 for no cache", excerpt(text));
    }
    return std::uint64_t{count} << (10 * (unit - units.begin()));
}

/// Entries are code that will be run.
bool cache_is_on() {
    return cache_limit() != 0 && !cache_folder().empty() && !os::others_may_write(cache_folder());
}

fs::path path_of(const std::string& key) { return cache_folder() / (key + std::string(extension)); }

/// The key is covered too, so that an entry under another's name counts as damaged.
std::string first_line(std::string_view key, const CacheEntry& entry) {
    const std::array<std::string_view, 3> parts{key, entry.facts, entry.binary};
    return fmt::format("{} {}\n", digest(parts), entry.facts.size());
}

struct CacheFile {
    fs::path path;
    std::uint64_t bytes;
    fs::file_time_type used;
    bool is_entry;
};

/// The entries, and what writers that were killed left. The folder may hold other people's files too.
std::vector<CacheFile> stored_files() {
    std::vector<CacheFile> files;
    std::error_code listing;
    for (fs::directory_iterator file(cache_folder(), listing); file != fs::directory_iterator();
         file.increment(listing)) {
        const std::string name = file->path().filename().string();
        const bool is_entry = name.find_first_not_of("0123456789abcdef") == digest_length &&
                              name.substr(digest_length) == extension;
        if (!is_entry && !OutputFile::is_temporary(name)) continue;
        std::error_code no_size;
        std::error_code no_time;
        const CacheFile stored{file->path(), file->file_size(no_size), file->last_write_time(no_time),
                               is_entry};
        if (no_size || no_time) continue;
        if (is_entry || fs::file_time_type::clock::now() - stored.used > std::chrono::hours(24)) {
            files.push_back(stored);
        }
    }
    return files;
}

void evict_down_to(std::uint64_t limit) {
    std::vector<CacheFile> files = stored_files();
    std::sort(files.begin(), files.end(),
              [](const CacheFile& a, const CacheFile& b) { return a.used > b.used; });
    std::uint64_t total = 0;
    for (const CacheFile& file : files) {
        total += file.is_entry ? file.bytes : 0;
        std::error_code error;
        if (!file.is_entry || total > limit) fs::remove(file.path, error);
    }
}

}  // namespace

std::string digest(std::span<const std::string_view> parts) {
    std::vector<XXH128_hash_t> hashes;
    hashes.reserve(parts.size());
    for (const std::string_view part : parts) hashes.push_back(XXH3_128bits(part.data(), part.size()));
    const XXH128_hash_t hash = XXH3_128bits(hashes.data(), hashes.size() * sizeof hash);
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

bool cache_accepts_entries() {
    if (!cache_is_on()) return false;
    os::make_private_folder(cache_folder());
    return os::can_write_in(cache_folder());
}

std::optional<CacheEntry> load_entry(const std::string& key) {
    const fs::path path = path_of(key);
    std::error_code error;
    if (!cache_is_on() || !fs::exists(path, error) || os::others_may_write(path)) return std::nullopt;
    std::string bytes;
    try {
        InputFile file(path.string());
        if (file.remaining() > cache_limit()) return std::nullopt;
        bytes = file.read(file.remaining());
    } catch (const FileError&) {
        return std::nullopt;
    }
    std::string_view rest = bytes;
    const std::string_view line = take_line(rest);
    if (line.size() <= digest_length) return std::nullopt;
    std::size_t length = 0;
    std::from_chars(line.begin() + digest_length + 1, line.end(), length);
    if (length > rest.size()) return std::nullopt;
    CacheEntry entry{std::string(rest.substr(0, length)), std::string(rest.substr(length))};
    if (line != first_line(key, entry)) return std::nullopt;
    fs::last_write_time(path, fs::file_time_type::clock::now(), error);  // eviction goes by this
    return entry;
}

void store_entry(const std::string& key, const CacheEntry& entry) {
    const std::string line = first_line(key, entry);
    const std::uint64_t size = line.size() + entry.facts.size() + entry.binary.size();
    if (!cache_accepts_entries() || size > cache_limit()) return;
    const fs::path path = path_of(key);
    std::error_code error;
    fs::remove(path, error);  // an entry that was refused must not pass on its owner or permissions
    try {
        OutputFile file(path.string());
        file.write(line);
        file.write(entry.facts);
        file.write(entry.binary);
        file.commit();
    } catch (const FileError&) {
        return;  // a full disk only costs the next start its speed
    }
    os::forbid_others_to_write(path);
    evict_down_to(cache_limit());
}

}  // namespace detail

CacheInfo cache_info() {
    CacheInfo info{detail::cache_folder().string(), 0, 0, detail::cache_is_on() ? detail::cache_limit() : 0};
    if (detail::os::others_may_write(detail::cache_folder()))
        info.problem = "other users may write to the folder";
    for (const detail::CacheFile& file : detail::stored_files()) {
        if (!file.is_entry) continue;
        ++info.entries;
        info.bytes += file.bytes;
    }
    return info;
}

void clear_cache() {
    for (const detail::CacheFile& file : detail::stored_files()) {
        std::error_code error;
        std::filesystem::remove(file.path, error);
        if (error) detail::fail<FileError>("cannot remove '{}': {}", file.path.string(), error.message());
    }
}

}  // namespace clave
