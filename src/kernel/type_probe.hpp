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
    /// The lane of a vector without padding, or the item of an array.
    std::optional<DType> part;
};

/// What type names mean in a source. Drivers report typedefs and structs by name only, so the device's
/// compiler is asked about those. A name without a size, such as `void` or an incomplete struct, is left out.
std::map<std::string, ResolvedType> resolve_types(const Device& device, const Source& source,
                                                  const std::set<std::string>& names);

/// The struct of this name and size with its fields, or `bare` as it is where they cannot be found. If the
/// text does not show its members, those of `hint` are tried.
DType describe_struct(const Device& device, const Source& source, const std::string& name, DType bare,
                      DType hint);

}  // namespace clave::detail
