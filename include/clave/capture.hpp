#pragma once

#include <clave/compare.hpp>
#include <clave/device.hpp>

#include <string>
#include <vector>

namespace clave {

/// What came of running a captured launch again.
struct Replay {
    std::string kernel;
    std::string captured_on;  ///< the device and its driver
    /// False if the capture has no outputs: its launch never finished, or writes nothing.
    bool compared = false;
    /// Whether every number is equal, with no need of the tolerance.
    bool equal = false;
    /// Empty if the outputs agree. Otherwise the first argument that differs, or why nothing was compared.
    std::string difference;
};

/// The folder itself if it is a capture that `CLAVE_CAPTURE` made, or else the captures in it, by name.
CLAVE_API std::vector<std::string> find_captures(const std::string& folder);

/// Builds and runs one capture, and waits. One that is damaged or too new is a `FileError`.
CLAVE_API Replay replay(const Device& device, const std::string& capture, const Tolerance& tolerance = {});

}  // namespace clave
