#pragma once

// Parts of messages.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clave::detail {

/// The start of some text from a file, safe to show in a message.
std::string excerpt(std::string_view text);

/// The names, nearest to `wanted` first.
std::vector<std::string> nearest_first(std::string_view wanted, std::vector<std::string> names);

/// `512 bytes`, `1.5 GiB`.
std::string size_text(std::uint64_t bytes);

}  // namespace clave::detail
