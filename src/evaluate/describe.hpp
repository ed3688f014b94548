#pragma once

// What a trace says of a generated kernel.

#include "codegen/body.hpp"

#include <cstdint>
#include <string>
#include <string_view>

namespace clave::detail {

/// `sin, multiply` for a body that writes its items, and `sum(sin, multiply)` for an operation's operands.
std::string title_of(const Body& body, std::string_view operation);

/// Counts each item of each input once, but no more than `most_items` of any one.
std::uint64_t input_bytes(const Body& body, std::uint64_t most_items = UINT64_MAX);

}  // namespace clave::detail
