#include "tuning/rows.hpp"

#include <clave/tune.hpp>

#include "core/fail.hpp"
#include "core/file.hpp"
#include "core/json.hpp"
#include "core/message.hpp"
#include "os/os.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>

namespace clave {
namespace detail {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr int tuning_version = 1;
constexpr std::uint64_t largest_tuning_file = 4 << 20;
constexpr std::size_t deepest_tuning_file = 8;

/// A file from a later release, which must be left as it is.
struct NewerFile : FileError {
    using FileError::FileError;
};

const char* kind_name(bool gpu_shape) { return gpu_shape ? "gpu" : "cpu"; }

std::string tuning_path() {
    const fs::path folder = os::clave_folder("CLAVE_CONFIG_DIR", os::UserFolder::configuration);
    return folder.empty() ? "" : (folder / "tuning.json").string();
}

/// What a user's row must match. Names pass through JSON's text, which mends any that is not UTF-8.
Json key_of(const DeviceInfo& info, bool gpu_shape) {
    const Json key{{"device", info.name},
                   {"platform", info.platform},
                   {"driver", info.driver_version},
                   {"compute_units", info.compute_units},
                   {"kind", kind_name(gpu_shape)}};
    return Json::parse(key.dump(-1, ' ', false, Json::error_handler_t::replace));
}

bool matches(const Json& row, const Json& key) {
    const auto items = key.items();
    return std::all_of(items.begin(), items.end(), [&](const auto& item) {
        return row.contains(item.key()) && row[item.key()] == item.value();
    });
}

template <class Projection = std::identity>
std::size_t position_among(const auto& names, const Json& row, const char* key, Projection name_of = {}) {
    const bool is_text = row.contains(key) && row[key].is_string();
    const auto found = std::ranges::find(names, is_text ? row[key].get<std::string>() : "", name_of);
    if (found == names.end()) fail<FileError>("its \"{}\" is missing or unknown", key);
    return static_cast<std::size_t>(found - names.begin());
}

/// Takes only values that a search could have found, since no others are known to give right answers.
TuningRow read_row(const Json& row) {
    const bool gpu_shape = position_among(std::array<std::string_view, 2>{"cpu", "gpu"}, row, "kind") == 1;
    const std::vector<const Family*> all = families();
    const Family* family = all[position_among(all, row, "operation", &Family::name)];
    TuningRow result{family, position_among(size_class_names, row, "size_class"), {}};
    if (!row.contains("device") || !row["device"].is_string()) fail<FileError>("it names no \"device\"");
    if (!row.contains("values") || !row["values"].is_object()) fail<FileError>("it has no \"values\"");
    for (const auto& [name, value] : row["values"].items()) {
        const auto parameter = std::ranges::find(family->parameters, name, &Tunable::name);
        if (parameter == family->parameters.end() || (*parameter)->choices(gpu_shape).candidates.empty())
            fail<FileError>("'{}' is no parameter of {}", excerpt(name), family->name);
        const std::vector<std::uint64_t>& legal = (*parameter)->choices(gpu_shape).candidates;
        if (!value.is_number_unsigned() || std::ranges::count(legal, value.get<std::uint64_t>()) == 0)
            fail<FileError>("{} is {}, and not one of [{}]", name, excerpt(value.dump()),
                            fmt::join(legal, ","));
        result.values[name] = value.get<std::uint64_t>();
    }
    return result;
}

/// The whole file, or an empty one where there is none.
Json read_tuning_file(const std::string& path) {
    if (std::error_code error; !fs::exists(os::path_of(path), error))
        return {{"version", tuning_version}, {"rows", Json::array()}};
    InputFile input(path);
    if (input.size() > largest_tuning_file)
        fail<FileError>("'{}' is larger than {}", path, size_text(largest_tuning_file));
    const std::string text = input.read(input.size());
    if (json_depth(text) > deepest_tuning_file)
        fail<FileError>("'{}' nests deeper than {}", path, deepest_tuning_file);
    Json file;
    try {
        file = Json::parse(text);
    } catch (const Json::exception& error) {
        const std::string_view why = error.what();
        fail<FileError>("'{}' is not JSON: {}", path, why.substr(why.find(']') + 2, 160));
    }
    if (file.contains("version") && file["version"].is_number_unsigned() && file["version"] > tuning_version)
        fail<NewerFile>("'{}' has version {}, from a later Clave; this one reads version {}", path,
                        file["version"].dump(), tuning_version);
    if (!matches(file, {{"version", tuning_version}}) || !file.contains("rows") || !file["rows"].is_array())
        fail<FileError>(R"('{}' lacks "version": {} or a list of "rows")", path, tuning_version);
    return file;
}

/// The sound rows that match, with the reason for each that is not sound.
std::vector<TuningRow> read_user_rows(const Json& key, std::vector<std::string>& problems) {
    const std::string path = tuning_path();
    Json file;
    try {
        file = read_tuning_file(path);
    } catch (const FileError& error) {
        problems.emplace_back(error.what());
        return {};
    }
    std::vector<TuningRow> rows;
    std::size_t number = 0;
    for (const Json& row : file["rows"]) {
        ++number;
        try {
            if (matches(row, key)) rows.push_back(read_row(row));
        } catch (const FileError& error) {
            problems.push_back(fmt::format("'{}', row {}: {}", path, number, error.what()));
        }
    }
    return rows;
}

}  // namespace

std::vector<TuningRow> stored_rows(const DeviceInfo& info, bool gpu_shape) {
    std::vector<std::string> problems;
    return read_user_rows(key_of(info, gpu_shape), problems);
}

void prepare_tuning_file(Observer* observer) {
    const std::string path = tuning_path();
    if (path.empty())
        fail<FileError>("tune: there is no folder for the results; set HOME or CLAVE_CONFIG_DIR");
    std::error_code error;
    fs::create_directories(os::path_of(path).parent_path(), error);
    const OutputFile writable(path);
    try {
        read_tuning_file(path);
    } catch (const NewerFile&) {
        throw;
    } catch (const FileError& damage) {
        std::string aside = path + ".damaged";
        for (int i = 2; fs::exists(os::path_of(aside), error); ++i)
            aside = fmt::format("{}.damaged{}", path, i);
        fs::rename(os::path_of(path), os::path_of(aside), error);
        if (error) throw;
        if (observer != nullptr) observer->warn(fmt::format("{}; it is now '{}'", damage.what(), aside));
    }
}

void store_row(const DeviceInfo& info, bool gpu_shape, const TuningRow& row, double gain) {
    const std::string path = tuning_path();
    Json file = read_tuning_file(path);
    Json own = key_of(info, gpu_shape);
    own["operation"] = row.family->name;
    own["size_class"] = size_class_names[row.size_class];
    std::erase_if(file["rows"].get_ref<Json::array_t&>(),
                  [&](const Json& each) { return matches(each, own); });
    own["gain"] = std::round(100 * gain) / 100;
    own["values"] = row.values;
    if (!row.values.empty()) file["rows"].push_back(own);
    OutputFile output(path);
    output.write(file.dump(2) + '\n');
    output.commit();
}

}  // namespace detail

TuningInfo tuning_info() {
    TuningInfo info{detail::tuning_path(), 0, {}};
    info.rows = detail::read_user_rows(detail::Json::object(), info.problems).size();
    return info;
}

}  // namespace clave
