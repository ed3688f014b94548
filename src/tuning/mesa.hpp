#pragma once

// Mesa's OpenCL driver, Rusticl, and its software device, llvmpipe.

#include <clave/device.hpp>

#include <cstdlib>

namespace clave::detail {

inline bool is_rusticl(const DeviceInfo& info) { return info.platform == "rusticl"; }

/// It is a CPU, but runs a group's work-items side by side in vector lanes, as a GPU does.
inline bool is_llvmpipe(const DeviceInfo& info) { return info.name.starts_with("llvmpipe"); }

inline bool is_old_llvmpipe(const DeviceInfo& info) {
    return is_llvmpipe(info) && std::strtol(info.driver_version.c_str(), nullptr, 10) < 25;
}

/// Whether a struct of so many bytes is spoilt in local memory, where Mesa 22.3 copies it in misaligned
/// words.
inline bool spoils_in_local_memory(const DeviceInfo& info, std::uint64_t bytes) {
    return bytes > 2 && bytes % 4 != 0 && is_old_llvmpipe(info);
}

/// Whether all loops of a work-item silently end once they have made 65,535 turns between them. Mesa 22.3's
/// do, and 25.0's do not.
inline bool limits_loops(const DeviceInfo& info) { return is_old_llvmpipe(info); }

/// Whether each core gets a far-apart range of groups, where a GPU starts them roughly in order.
inline bool starts_groups_apart(const DeviceInfo& info) {
    return info.kind == DeviceKind::cpu || is_llvmpipe(info);
}

}  // namespace clave::detail
