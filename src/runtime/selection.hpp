#pragma once

#include <clave/device.hpp>

#include <cstddef>
#include <span>
#include <string_view>

namespace clave::detail {

/// The position of the best device that a selector matches; an empty selector matches all.
/// `origin` names where the selector came from, for the error when none does.
std::size_t select_device(std::span<const DeviceInfo> devices, std::string_view selector,
                          std::string_view origin);

}  // namespace clave::detail
