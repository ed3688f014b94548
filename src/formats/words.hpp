#pragma once

// Words and numbers in text files, in any locale.

#include <optional>
#include <string_view>
#include <vector>

namespace clave::detail {

using Words = std::vector<std::string_view>;

/// Appends the words between a line's spaces and tabs.
void append_words(std::string_view line, Words& words);

/// A whole word as a number. One too small for a double is zero, and one too large is nothing.
std::optional<double> parse_number(std::string_view word);

}  // namespace clave::detail
