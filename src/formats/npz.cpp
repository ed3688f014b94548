// NumPy's archives: a zip file with a .npy file for each array.

#include "core/fail.hpp"
#include "formats/advice.hpp"
#include "formats/arrays.hpp"
#include "formats/stream/zip.hpp"

#include <algorithm>
#include <set>

namespace clave::detail {

AnyArray load_npz(const Device& device, const std::string& path, const LoadOptions& options) {
    if (options.columns.size() > 1) fail("load: '{}' gives one array at a time, so name only one", path);
    const auto choose = [&](std::span<const std::string> members) -> std::size_t {
        std::vector<std::string> names;
        for (const std::string& member : members) {
            if (member.ends_with(".npy")) names.push_back(member.substr(0, member.size() - 4));
        }
        if (names.empty()) fail<FileError>("'{}' holds no .npy files", path);
        if (options.columns.empty() && names.size() > 1) {
            fail<FileError>("'{0}' holds several arrays; pick one, as in {0}:{1}, from {2}", path,
                            legible(names[0]), listed(names));
        }
        const std::string& name = options.columns.empty() ? names[0] : options.columns[0];
        const auto count = std::ranges::count(names, name);
        if (count != 1) {
            fail<FileError>("'{}' has {} named '{}'; the names are {}", path,
                            count == 0 ? "no array" : "several arrays", legible(name), listed(names));
        }
        return std::ranges::find(members, name + ".npy") - members.begin();
    };
    return load_npy(device, *open_zip_member(path, options.observer, choose));
}

void save_npz(const std::string& path, std::vector<std::string> names, const std::vector<AnyView>& arrays) {
    std::set<std::string> seen;
    for (std::string& name : names) {
        // The name is a file's to whoever unzips the archive.
        if (name.empty() || name.size() > 250 ||
            name.find_first_of(std::string_view("/\\\0", 3)) != name.npos)
            fail("save: an array's name has 1 to 250 bytes and no slash, unlike '{}'", legible(name));
        if (!seen.insert(name).second) fail("save: two arrays are named '{}'", legible(name));
        name += ".npy";
    }
    write_zip(path, names, [&](std::size_t i, const WriteBytes& write) { write_npy(arrays[i], write); });
}

}  // namespace clave::detail
