#pragma once

// The short way through a cell that holds a plain number. The text must end in a zero byte.

#include <clave/item_types.hpp>

#include "formats/table/cells.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <limits>

namespace clave::detail {

struct CellValue {
    ScalarType type = ScalarType::int64;  ///< or `float64`, or `uint64` for an integer that needs it
    std::uint64_t bits = 0;
};

inline CellValue real_cell(double value) {
    return {ScalarType::float64, std::bit_cast<std::uint64_t>(value)};
}

inline const char* add_digits(const char* at, std::uint64_t& sum) {
    for (unsigned digit = 0; (digit = static_cast<unsigned char>(*at) - unsigned{'0'}) < 10; ++at)
        sum = 10 * sum + digit;
    return at;
}

/// Reads an integer of up to 15 digits, or a fraction with this mark, and gives its end; or else null.
[[gnu::always_inline]] inline const char* read_plain_number(const char* begin, char mark, CellValue& item) {
    static constexpr std::array powers{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                       1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const bool negative = *begin == '-';
    const char* const first = begin + (negative || *begin == '+' ? 1 : 0);
    std::uint64_t sum = 0;
    const char* const point = add_digits(first, sum);
    if (point == first) return nullptr;
    const bool has_mark = *point == mark && mark != 0;
    if (!has_mark && (*point | 0x20) != 'e') {
        item = {ScalarType::int64, negative ? -sum : sum};
        return point - first <= 15 && !(negative && sum == 0) ? point : nullptr;
    }
    const char* const fraction = point + (has_mark ? 1 : 0);
    const char* end = add_digits(fraction, sum);
    const bool is_exact = (point - first) + (end - fraction) <= 19 && sum <= std::uint64_t{1} << 53;
    std::int64_t scale = fraction - end;
    if ((*end | 0x20) == 'e') {
        const char* const digits = end + (end[1] == '-' || end[1] == '+' ? 2 : 1);
        std::uint64_t exponent = 0;
        end = add_digits(digits, exponent);
        if (end == digits || end - digits > 3) return nullptr;
        scale += static_cast<std::int64_t>(digits[-1] == '-' ? -exponent : exponent);
    }
    auto value = static_cast<double>(static_cast<std::int64_t>(sum));
    if (is_exact && std::abs(scale) < std::ssize(powers)) {
        // Both sides are exact, so this rounds once.
        value = scale < 0 ? value / powers[-scale] : value * powers[scale];
    } else {
        std::array<char, 48> copy;
        if (end - first > std::ssize(copy)) return nullptr;
        const bool is_comma = has_mark && mark != '.';
        if (is_comma) std::replace_copy(first, end, copy.begin(), mark, '.');
        const char* const from = is_comma ? copy.data() : first;
        if (std::from_chars(from, from + (end - first), value).ec != std::errc() ||
            value > std::numeric_limits<float>::max())
            return nullptr;
    }
    item = real_cell(negative ? -value : value);
    return end;
}

/// Reads a cell that holds only such a number, and gives the place of what ends the cell; or else null.
[[gnu::always_inline]] inline const char* read_plain_cell(const char* at, char separator, char mark,
                                                          CellValue& item) {
    while (*at == ' ') ++at;
    const bool quoted = *at == '"';
    at = read_plain_number(at + (quoted ? 1 : 0), quoted || mark != separator ? mark : '\0', item);
    if (at == nullptr || (quoted && *at++ != '"')) return nullptr;
    if (*at == separator && separator != ' ') return at;
    const char* const end = at;
    while (*at == ' ' || (*at == '\t' && separator == ' ')) ++at;
    if (is_line_end(*at) || *at == separator) return at;
    return separator == ' ' && at != end && *at > ' ' && *at != '#' ? at - 1 : nullptr;
}

}  // namespace clave::detail
