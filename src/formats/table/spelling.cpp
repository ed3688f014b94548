#include "formats/table/spelling.hpp"

#include "core/text.hpp"
#include "formats/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

namespace clave::detail {
namespace {

using Meaning = Spelling::Kind;

constexpr char gap = '\'';  ///< stands for any thousands separator that is neither a point nor a comma

/// The cell in ASCII, where it has one of two typographic minus signs, or gaps in its digits.
std::string in_ascii(std::string_view cell) {
    static constexpr std::array<std::string_view, 8> signs{"\u2212", "\u2013", "\u00a0", "\u202f",
                                                           "\u2009", "\u200b", "\ufeff", "\u2019"};
    std::string text;
    while (!cell.empty()) {
        const auto starts = [&](std::string_view each) { return cell.starts_with(each); };
        const auto* const sign = (cell[0] & 0x80) != 0 ? std::ranges::find_if(signs, starts) : signs.end();
        text += sign == signs.end() ? cell[0] : (sign < signs.begin() + 2 ? '-' : gap);
        cell.remove_prefix(sign == signs.end() ? 1 : sign->size());
    }
    return text;
}

/// Whether this is 1 to 3 digits and then groups of three. In India those before the last have two.
bool is_grouped(std::string_view text, char separator) {
    const std::size_t first = text.find(separator);
    if (first == 0 || first > 3 || text[0] == '0') return false;
    const std::size_t inner = text.size() > first + 4 && text[first + 3] == separator && first < 3 ? 3 : 4;
    if (text.size() < first + 4 || (text.size() - first - 4) % inner != 0) return false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const bool parts = i >= first && i + 4 <= text.size() && (i - first) % inner == 0;
        if (parts ? text[i] != separator : !is_digit(text[i])) return false;
    }
    return true;
}

/// `text` has a decimal point at most.
void read_plain(std::string_view text, Spelling& spelling) {
    const std::optional<double> value = parse_number(text);
    if (!value) {
        double unused = 0;
        const auto [end, error] =
            std::from_chars(text.begin() + (text[0] == '+' ? 1 : 0), text.end(), unused);
        if (error == std::errc::result_out_of_range && end == text.end()) spelling.kind = Meaning::too_large;
        return;
    }
    spelling.value = *value;
    spelling.kind = std::isnan(*value) ? Meaning::missing : Meaning::real;
    const std::string_view magnitude = text.substr(is_digit(text[0]) ? 0 : 1);
    if (text[0] == '.' || !std::ranges::all_of(magnitude, is_digit)) return;
    const bool is_past_64_bits =
        std::from_chars(magnitude.begin(), magnitude.end(), spelling.magnitude).ec != std::errc() ||
        (*value < 0 && spelling.magnitude > std::uint64_t{1} << 63);
    const std::uint64_t bits = spelling.magnitude;
    spelling.rounded = is_past_64_bits
                           ? magnitude.find_last_not_of('0') >= std::numeric_limits<double>::digits10 &&
                                 magnitude != fmt::format("{:.0f}", std::abs(*value))
                           : std::countl_zero(bits) + std::countr_zero(bits) < 64 - 53;
    // Only a float can hold -0.
    if (!is_past_64_bits && !(*value == 0 && std::signbit(*value))) spelling.kind = Meaning::whole;
}

/// Takes the thousands separators out of `text`, makes its mark a point, and gives whether they were in
/// order.
bool make_plain(std::string& text, Spelling& spelling) {
    const std::size_t begin = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
    const std::size_t first = text.find_first_of(".,'");
    const std::size_t last = text.find_last_of(".,'");
    if (first == text.npos) return true;
    const char mark = text[last];
    const bool is_decimal = mark != gap && (first == last || text[first] != mark);
    const bool is_lone = first == last && is_decimal;
    const std::size_t end = is_decimal && !is_lone ? last : text.size();
    const char separator = text[first];
    const bool has_groups = is_grouped(std::string_view(text).substr(begin, end - begin), separator);
    spelling.mark = is_decimal ? mark : (mark == gap ? '\0' : (mark == ',' ? '.' : ','));
    spelling.doubtful = is_lone && has_groups;
    spelling.grouped = !is_lone && separator != gap;
    if (!is_lone) std::erase(text, separator);
    std::ranges::replace(text, ',', '.');
    return is_lone || has_groups;
}

}  // namespace

Spelling read_spelling(std::string_view cell, const Dialect& dialect) {
    Spelling spelling;
    if (!cell.empty() && cell.size() <= 5 && !is_digit(cell.back())) {
        const std::string word = lower_case(cell);
        if (word == "true") return {Meaning::whole, 1, 1};
        if (word == "false") return {Meaning::whole};
        // Na and nA are an element and a unit.
        if (cell == "NA" || cell == "na" || word == "n/a" || word == "#n/a" || word == "<na>" ||
            word == "null" || word == "none")
            return {Meaning::missing, std::numeric_limits<double>::quiet_NaN()};
    }
    // A comment may follow a row's last number.
    if (const std::size_t at = cell.find(" #"); at != cell.npos && starts_comment(cell.substr(at), dialect))
        cell = cell.substr(0, at);
    // Elsewhere a space may part cells.
    const bool spaces_group =
        dialect.spaces_group || (dialect.separator == ';' && cell.find(',') != cell.npos);
    std::string text = in_ascii(trim(cell));
    if (spaces_group) std::ranges::replace(text, ' ', gap);
    text.erase(text.find_last_not_of(gap) + 1).erase(0, text.find_first_not_of(gap));
    if (!text.empty() && make_plain(text, spelling)) read_plain(text, spelling);
    return spelling.is_number() ? spelling : Spelling{spelling.kind, spelling.value};
}

void Notation::learn(const Spelling& spelling, bool quoted) {
    // In every program that writes CSV, a point outside quotes is a decimal one, so commas group thousands.
    const bool is_bare = separator_ == ',' && !quoted;
    if (spelling.mark == 0 || (spelling.doubtful && !is_bare) || (mark_ != 0 && mark_ != spelling.mark))
        return;
    mark_ = spelling.mark;
    proved_ = true;
    grouped_ = grouped_ || spelling.grouped || is_bare;
}

bool Notation::settle(Spelling& spelling, bool quoted) {
    if (spelling.mark == 0) return true;
    learn(spelling, quoted);
    if (mark_ == 0) {
        mark_ = spelling.mark;
        // Nobody who writes 1.234 between tabs or spaces, and no comma anywhere, is in doubt.
        proved_ = mark_ == '.' && separator_ != ';';
    }
    if (spelling.mark == mark_) return true;
    if (!spelling.doubtful || !grouped_) return false;
    spelling.kind = Meaning::whole;
    spelling.value = std::round(1000 * spelling.value);
    spelling.magnitude = static_cast<std::uint64_t>(std::abs(spelling.value));
    return true;
}

}  // namespace clave::detail
