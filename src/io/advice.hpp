#pragma once

// Parts of the messages that tell how to read a file that was refused.

#include <clave/io.hpp>

#include <span>
#include <string>
#include <string_view>

namespace clave::detail {

/// An option with its value, as the caller's language writes it.
std::string spell_option(const LoadOptions& options, std::string_view name, std::string_view value);

/// The first few names, between commas.
std::string listed(std::span<const std::string> names);

}  // namespace clave::detail
