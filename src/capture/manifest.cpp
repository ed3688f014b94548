#include "capture/manifest.hpp"

#include <clave/device.hpp>

#include "core/fail.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <span>

namespace clave::detail {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* format_name = "clave capture";
constexpr std::uint64_t format_version = 1;

// In the order of their enums.
constexpr std::array kind_names{"null", "value", "array", "local", "image", "sampler"};
constexpr std::array pixel_names{"exact", "normalized"};
constexpr std::array filter_names{"nearest", "linear"};
constexpr std::array addressing_names{"none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"};

bool is_file_name_char(char c) { return is_name_char(c) || c == '-' || c == '.'; }

/// A place in a manifest. Each getter refuses a value of the wrong sort, and says where it is.
class Entry {
public:
    Entry(const Json& value, std::string place, const std::string& path)
        : value_(value), place_(std::move(place)), path_(path) {}

    bool has(const char* key) const { return value_.contains(key); }
    Entry operator[](const char* key) const {
        require(value_.is_object(), "an object");
        const std::string place = place_.empty() ? key : place_ + '.' + key;
        if (!has(key)) fail<FileError>("'{}' is damaged: it lacks '{}'", path_, place);
        return {value_.at(key), place, path_};
    }
    template <class T>
    std::vector<T> list(T (*read)(const Entry&)) const {
        require(value_.is_array(), "a list");
        std::vector<T> items;
        for (const Json& item : value_)
            items.push_back(read({item, fmt::format("{}[{}]", place_, items.size()), path_}));
        return items;
    }

    bool truth() const {
        require(value_.is_boolean(), "true or false");
        return value_.get<bool>();
    }
    static std::uint64_t number(const Entry& entry) {
        entry.require(entry.value_.is_number_unsigned() && entry.value_.get<std::uint64_t>() >> 62 == 0,
                      "a whole number from 0 up, below 2^62");
        return entry.value_.get<std::uint64_t>();
    }
    /// Without control characters, since it may be shown on a terminal.
    static std::string text(const Entry& entry) {
        entry.require(entry.value_.is_string(), "a string");
        std::string text = entry.value_.get<std::string>();
        std::replace_if(
            text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c == 127; }, ' ');
        return text;
    }
    static std::string file_name(const Entry& entry) {
        std::string name = text(entry);
        entry.require(
            !name.empty() && name[0] != '.' && std::all_of(name.begin(), name.end(), is_file_name_char),
            "the plain name of a file in the capture");
        return name;
    }
    template <class Enum>
    Enum choice(std::span<const char* const> names) const {
        const auto found = std::find(names.begin(), names.end(), text(*this));
        require(found != names.end(), fmt::format("one of {}", fmt::join(names, ", ")));
        return static_cast<Enum>(found - names.begin());
    }

    void require(bool holds, std::string_view wanted) const {
        if (!holds) fail<FileError>("'{}' is damaged: '{}' must be {}", path_, place_, wanted);
    }

private:
    const Json& value_;
    std::string place_;
    const std::string& path_;
};

Json encode_argument(const CapturedArgument& argument) {
    using Kind = CapturedArgument::Kind;
    const auto name_of = [](const auto& names, auto value) {
        return names.at(static_cast<std::size_t>(value));
    };
    Json entry;
    entry["name"] = argument.name;
    entry["type"] = argument.type;
    entry["kind"] = name_of(kind_names, argument.kind);
    if (!argument.file.empty()) entry["file"] = argument.file;
    if (argument.kind == Kind::array || argument.kind == Kind::image) entry["written"] = argument.written;
    if (argument.block) {
        entry["block"] = *argument.block;
        entry["offset"] = argument.offset;
    }
    if (argument.kind == Kind::local) entry["count"] = argument.count;
    if (argument.kind == Kind::image) entry["pixels"] = name_of(pixel_names, argument.pixels);
    if (argument.kind == Kind::sampler) {
        entry["filter"] = name_of(filter_names, argument.sampler.filter);
        entry["addressing"] = name_of(addressing_names, argument.sampler.addressing);
        entry["normalized"] = argument.sampler.normalized;
    }
    return entry;
}

CapturedArgument decode_argument(const Entry& entry) {
    using Kind = CapturedArgument::Kind;
    CapturedArgument argument{Entry::text(entry["name"]), Entry::text(entry["type"]),
                              entry["kind"].choice<Kind>(kind_names)};
    const bool has_items = argument.kind == Kind::array || argument.kind == Kind::image;
    if (has_items || argument.kind == Kind::value) {
        argument.file = Entry::file_name(entry["file"]);
        entry["file"].require(argument.file.ends_with(".npy"), "the name of a .npy file");
    }
    if (has_items) argument.written = entry["written"].truth();
    if (argument.kind == Kind::array && entry.has("block")) {
        argument.block = Entry::number(entry["block"]);
        argument.offset = Entry::number(entry["offset"]);
    }
    if (argument.kind == Kind::local) argument.count = Entry::number(entry["count"]);
    if (argument.kind == Kind::image) argument.pixels = entry["pixels"].choice<Pixels>(pixel_names);
    if (argument.kind == Kind::sampler) {
        argument.sampler = {entry["filter"].choice<Filter>(filter_names),
                            entry["addressing"].choice<Addressing>(addressing_names),
                            entry["normalized"].truth()};
    }
    return argument;
}

Json parse_manifest(std::string_view text, const std::string& path) {
    // An object copies its members as it grows, which would overflow the stack on a deep one.
    if (json_depth(text) > 32) fail<FileError>("'{}' is damaged: it nests too deep", path);
    try {
        return Json::parse(text);
    } catch (const Json::parse_error& error) {
        if (error.byte > text.size()) fail<FileError>("'{}' is truncated after {} bytes", path, text.size());
        fail<FileError>("'{}' is damaged: it is not JSON at byte {}", path, error.byte);
    } catch (const Json::out_of_range&) {
        fail<FileError>("'{}' is damaged: it holds a number that is too large", path);
    }
}

}  // namespace

std::string encode_manifest(const Manifest& manifest) {
    Json root;
    root["format"] = format_name;
    root["version"] = format_version;
    root["clave"] = std::string(version());
    root["device"]["name"] = manifest.device;
    root["device"]["platform"] = manifest.platform;
    root["device"]["driver"] = manifest.driver;
    root["kernel"] = manifest.kernel;
    root["sources"] = manifest.sources;
    root["flags"] = manifest.flags;
    root["range"]["global"] = manifest.global;
    root["range"]["local"] = manifest.local;
    root["range"]["offset"] = manifest.offset;
    root["range"]["local_was_given"] = manifest.local_was_given;
    Json& arguments = root["arguments"] = Json::array();
    for (const CapturedArgument& argument : manifest.arguments)
        arguments.push_back(encode_argument(argument));
    return root.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Manifest decode_manifest(std::string_view text, const std::string& path) {
    const Json parsed = parse_manifest(text, path);
    const Entry root(parsed, "", path);
    if (!root.has("format") || Entry::text(root["format"]) != format_name)
        fail<FileError>("'{}' is not the manifest of a capture: its 'format' is not \"{}\"", path,
                        format_name);
    const std::uint64_t found = Entry::number(root["version"]);
    root["version"].require(found != 0, "1 or more");
    if (found > format_version) {
        fail<FileError>(
            "'{}' is a capture of version {}, and Clave {} reads up to version {}; use a newer Clave", path,
            found, version(), format_version);
    }

    const Entry device = root["device"];
    const Entry range = root["range"];
    Manifest manifest;
    manifest.kernel = Entry::text(root["kernel"]);
    manifest.device = Entry::text(device["name"]);
    manifest.platform = Entry::text(device["platform"]);
    manifest.driver = Entry::text(device["driver"]);
    manifest.sources = root["sources"].list(Entry::file_name);
    manifest.flags = root["flags"].list(Entry::text);
    manifest.global = range["global"].list(Entry::number);
    manifest.local = range["local"].list(Entry::number);
    manifest.offset = range["offset"].list(Entry::number);
    manifest.local_was_given = range["local_was_given"].truth();
    manifest.arguments = root["arguments"].list(decode_argument);

    root["sources"].require(!manifest.sources.empty(), "a list that starts with the main file");
    const std::size_t rank = manifest.global.size();
    range["global"].require(rank >= 1 && rank <= 3, "1 to 3 numbers");
    range["local"].require(manifest.local.size() == rank, "as long as 'range.global'");
    range["offset"].require(manifest.offset.size() == rank, "as long as 'range.global'");
    return manifest;
}

std::string numbered_file_name(std::size_t number, std::string_view name) {
    std::string plain = fmt::format("{}-{}", number, name.substr(0, 64));
    std::replace_if(
        plain.begin(), plain.end(), [](char c) { return !is_file_name_char(c); }, '_');
    if (plain.ends_with('.')) plain += '_';  // Windows drops a final dot
    return plain;
}

}  // namespace clave::detail
