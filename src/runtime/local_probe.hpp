#pragma once

#include <cstdint>
#include <span>

namespace clave::detail {

class Context;

/// The first of these sizes with which a kernel that declares so much local memory builds, runs and is right;
/// else 0. The disk cache keeps the answer. It leaves the device's own queue alone.
std::uint64_t probe_local_memory(Context& context, std::span<const std::uint64_t> sizes);

}  // namespace clave::detail
