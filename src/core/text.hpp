#pragma once

// Scanning text.

#include <string>
#include <string_view>
#include <vector>

namespace clave::detail {

/// ASCII only, so that the locale changes nothing.
std::string lower_case(std::string_view text);

std::string_view trim(std::string_view text);

/// The pieces between any of the separators, without empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// Removes the first line from `text` and returns it with its end: LF, CRLF or CR.
std::string_view take_line(std::string_view& text);

std::string_view without_bom(std::string_view text);

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_name_char(char c) {
    return c == '_' || is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
bool is_identifier(std::string_view text);

}  // namespace clave::detail
