#pragma once

#include <clave/range.hpp>

#include "kernel/signature.hpp"

#include <string_view>

namespace clave::detail {

/// Checks a user's range against the kernel and the device, chooses a group size if it has none, and pads it.
RangeData resolve_range(RangeData range, std::string_view kernel, const Signature& signature,
                        const DeviceInfo& device);

inline bool is_empty(const RangeData& range) {
    return range.global.values[0] == 0 || range.global.values[1] == 0 || range.global.values[2] == 0;
}

}  // namespace clave::detail
