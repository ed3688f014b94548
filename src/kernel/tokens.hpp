#pragma once

// OpenCL C as words, quoted text and single marks, which is enough to follow brackets and names.

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace clave::detail {

using Tokens = std::span<const std::string_view>;

/// The tokens of a line without comments, as views of it.
void append_tokens(std::string_view line, std::vector<std::string_view>& tokens);

/// The position of the first `wanted` outside brackets, or of the bracket that closes the scope, or the end.
std::size_t find_outside(Tokens tokens, std::string_view wanted);

/// Removes what comes before `separator`, and that too.
Tokens take_until(Tokens& tokens, std::string_view separator);

/// Removes a bracket and all up to its partner, and gives what lay between.
Tokens take_bracketed(Tokens& tokens);

inline bool starts_with(Tokens tokens, std::string_view token) {
    return !tokens.empty() && tokens.front() == token;
}

}  // namespace clave::detail
