#pragma once

// What running any generated kernel takes.

#include "array/storage.hpp"
#include "codegen/body_code.hpp"

#include <functional>
#include <string>
#include <string_view>

namespace clave::detail {

inline Storage& storage_of(const Stream& stream) { return static_cast<Storage&>(*stream.storage); }

/// The kernel for a body, compiled on first use. A fault in a user's function, also among the extras, is a
/// `BuildError`.
KernelPtr kernel_for(const Body& body, const Device& device, std::string_view operation,
                     const std::string& key, const char* name, const std::function<std::string()>& source,
                     const Extras& extras = {}, std::uint64_t most_registers = 0);

/// Passes the arguments for `parameters(body)`.
void add_arguments(Launch& launch, const Body& body, std::string_view operation);

/// For a trace. Counts each item of each stream in memory once, but no more than `most_items` of any one.
std::uint64_t moved_bytes(const Body& body, std::uint64_t most_items = UINT64_MAX);

/// Runs a body that writes.
void launch_map(Body body, const Device& device, std::string_view operation);

/// Runs one with reductions along these axes among its steps.
void launch_rows(Body body, const AxisList& reduced, const Device& device, std::string_view operation);

}  // namespace clave::detail
