#pragma once

// PoCL compiles each kernel to a library in a folder of its own, and loads it from there. Without that folder
// it offers no device, and if a write or a load fails it ends the process.

#include <string>

namespace clave::detail {

/// Gives PoCL a private temporary folder if its own is unfit. Call it before any driver starts.
void choose_pocl_folder();

/// Why PoCL cannot use its folder, with the remedy; empty if it can.
std::string pocl_folder_problem();

/// Throws that as a `DeviceError`. PoCL also needs the folder at the first launch with each size of group.
void require_pocl_folder();

/// Throws `DeviceError` where a build would crash PoCL of this major version.
void require_pocl_can_build(int version, bool from_source);

}  // namespace clave::detail
