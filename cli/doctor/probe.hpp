#pragma once

#include "doctor/child.hpp"

#include <string>

namespace clave::cli {

/// `libOpenCL.so.1`, which finds the drivers. ocl-icd and Khronos's loader do that by different rules.
struct Loader {
    std::string failure;  ///< empty if it loads
    std::string path;
    std::string version;      ///< empty if it does not say
    bool is_ocl_icd = false;  ///< every other loader is taken to derive from Khronos's
};

Loader probe_loader(Seconds limit);

/// Whether the loader reads this folder in `OCL_ICD_VENDORS` only with a slash after it. Older versions of
/// Khronos's, the CUDA toolkit's among them, join the folder and a file's name with nothing between.
bool needs_final_slash(const std::string& folder, Seconds limit);

/// How far a driver's library gets when the loader is given it alone.
struct Driver {
    enum class State { missing, unloadable, not_a_driver, failing, no_platform, no_device, working };
    State state = State::failing;
    std::string evidence;  ///< `dlerror`'s text, how it failed, or how many devices it has
    std::string output;    ///< what it printed
};

Driver probe_driver(const Loader& loader, const std::string& library, Seconds limit);

}  // namespace clave::cli
