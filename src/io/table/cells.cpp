#include "io/table/cells.hpp"

#include "core/text.hpp"

#include <algorithm>
#include <array>

namespace clave::detail {
namespace {

bool starts_with_sheet_error(std::string_view text, char separator) {
    constexpr std::array<std::string_view, 14> errors{"#N/A",   "#DIV/0!", "#VALUE!", "#REF!",  "#NAME?",
                                                      "#NUM!",  "#NULL!",  "#SPILL!", "#CALC!", "#ERROR!",
                                                      "#WERT!", "#NV",     "#ZAHL!",  "#BEZUG!"};
    // A number too wide for its column is saved as ####.
    const std::size_t hashes = std::min(text.find_first_not_of('#'), text.size());
    if (hashes >= 3 && separator != ' ' && text.substr(hashes).starts_with(separator)) return true;
    return std::any_of(errors.begin(), errors.end(),
                       [&](std::string_view error) { return text.starts_with(error); });
}

const char* past_blanks(const char* at, const char* end, char separator) {
    while (at != end && is_cell_blank(*at, separator)) ++at;
    return at;
}

/// The quote that closes a cell, or `end`. Two in a row stand for one.
const char* closing_quote(const char* at, const char* end, std::uint32_t& lines) {
    for (; at != end; ++at) {
        if (*at == '"' && (at + 1 == end || at[1] != '"')) break;
        if (*at == '"') ++at;
        if (*at == '\n' || (*at == '\r' && (at + 1 == end || at[1] != '\n'))) ++lines;
    }
    return at;
}

}  // namespace

Cell take_cell(std::string_view& text, char separator) {
    Cell cell;
    const char* const end = text.end();
    const char* const begin = past_blanks(text.begin(), end, separator);
    const char* at = begin;
    const char* quote = nullptr;
    if (at != end && *at == '"') {
        quote = at = closing_quote(at + 1, end, cell.lines);
        cell.unclosed = at == end;
    }
    const char other = separator == ' ' ? '\t' : separator;
    while (at != end && *at != separator && *at != other && !is_line_end(*at)) ++at;
    const char* last = at;
    while (last != begin && is_cell_blank(last[-1], separator)) --last;
    cell.quoted = quote != nullptr && quote + 1 == last;
    cell.text = cell.quoted ? trim({begin + 1, quote}) : std::string_view(begin, last);

    if (separator == ' ') {
        at = past_blanks(at, end, separator);
        if (at != end && *at == '#' && starts_comment({at, end}, separator))
            at = std::find_if(at, end, is_line_end);
    }
    cell.ends_row = at == end || is_line_end(*at);
    if (at != end && cell.ends_row) {
        at += *at == '\r' && at + 1 != end && at[1] == '\n' ? 2 : 1;
        ++cell.lines;
    } else if (!cell.ends_row && separator != ' ') {
        ++at;
    }
    text = {at, end};
    return cell;
}

bool starts_comment(std::string_view text, char separator) {
    text = {past_blanks(text.begin(), text.end(), separator), text.end()};
    if (text.starts_with('#')) return !starts_with_sheet_error(text, separator);
    return text.starts_with('%') || text.starts_with("//");
}

}  // namespace clave::detail
