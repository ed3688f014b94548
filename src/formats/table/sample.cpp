#include "formats/table/sample.hpp"

#include "core/text.hpp"

#include <algorithm>
#include <map>

namespace clave::detail {
namespace {

bool is_letter(char c) { return is_name_char(c) && !is_digit(c) && c != '_'; }

/// Whether a text is a name, and not a number with a sign or a unit. Bytes past ASCII are opaque: before
/// digits, up to three may be such a sign, and any count at a row's start a garbled byte order mark. But the
/// two of a Greek or Cyrillic letter are neither.
bool is_word(std::string_view text, bool is_first) {
    const auto* const digit = std::ranges::find_if(text, is_digit);
    const auto opaque = std::count_if(text.begin(), digit, [](char c) { return (c & 0x80) != 0; });
    if (opaque == 2 && text[0] >= '\xCE' && text[0] <= '\xD3') return true;
    const bool is_foreign = digit == text.end() ? opaque != 0 : opaque > 3 && !is_first;
    return !text.starts_with('#') && (is_foreign || std::any_of(text.begin(), digit, is_letter));
}

void count_cell(const Cell& cell, const Dialect& dialect, SampleRow& row) {
    const Spelling spelling = read_spelling(cell.text, dialect);
    ++row.cells;
    if (cell.unclosed) row.unclosed = row.cells;
    if (!cell.text.empty() || cell.quoted) row.filled = row.cells;
    row.values += spelling.is_value() ? 1 : 0;
    row.numbers += spelling.is_number() && std::ranges::any_of(cell.text, is_digit) ? 1 : 0;
    row.has_fraction = row.has_fraction || spelling.kind == Spelling::Kind::real;
    if (cell.text.empty() || spelling.is_value()) return;
    ++row.texts;
    row.words += is_word(cell.text, row.cells == 1) ? 1 : 0;
    if (row.cells == 1)
        row.starts_with_word = row.words != 0 || std::ranges::count_if(cell.text, is_letter) > 3;
}

Sample cut_rows(std::string_view text, std::uint64_t line, bool ended, const Dialect& dialect) {
    Sample rows;
    while (!text.empty()) {
        SampleRow& row = rows.emplace_back(SampleRow{text, line, starts_comment(text, dialect)});
        if (row.is_comment) {
            take_line(text);
            ++line;
        }
        for (bool more = !row.is_comment; more;) {
            const Cell cell = take_cell(text, dialect);
            line += cell.lines;
            more = !cell.ends_row;
            if (text.empty() && !ended) break;  // it may be cut short
            count_cell(cell, dialect, row);
        }
        row.text.remove_suffix(text.size());
        row.is_whole = ended || !text.empty();
        // One empty row stands for a run of them, which could fill the memory.
        if (rows.size() > 1 && trim(row.text).empty() && trim(rows.end()[-2].text).empty()) rows.pop_back();
    }
    return rows;
}

/// How well a separator explains the rows. It counts most that a header agrees with them, or that they hold
/// only numbers; spaces count for less, since they stand within cells too.
std::pair<int, std::size_t> merit(const Sample& rows, char separator) {
    std::map<std::size_t, std::size_t> widths;
    std::size_t parted = 0;
    std::size_t numeric = 0;
    std::size_t single = 0;
    for (const SampleRow& row : rows) {
        if (row.filled != 0 && row.is_whole) ++widths[row.cells];
        if (row.values == 0) continue;
        ++(row.cells > 1 ? parted : single);
        numeric += row.cells > 1 && row.is_numeric() ? 1 : 0;
    }
    if (parted < single || widths.empty()) return {0, parted < single ? 0 : parted + numeric};
    const auto usual = std::ranges::max_element(
        widths, {}, [](const auto& each) { return std::pair(each.second, each.first); });
    const auto top =
        std::ranges::find_if(rows, [&](const SampleRow& row) { return row.cells == usual->first; });
    const auto filled = std::count_if(top, rows.end(), [](const SampleRow& row) { return row.filled != 0; });
    const bool is_headed = usual->first > 1 && usual->second > 1 && top->is_heading() &&
                           4 * usual->second > 3 * static_cast<std::size_t>(filled);
    const bool is_pure = 2 * numeric > parted;
    int rank = is_pure ? 2 : static_cast<int>(is_headed);
    if (separator != ' ' && (is_pure || (is_headed && parted != 0))) rank = 3;
    if (is_headed && is_pure) rank = 4;
    return {rank, parted + numeric};
}

}  // namespace

Sample take_sample(std::string_view text, std::uint64_t first_line, bool ended, Dialect& dialect) {
    if (dialect.separator != 0) return cut_rows(text, first_line, ended, dialect);
    // Of two that do equally well, the one less likely to stand within a cell wins; if none does, the comma.
    std::pair<int, std::size_t> best;
    Sample rows;
    for (const char each : {'\t', ';', ',', '|', ' '}) {
        if (each != ',' && text.find(each) == text.npos) continue;
        Sample cut = cut_rows(text, first_line, ended, {each, dialect.comment});
        const auto score = merit(cut, each);
        if (score <= best && (each != ',' || !rows.empty())) continue;
        best = score;
        dialect.separator = each;
        rows = std::move(cut);
    }
    return rows;
}

}  // namespace clave::detail
