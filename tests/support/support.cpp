#include "support/support.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>

namespace clave::test {

namespace fs = std::filesystem;

const Device& dev() {
    static const Device device = Device::best();
    return device;
}

Device other_device() {
    for (const DeviceInfo& info : devices()) {
        if (info.id != dev().info().id) return Device::open(info.id);
    }
    return {};
}

bool is_thorough() {
    const char* value = std::getenv("CLAVE_THOROUGH");
    return value != nullptr && std::string_view(value) == "1";
}

void on_threads(int count, const std::function<void(int)>& work) {
    std::vector<std::jthread> threads(count);
    for (int t = 0; t < count; ++t) threads[t] = std::jthread(work, t);
}

std::uint64_t launches_in(const std::function<void()>& action) {
    const Profile profile;
    action();
    std::uint64_t count = 0;
    for (const Profile::Row& row : profile.rows()) count += row.kind == Profile::Kind::launch ? row.count : 0;
    return count;
}

testing::AssertionResult contains(std::string_view text, Words words) {
    for (const std::string_view word : words) {
        if (text.find(word) == std::string_view::npos) {
            return testing::AssertionFailure() << "\"" << word << "\" is not in: " << text;
        }
    }
    return testing::AssertionSuccess();
}

TempFolder::TempFolder()
    : root_(testing::TempDir() + "clavé test " + std::to_string(std::random_device()())) {
    fs::create_directory(root_);
}

TempFolder::~TempFolder() {
    std::error_code error;
    fs::remove_all(root_, error);
}

std::string TempFolder::path(std::string_view name) const { return root_ + "/" + std::string(name); }

std::string TempFolder::write(std::string_view name, std::string_view content) const {
    fs::create_directories(fs::path(path(name)).parent_path());
    std::ofstream(path(name), std::ios::binary) << content;
    return path(name);
}

}  // namespace clave::test
