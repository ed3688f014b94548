#pragma once

#include <clave/device.hpp>
#include <clave/dtype.hpp>

#include "kernel/source.hpp"

#include <map>
#include <optional>
#include <set>
#include <string>

namespace clave::detail {

struct ResolvedType {
    DType dtype;
    /// The lane of a vector without padding, the item of an array, or an enum's integer with the other sign.
    std::optional<DType> part;
    /// Half floats have no host type, so `dtype` is of their bits.
    bool is_half = false;
};

/// What type names mean in a source. Drivers report typedefs and structs by name only, so the device's
/// compiler is asked about those. A name without a size, such as `void` or an incomplete struct, is left out.
std::map<std::string, ResolvedType> resolve_types(const Device& device, const Source& source,
                                                  const std::set<std::string>& names);

/// The struct that the compiler knows as `spelling` and the text as `name`, with its fields, or `bare` as it
/// is where they cannot be found. If the text does not show its members, those of `hint` are tried.
DType describe_struct(const Device& device, const Source& source, const std::string& spelling,
                      const std::string& name, DType bare, DType hint);

}  // namespace clave::detail
