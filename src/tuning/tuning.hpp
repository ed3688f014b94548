#pragma once

#include <clave/device.hpp>

#include <cstdint>
#include <string_view>

namespace clave::detail {

/// How the built-in kernels divide their work on one device. The values come from defaults.json.
struct Tuning {
    /// Many small work-items in groups, rather than one long-running item a group.
    bool gpu_shape = false;
    /// Leaves out every vendor path of the prelude.
    bool portable = false;
    /// Backs large buffers with the host's huge pages.
    bool huge_pages = false;
    /// In the CPU shape, outputs of this size and more bypass the cache.
    std::uint64_t stream_from_bytes = 0;
    /// In the CPU shape, how far ahead of a read its line is asked for.
    std::uint64_t prefetch_bytes = 0;

    struct {
        std::uint64_t vector_bytes = 0;
        std::uint64_t per_group = 0;  ///< work-items in the GPU shape, array items in the CPU shape
    } elementwise;
    struct {
        std::uint64_t vector_bytes = 0;
        std::uint64_t group_size = 0;    ///< GPU shape
        std::uint64_t rows_at_once = 0;  ///< CPU shape
    } matvec;
    struct {
        std::uint64_t per_group = 0;
    } vertices;
};

/// The tuning for a device. `overrides` is the text of CLAVE_TESTING, `name=value` pairs that replace
/// tuning values or lower the limits in `info`; docs/development.md lists them.
Tuning choose_tuning(DeviceInfo& info, std::string_view overrides);

}  // namespace clave::detail
