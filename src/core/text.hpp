#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clave::detail {

/// An environment variable; empty if it is not set.
std::string_view environment(const char* name);

/// ASCII only, so that the locale changes nothing.
std::string lower_case(std::string_view text);

std::string_view trim(std::string_view text);

/// The pieces between any of the separators, without empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// Removes the first line from `text` and returns it with its end: LF, CRLF or CR.
std::string_view take_line(std::string_view& text);

/// How deep the brackets of JSON nest, which its parser does not limit.
std::size_t json_depth(std::string_view text);

std::string_view without_bom(std::string_view text);

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_name_char(char c) {
    return c == '_' || is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
bool is_identifier(std::string_view text);

/// The start of some text from a file, safe to show in a message.
std::string excerpt(std::string_view text);

/// The names, nearest to `wanted` first.
std::vector<std::string> nearest_first(std::string_view wanted, std::vector<std::string> names);

/// `512 bytes`, `1.5 GiB`.
std::string size_text(std::uint64_t bytes);

}  // namespace clave::detail
