#include "formats/words.hpp"

#include "core/text.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <string>

namespace clave::detail {

void append_words(std::string_view line, Words& words) {
    const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
    line = trim(line);
    for (const char* begin = line.begin(); begin != line.end();) {
        const char* const end = std::find_if(begin, line.end(), is_blank);
        words.emplace_back(begin, end);
        begin = std::find_if_not(end, line.end(), is_blank);
    }
}

std::optional<double> parse_number(std::string_view word) {
    if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
    if (error == std::errc::result_out_of_range && end == word.end()) {
        // With fewer than 300 digits before it, only the exponent's sign can say which end was passed.
        const std::size_t exponent = word.find_first_of("eE");
        if (exponent < 300 && word[exponent + 1] == '-') return word[0] == '-' ? -0.0 : 0.0;
    }
    if (error != std::errc()) return std::nullopt;
    if (end == word.end()) return value;
    const std::string_view rest(end, word.end());
    // Fortran prints 1.5D+01.
    if (rest.size() >= 2 && (rest[0] == 'D' || rest[0] == 'd') && rest.find_first_of("Dd#", 1) == rest.npos &&
        (!is_digit(rest[1]) || word.find('.') != word.npos)) {
        return parse_number(std::string(word.begin(), end) + 'e' + std::string(rest.substr(1)));
    }
    // Microsoft's older C library prints 1.#QNAN, -1.#IND and 1.#INF.
    if (!std::string_view(word.begin(), end).ends_with("1.")) return std::nullopt;
    if (rest.starts_with("#INF")) return value * std::numeric_limits<double>::infinity();
    if (rest.starts_with("#QNAN") || rest.starts_with("#IND"))
        return std::numeric_limits<double>::quiet_NaN();
    return std::nullopt;
}

}  // namespace clave::detail
