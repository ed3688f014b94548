#pragma once

#include "doctor/probe.hpp"

#include <filesystem>
#include <string>
#include <vector>

namespace clave::cli {

/// A driver that the loader is told of.
struct Registration {
    std::string library;
    std::string origin;    ///< the path of an .icd file, or the name of a variable
    bool is_file = false;  ///< which of the two
};

struct Registry {
    std::vector<Registration> drivers;
    std::vector<std::string> miswritten;  ///< libraries whose .icd file has been reported
    std::vector<std::string> ignored;     ///< libraries in a variable that this loader does not read
    std::filesystem::path folder;         ///< where a new .icd file would be read; empty if nowhere
    std::string variable;  ///< the one that takes the loader away from its usual folder, if any
};

/// Follows the loader's rules to the drivers that it will try, and reports faulty variables and .icd files.
Registry read_registry(const Loader& loader);

/// The items of a variable such as `PATH`, less the empty ones.
std::vector<std::string> list_in_variable(const char* name);

/// Reports on each registered driver, and on those that are installed and not registered.
void check_drivers(const Loader& loader, Seconds limit);

}  // namespace clave::cli
