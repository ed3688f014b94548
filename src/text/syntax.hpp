#pragma once

#include <clave/number.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace clave::detail {

inline constexpr int deepest_nesting = 100;
inline constexpr std::size_t longest_expression = 1 << 20;

/// One step of an expression in postfix order: it takes `count` values from a stack and leaves one.
struct Instruction {
    enum class Kind : std::uint8_t { number, word, name, call, list, subscript, slice, none, ellipsis };

    Kind kind = Kind::number;
    std::size_t position = 0;  ///< in the text
    std::string_view name{};   ///< an operator has its function's; a word is without its quotes
    std::size_t count = 0;
    Number number{};
    std::vector<std::string_view> keywords{};  ///< of a call's last values
};

/// Parses Python's expression syntax. The result refers to `text`.
std::vector<Instruction> parse_expression(std::string_view text);

/// Throws a `UsageError` that shows the text with a caret under a position.
[[noreturn]] void fail_at(std::string_view text, std::size_t position, std::string_view message);

}  // namespace clave::detail
