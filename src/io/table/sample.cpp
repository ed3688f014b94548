#include "io/table/sample.hpp"

#include "core/text.hpp"

#include <algorithm>
#include <map>
#include <string>

namespace clave::detail {
namespace {

/// In UTF-8, signs and punctuation start with C2 or E2, and most else past ASCII is a letter.
std::ptrdiff_t letters_in(std::string_view text) {
    return std::ranges::count_if(text, [](unsigned char c) {
        return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c > 0xC2 && c != 0xE2 && c != 0xEF);
    });
}

void count_cell(const Cell& cell, char separator, SampleRow& row) {
    const Spelling spelling = read_spelling(cell.text, separator);
    ++row.cells;
    if (spelling.kind != Spelling::Kind::empty || cell.quoted) row.filled = row.cells;
    if (spelling.kind == Spelling::Kind::empty) return;
    if (spelling.kind != Spelling::Kind::text) {
        ++(spelling.is_number() && std::ranges::any_of(cell.text, is_digit) ? row.numbers : row.neutral);
        return;
    }
    ++row.texts;
    row.lettered += letters_in(cell.text) != 0 && !cell.text.starts_with('#') ? 1 : 0;
    row.words += is_word(cell.text) ? 1 : 0;
}

std::vector<SampleRow> cut_rows(std::string_view text, std::uint64_t line, bool ended, char separator) {
    std::vector<SampleRow> rows;
    while (!text.empty()) {
        SampleRow& row = rows.emplace_back(SampleRow{text, line, starts_comment(text, separator)});
        if (row.is_comment) {
            take_line(text);
            ++line;
        }
        for (bool more = !row.is_comment; more;) {
            const Cell cell = take_cell(text, separator);
            line += cell.lines;
            more = !cell.ends_row;
            if (text.empty() && !ended) break;  // it may be cut short
            count_cell(cell, separator, row);
        }
        row.text.remove_suffix(text.size());
        row.is_whole = ended || !text.empty();
    }
    return rows;
}

/// How well a separator explains the rows. It counts most that a header agrees with them, or that they hold
/// only numbers; spaces count for less, since they stand within cells too.
std::pair<int, std::size_t> merit(const std::vector<SampleRow>& rows, char separator) {
    std::map<std::size_t, std::size_t> widths;
    std::size_t parted = 0;
    std::size_t numeric = 0;
    std::size_t single = 0;
    for (const SampleRow& row : rows) {
        if (row.filled != 0 && row.is_whole) ++widths[row.cells];
        if (row.numbers + row.neutral == 0) continue;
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

bool is_word(std::string_view text) {
    const std::size_t first = text.find_first_not_of("+-.,$(<>~ ");
    const bool starts_as_number = first != text.npos && is_digit(text[first]);
    return letters_in(text) >= (starts_as_number ? 4 : 1) && !text.starts_with('#');
}

Sample::Sample(std::string_view text, std::uint64_t first_line, bool ended, char given) {
    // Of two that do equally well, the one less likely to stand within a cell wins.
    std::pair<int, std::size_t> best;
    for (const char each : given != 0 ? std::string_view(&given, 1) : "\t;,| ") {
        if (text.find(each) == text.npos && each != ',' && each != ' ' && given == 0) continue;
        std::vector<SampleRow> cut = cut_rows(text, first_line, ended, each);
        const auto score = merit(cut, each);
        const bool is_fallback = best == decltype(best)() && (each == ',' || given != 0);
        if (score <= best && !is_fallback) continue;
        best = score;
        separator = each;
        rows = std::move(cut);
    }
}

bool Sample::counts_up(const SampleRow& row, std::size_t empty) const {
    if (row.numbers + empty != row.cells) return false;
    const std::vector<Cell> cells = cells_in(row.text, separator);
    for (std::size_t i = 0; i < row.cells; ++i) {
        if (cells[i].text != (i < empty ? "" : std::to_string(i - empty))) return false;
    }
    return true;
}

}  // namespace clave::detail
