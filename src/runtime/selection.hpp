#pragma once

#include <clave/device.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace clave::detail {

/// The position of the best device that a selector matches; an empty selector matches all. Each `turn` goes
/// on to the next match of the same platform and kind. `origin` names where the selector came from, for the
/// error when none matches, and `too_old` has the devices that it may have meant.
std::size_t select_device(std::span<const DeviceInfo> devices, std::string_view selector,
                          std::string_view origin, std::size_t turn = 0,
                          std::span<const DeviceInfo> too_old = {});

/// A line for each of these devices that a selector matches, which says why it is never chosen.
std::string explain_too_old(std::span<const DeviceInfo> too_old, std::string_view selector);

/// Opens that device, and no other. An empty selector stands for `CLAVE_DEVICE`.
CLAVE_API Device open_in_turn(std::string_view selector, std::size_t turn);

}  // namespace clave::detail
