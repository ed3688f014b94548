#include "formats/table/cells.hpp"

#include "core/text.hpp"

#include <algorithm>
#include <string>

namespace clave::detail {
namespace {

/// Ctrl-Z ends some files from Windows.
constexpr bool is_cell_blank(char c, char separator) {
    return c == ' ' || c == '\x1a' || (c == '\t' && separator != '\t');
}

/// Spreadsheets translate their errors, but nearly all are like #N/A, or capitals that end in ! or ?.
bool starts_with_sheet_error(std::string_view text, char separator) {
    text = text.substr(0, 40);
    const std::string_view cell =
        trim(text.substr(0, text.find_first_of(std::string{separator, '\t', '\r', '\n'})));
    // A number too wide for its column is saved as ####.
    if (cell.find_first_not_of('#') == cell.npos)
        return cell.size() >= 3 && separator != ' ' && text.substr(cell.size()).starts_with(separator);
    if (std::ranges::any_of(cell, [](char c) { return c == ' ' || (c >= 'a' && c <= 'z'); })) return false;
    return cell.ends_with('!') || cell.ends_with('?') || cell.starts_with("#N/") || cell == "#NV" ||
           cell == "#ND";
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

Cell take_cell(std::string_view& text, const Dialect& dialect) {
    const char separator = dialect.separator;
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
    cell.unclosed = cell.unclosed || (cell.lines != 0 && !cell.quoted);
    if (cell.unclosed) {
        // The lines after it stay rows, so that they still show the table's form.
        last = at = std::find_if(begin, end, is_line_end);
        cell.lines = 0;
    }
    cell.text = cell.quoted ? trim({begin + 1, quote}) : std::string_view(begin, last);

    if (separator == ' ') {
        at = past_blanks(at, end, separator);
        if (at != end && *at == '#' && starts_comment({at, end}, dialect))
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

std::vector<Cell> cells_in(std::string_view text, const Dialect& dialect) {
    std::vector<Cell> cells{take_cell(text, dialect)};
    while (!cells.back().ends_row) cells.push_back(take_cell(text, dialect));
    return cells;
}

bool starts_comment(std::string_view text, const Dialect& dialect) {
    text = {past_blanks(text.begin(), text.end(), dialect.separator), text.end()};
    const std::string_view mark = dialect.comment;
    if (mark == "none") return false;
    // A label such as Total may be quoted, but quotes make data of a sign such as #.
    if (text.starts_with('"') && !mark.empty())
        return is_name_char(mark[0]) && take_cell(text, {dialect.separator}).text == mark;
    const bool is_marked = mark.empty()
                               ? text.starts_with('#') || text.starts_with('%') || text.starts_with("//")
                               : text.starts_with(mark);
    return is_marked && !(text[0] == '#' && starts_with_sheet_error(text, dialect.separator));
}

}  // namespace clave::detail
