#pragma once

// Parts of the messages that tell how to read a file that was refused.

#include <clave/io.hpp>

#include <span>
#include <string>
#include <string_view>

namespace clave::detail {

/// An option with its value, as the caller's language writes it.
std::string spell_option(const LoadOptions& options, std::string_view name, std::string_view value);

/// How to name an encoding, if the text is not UTF-8; else empty.
std::string encoding_advice(const LoadOptions& options, std::string_view text);

/// As `excerpt`, but UTF-8 stays as it is, so that a name in any script can be read and typed.
std::string legible(std::string_view text);

/// The first few names, between commas.
std::string listed(std::span<const std::string> names);

}  // namespace clave::detail
