#include "capture/selection.hpp"

#include "core/environment.hpp"
#include "core/fail.hpp"
#include "core/message.hpp"
#include "core/text.hpp"
#include "os/os.hpp"
#include "runtime/process.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <memory>
#include <mutex>

namespace clave::detail {
namespace {

/// A `*` stands for any text.
bool matches_pattern(std::string_view name, std::string_view pattern) {
    const std::size_t star = pattern.find('*');
    if (star == std::string_view::npos) return name == pattern;
    if (!name.starts_with(pattern.substr(0, star))) return false;
    for (std::size_t from = star; from <= name.size(); ++from) {
        if (matches_pattern(name.substr(from), pattern.substr(star + 1))) return true;
    }
    return false;
}

std::uint64_t count_from(const char* variable, std::uint64_t count) {
    const std::string_view text = environment(variable);
    if (text.empty()) return count;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (error != std::errc() || end != text.data() + text.size())
        fail("{} is a number of launches, not '{}'", variable, excerpt(text));
    return count;
}

}  // namespace

bool CaptureSelection::takes_next_launch() const {
    struct Launches {
        std::mutex mutex;
        std::map<std::pair<std::filesystem::path, std::string>, std::uint64_t> seen;
    };
    static Launches* const launches = std::make_unique<Launches>().release();  // threads may outlive statics
    const std::scoped_lock lock(launches->mutex);
    const std::uint64_t earlier = launches->seen[{folder, kernel}]++;
    return earlier >= skip && earlier - skip < count;
}

std::optional<CaptureSelection> capture_selection(const std::string& kernel) {
    const std::filesystem::path folder = os::environment_path("CLAVE_CAPTURE");
    if (folder.empty()) return std::nullopt;
    std::error_code error;
    CaptureSelection selection{std::filesystem::absolute(folder, error), kernel,
                               count_from("CLAVE_CAPTURE_SKIP", 0), count_from("CLAVE_CAPTURE_COUNT", 1)};
    if (error) fail<FileError>("CLAVE_CAPTURE: cannot find '{}': {}", folder.string(), error.message());
    const auto patterns = split(environment("CLAVE_CAPTURE_KERNEL"), ", ");
    const auto matches = [&kernel](std::string_view pattern) { return matches_pattern(kernel, pattern); };
    if (!patterns.empty() && std::none_of(patterns.begin(), patterns.end(), matches)) return std::nullopt;
    return selection;
}

}  // namespace clave::detail
