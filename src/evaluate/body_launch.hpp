#pragma once

// What running any generated kernel takes.

#include "codegen/body.hpp"
#include "runtime/context.hpp"

#include <functional>
#include <string>
#include <string_view>

namespace clave::detail {

/// Refuses an input that was written after its node was made.
void require_fresh(const Node& node, std::string_view operation);

/// The kernel for a body, compiled on first use. A fault in a user's function, also in `extra`, is a
/// `BuildError`.
KernelPtr kernel_for(const Body& body, const Device& device, std::string_view operation,
                     const std::string& key, const char* name, const std::function<std::string()>& source,
                     const UserFunction* extra = nullptr, std::uint64_t most_registers = 0);

/// Passes the arguments for `parameters(body)`.
void add_arguments(Launch& launch, const Body& body, cl_mem output, std::string_view operation);

}  // namespace clave::detail
